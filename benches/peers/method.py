"""The method's constants, as every peer takes them."""

import base64
import math
import tomllib
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LOBE = 1 << 14
# The frame, x, y, width and height of each spatter.
Boxes = NDArray[np.int64]


@dataclass
class Setup:
    """The paper's, unless a setup file says otherwise."""

    sigma: float = 1.8
    spatter_threshold: float = 2
    spatter_max_side: int = 4
    zone_threshold: int = 20
    zone_min_area: int = 11
    exclusion_radius: int = 30
    confirm_peaks: bool = False
    drop_thresholds: list[float] | None = None
    pool_threshold: float | None = None
    core_pixels: int | None = None
    outside_light: bool = False
    range: tuple[float, float] | None = None
    pattern: NDArray[np.int16] | None = None

    @classmethod
    def read(cls, path: Path) -> "Setup":
        saved = tomllib.loads(path.read_text())
        setup, sensor = cls(**saved["detection"], range=saved["range"]), saved.get("sensor", {})
        if "pattern" in sensor:
            low, high = np.frombuffer(zlib.decompress(base64.b64decode(sensor["pattern"])), "u1").reshape(2, -1)
            steps = (low + 256 * high.astype(int) - 128).astype("i2").reshape(-1, int(sensor["size"].split("x")[0]))
            setup.pattern = (steps * sensor["pattern_step"]).astype("i2")
        return setup

    def weights(self) -> NDArray[np.float32]:
        """Whole multiples of 2^-14, so that filtering in float32 is exact."""
        squares = (np.arange(math.ceil(4.4 * self.sigma) + 1) / self.sigma) ** 2
        shape, weights = (1 - squares) * np.exp(-squares / 2), np.zeros(len(squares))
        for sign in (1, -1):
            lobe = np.maximum(sign * shape, 0)
            lobe = np.round(lobe / lobe.sum() * LOBE)
            lobe[lobe.argmax()] += LOBE - lobe.sum()
            weights += sign * lobe
        return (weights / LOBE).astype("f4")
