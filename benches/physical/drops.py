"""Spatter: drops that leave the keyhole's rim, fly, cool, and are smeared by the exposure."""

import math
from dataclasses import dataclass

import numpy as np

from .camera import Camera
from .course import Moment
from .grid import Array, Box, unit_vector
from .pool import Pool
from .radiance import LIQUID_EMISSIVITY, Planck
from .scene import Spatter

# Pixels a frame squared. It would be 0.098 from the side, and the camera looks down steeply.
GRAVITY = 0.04
# For a drop 1 pixel across, and inversely with the diameter: the share of its speed that it loses in a frame, and the
# kelvins that it loses at `LAUNCH_K`.
DRAG = 0.015
COOLING_K = 18.0
LAUNCH_K = 2250.0
LAUNCH_SPREAD_K = 130.0
# The same push gives a larger drop less speed.
SPEED_BY_DIAMETER_EXPONENT = -0.25
# The distance between the discs that make up a streak.
STREAK_STEP = 0.7


@dataclass
class Drop:
    """Its place, at the middle of the exposure, and its velocity are on the workpiece."""

    number: int
    diameter: float
    kelvin: float
    x: float
    y: float
    velocity_x: float
    velocity_y: float
    # Its blurred disc: the share that it covers at each distance from its centre.
    distances: Array
    profile: Array

    def fly(self) -> None:
        slowing = 1 - DRAG / self.diameter
        self.x += self.velocity_x
        self.y += self.velocity_y + GRAVITY / 2
        self.velocity_x *= slowing
        self.velocity_y = self.velocity_y * slowing + GRAVITY
        self.kelvin -= COOLING_K / self.diameter * (self.kelvin / LAUNCH_K) ** 4

    def place(self, moment: Moment) -> tuple[float, float]:
        """In the picture."""
        return self.x - moment.view[0], self.y - moment.view[1]

    def velocity(self, moment: Moment) -> tuple[float, float]:
        """In the picture."""
        return self.velocity_x - moment.view_step[0], self.velocity_y - moment.view_step[1]

    def draw(self, picture: Array, moment: Moment, camera: Camera, planck: Planck) -> tuple[Array, Array] | None:
        """Hides what is behind it. Returns its patch before and after, unless it is out of the picture."""
        streak_x, streak_y = (camera.exposure * speed for speed in self.velocity(moment))
        place, reach = self.place(moment), float(self.distances[-1])
        box = Box.around(*place, reach + abs(streak_x) / 2, reach + abs(streak_y) / 2)
        box = box.within(Box(0, 0, camera.width, camera.height))
        if box.empty:
            return None
        x, y = box.offsets(*place)
        steps = int(math.hypot(streak_x, streak_y) / STREAK_STEP) + 1
        times = ((np.arange(steps) + 0.5) / steps - 0.5)[:, None, None]
        distance = np.sqrt((x - times * streak_x) ** 2 + (y - times * streak_y) ** 2)
        cover = np.interp(distance, self.distances, self.profile, right=0).sum(axis=0) / steps
        before = picture[box.slices].copy()
        picture[box.slices] += cover * (moment.brightness * LIQUID_EMISSIVITY * planck.at(self.kelvin) - before)
        return before, picture[box.slices]


def blurred_disc(diameter: float, blur: float) -> tuple[Array, Array]:
    """Distances from the centre, and the convolution of a disc with a Gaussian there, summed over the disc's rings."""
    distances, ring_width = np.linspace(0, diameter / 2 + 4 * blur, 64), diameter / 2 / 32
    rings = (np.arange(32)[:, None] + 0.5) * ring_width
    weights = rings / blur**2 * np.exp(-(distances**2 + rings**2) / (2 * blur**2)) * np.i0(distances * rings / blur**2)
    return distances, (weights.sum(axis=0) * ring_width).clip(0, 1)


class Spray:
    """The drops in flight."""

    def __init__(self, spatter: Spatter, camera: Camera, random: np.random.Generator) -> None:
        self.spatter, self.camera, self.random = spatter, camera, random
        self.flying: list[Drop] = []
        self.ejected = 0

    def advance(self, moment: Moment) -> None:
        for drop in self.flying:
            drop.fly()
        self.flying = [drop for drop in self.flying if not self.gone(drop, moment)]
        if moment.pool is not None:
            self.flying += [self.eject(moment.pool) for _ in range(self.random.poisson(moment.spatter_rate))]

    def gone(self, drop: Drop, moment: Moment) -> bool:
        """A drop that has left the picture does not fall back into it: by then it would be far out of focus."""
        (x, y), margin = drop.place(moment), drop.diameter + self.spatter.speed_range[1] / 2
        return not (-margin < x < self.camera.width + margin and -margin < y < self.camera.height + margin)

    def eject(self, pool: Pool) -> Drop:
        spatter, random = self.spatter, self.random
        diameter = self.log_normal(spatter.median_diameter, spatter.diameter_spread, spatter.diameter_range)
        usual_speed = spatter.median_speed * (diameter / spatter.median_diameter) ** SPEED_BY_DIAMETER_EXPONENT
        speed = self.log_normal(usual_speed, spatter.speed_spread, spatter.speed_range)
        out_x, out_y = unit_vector(random.normal(spatter.direction_deg, spatter.direction_spread_deg))
        # It left at some time during the last frame.
        flown = pool.spot / 2 + speed * random.random()
        self.ejected += 1
        return Drop(
            self.ejected - 1,
            diameter,
            random.normal(LAUNCH_K, LAUNCH_SPREAD_K),
            pool.x + flown * out_x,
            pool.y + flown * out_y,
            speed * out_x,
            speed * out_y,
            *blurred_disc(diameter, self.camera.blur),
        )

    def log_normal(self, median: float, spread: float, limits: tuple[float, float]) -> float:
        """The first draw that is within the limits, since clipping would pile values up on them."""
        draws = self.random.lognormal(math.log(median), spread, 16)
        return float(draws[np.argmax((draws >= limits[0]) & (draws <= limits[1]))].clip(*limits))
