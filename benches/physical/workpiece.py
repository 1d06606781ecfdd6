"""The plate: its heat field, which the pool feeds and which spreads and fades, and its surface."""

import math

import numpy as np

from .course import Course, Moment
from .grid import Array, Box, along_and_across
from .noise import smooth_series, smooth_texture
from .pool import Pool
from .radiance import LIQUID_EMISSIVITY, MELTING_K, ROOM_K, SEAM_EMISSIVITY, Planck
from .scene import Scene

# Square pixels a frame. It is 2 mm²/s, and an explicit step is stable up to 0.25.
DIFFUSIVITY = 0.2
# The time constant of the loss of heat into the plate's depth.
COOLING_FRAMES = 700.0
# Heat is followed this far from where the pool has been.
HEAT_REACH = 36
# In the pool's radii: how fast the heat that is conducted at once falls off outside it, and where it is cut off.
SKIRT = 0.22
SKIRT_END = 2.0
# Relative deviations of the plate's reflectance, of its emissivity, and of the seam's, which freezes in chevrons.
TEXTURE = 0.2
EMISSIVITY_TEXTURE = 0.03
CHEVRONS = 0.04
# The plume's light on the plate right under it, as a share of the melt's radiance.
PLUME_LIGHT = 0.03
JOINT_WIDTH = 1.5
# A gap shows its hot walls, and a hole little at all.
GAP_DARKNESS = 0.6
HOLE_DARKNESS = 0.97


class Workpiece:
    def __init__(self, scene: Scene, course: Course, planck: Planck, random: np.random.Generator) -> None:
        self.planck, self.camera, self.pool_width = planck, scene.camera, scene.process.pool_width
        self.extent = self.view(course.moments[0]).joined(self.view(course.moments[-1])).grown(HEAT_REACH)
        x, y = self.extent.offsets(*course.start)
        along, across = along_and_across(x, y, scene.process.heading_deg)

        grain = smooth_texture(random, along.shape, 1.2, 1.2)
        rolling_marks = smooth_texture(random, along.shape, 25, 1)
        texture = (grain + rolling_marks) / math.sqrt(2)
        joint = np.exp(-((across / JOINT_WIDTH) ** 2))
        self.reflectance: Array = np.exp(TEXTURE * texture) * (1 - 0.6 * joint)
        self.emissivity: Array = LIQUID_EMISSIVITY * (1 + EMISSIVITY_TEXTURE * texture)
        gap = np.interp(along, course.travelled, course.gap).astype(np.float32)
        # The share of each pixel's light that gaps and holes leave.
        self.solid: Array = 1 - GAP_DARKNESS * (gap / 2 + 0.5 - np.abs(across)).clip(0, gap.clip(0, 1))
        # Over room temperature, and never over the melting point: the pool draws its own superheat.
        self.heat: Array = np.zeros_like(along)
        self.warm: Box | None = None
        self.chevrons = iter(smooth_series(random, len(course.moments), 1.2 / max(scene.process.speed, 0.1)).tolist())

    def view(self, moment: Moment) -> Box:
        """What the lens needs for a frame."""
        frame = Box(0, 0, self.camera.width, self.camera.height)
        return frame.moved(math.floor(moment.view[0]), math.floor(moment.view[1])).grown(self.camera.blur_reach)

    def advance(self, moment: Moment) -> None:
        if self.warm is not None:
            # What has drifted out of view never comes back.
            self.conduct(self.warm.within(self.view(moment).grown(HEAT_REACH)))
        seam_emissivity = SEAM_EMISSIVITY * (1 + CHEVRONS * next(self.chevrons))
        if moment.pool is not None:
            self.melt(moment.pool, seam_emissivity)

    def conduct(self, box: Box) -> None:
        if box.empty:
            return
        heat = self.heat[box.slices_in(self.extent)]
        neighbours = heat[:-2, 1:-1] + heat[2:, 1:-1]
        neighbours += heat[1:-1, :-2]
        neighbours += heat[1:-1, 2:]
        neighbours *= DIFFUSIVITY
        heat[1:-1, 1:-1] *= 1 - 4 * DIFFUSIVITY - 1 / COOLING_FRAMES
        heat[1:-1, 1:-1] += neighbours

    def melt(self, pool: Pool, seam_emissivity: float) -> None:
        box = pool.box(SKIRT_END).within(self.extent)
        if box.empty:
            return
        self.warm = box.grown(HEAT_REACH).joined(self.warm or box)
        here, (x, y) = box.slices_in(self.extent), box.offsets(pool.x, pool.y)
        radius = pool.radius(x, y)
        skirt = (MELTING_K - ROOM_K) * np.exp((1 - radius).clip(None, 0) / SKIRT)
        np.maximum(self.heat[here], skirt, out=self.heat[here])
        # Each pixel keeps what the last frame that melted it wrote, which draws the tail's outline along the seam.
        liquid = liquid_share(pool, radius)
        self.emissivity[here] += liquid * (seam_emissivity - self.emissivity[here])
        self.reflectance[here] += liquid * (0.7 - self.reflectance[here])
        if pool.hole > 0:
            hole = (pool.hole / 2 + 0.5 - np.hypot(x, y)).clip(0, 1)
            np.minimum(self.solid[here], 1 - HOLE_DARKNESS * hole, out=self.solid[here])

    def radiance(self, moment: Moment) -> Array:
        """Over `view`."""
        view, pool = self.view(moment), moment.pool
        radiance: Array = self.reflectance[view.slices_in(self.extent)] * self.lighting(moment, view)
        if self.warm is None or (warm := self.warm.within(view)).empty:
            return radiance
        here = warm.slices_in(self.extent)
        radiance[warm.slices_in(view)] += self.emissivity[here] * (
            self.planck(self.heat[here] + ROOM_K) - self.planck.at(ROOM_K)
        )
        if pool is not None and not (box := pool.box(1.2).within(view)).empty:
            x, y = box.offsets(pool.x, pool.y)
            radius = pool.radius(x, y)
            kelvin, emissivity = pool.surface(x, y, radius, moment.frame)
            patch = radiance[box.slices_in(view)]
            patch += liquid_share(pool, radius) * (emissivity * self.planck(kelvin) - patch)
        radiance *= self.solid[view.slices_in(self.extent)]
        return radiance

    def lighting(self, moment: Moment, view: Box) -> Array | float:
        if moment.pool is None:
            return self.camera.room_light
        x, y = view.offsets(moment.pool.x, moment.pool.y)
        height_squared = (1.5 * self.pool_width) ** 2
        return self.camera.room_light + PLUME_LIGHT * moment.vapour * height_squared / (x**2 + (y**2 + height_squared))


def liquid_share(pool: Pool, radius: Array) -> Array:
    """Of each pixel. It is a half on the outline."""
    return ((1 - radius) * (pool.width / 2) + 0.5).clip(0, 1)
