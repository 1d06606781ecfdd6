"""The plume: thin, hot vapour that rises from the keyhole in puffs, sways and flickers."""

import math
from dataclasses import dataclass

import numpy as np

from .course import Moment
from .grid import Array, Box, unit_vector
from .noise import smooth_series, smooth_texture
from .radiance import Planck
from .scene import Process

# At its foot. So hot and so thin, it outshines the pool in the near infrared, and is faint in the mid-wave.
FOOT_K = 2900.0
EMISSIVITY = 0.06
# The fall of its temperature over its height.
COOLING_K = 550.0
# Its eddies' size and their rise in a frame, in pool widths, and the deviation of their density's logarithm.
EDDY_SIZE = 0.2
EDDY_RISE = 0.45
EDDY_CONTRAST = 0.45
EDDY_TILE = (1024, 256)
# It is drawn up to this many heights.
TOP = 2.2


@dataclass(frozen=True)
class Glow:
    """The plume in one frame."""

    box: Box
    radiance: Array
    # The bright core is all that exceeds half its peak.
    core_level: float

    def in_core(self, x: float, y: float) -> bool:
        column, row = round(x) - self.box.left, round(y) - self.box.top
        rows, columns = self.radiance.shape
        return 0 <= row < rows and 0 <= column < columns and bool(self.radiance[row, column] > self.core_level)


class Plume:
    def __init__(self, process: Process, frames: range, planck: Planck, random: np.random.Generator) -> None:
        self.process, self.first_frame, self.planck = process, frames.start, planck
        eddy = EDDY_SIZE * process.pool_width
        self.eddies = np.exp(EDDY_CONTRAST * smooth_texture(random, EDDY_TILE, eddy, 1.4 * eddy))
        self.height, self.spread, self.lean, self.bend = (
            smooth_series(random, len(frames), scale).tolist() for scale in (1.5, 2, 4, 2)
        )

    def glow(self, moment: Moment, view: Box) -> Glow | None:
        pool, i, pool_width = moment.pool, moment.frame - self.first_frame, self.process.pool_width
        if pool is None or moment.vapour == 0:
            return None
        height = self.process.plume_height * pool_width * math.exp(0.2 * self.height[i]) * moment.vapour**0.3
        box = Box.around(pool.x, pool.y - height * (TOP - 0.4) / 2, 2 * height, height * (TOP + 0.4) / 2).within(view)
        if box.empty:
            return None
        x, y = box.offsets(pool.x, pool.y)
        up = (-y / height).clip(0, TOP)
        # On average it leans back from the direction of travel.
        lean = 0.15 * self.lean[i] - 0.2 * unit_vector(self.process.heading_deg)[0]
        axis = height * up * (lean + 0.06 * self.bend[i] * up)
        foot = 0.16 * pool_width
        breadth = foot + 0.16 * math.exp(0.2 * self.spread[i]) * height * up
        density = np.exp(-0.5 * (y.clip(0) / foot) ** 2) * np.sqrt(foot / breadth) * (1 - (up / TOP) ** 2) ** 2
        column = EMISSIVITY * moment.vapour * density * self.planck(FOOT_K - COOLING_K * up)

        # The tile slides sideways too, so that no puff keeps its shape or comes round again.
        rows = np.arange(y.size) + round(y[0, 0] + EDDY_RISE * pool_width * i)
        columns = np.arange(x.size) + round(x[0, 0] + 0.7 * i)
        eddies = self.eddies.take(rows, axis=0, mode="wrap").take(columns, axis=1, mode="wrap")
        radiance = column * np.exp(-0.5 * np.minimum(((x - axis) / breadth) ** 2, 60)) * eddies
        return Glow(box, radiance, float(radiance.max()) / 2)
