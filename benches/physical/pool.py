"""The melt pool's teardrop, and the keyhole at its front."""

import math
from dataclasses import dataclass

import numpy as np

from .grid import Array, Box, along_and_across, unit_vector
from .radiance import LIQUID_EMISSIVITY, MELTING_K

# The front is half an ellipse. The tail is half a superellipse, whose lower exponent draws it to a point.
TAIL_EXPONENT = 1.45
# At full power, the rise over the melting point of the pool's middle, and that of the keyhole over the pool.
SUPERHEAT_K = 400.0
KEYHOLE_K = 900.0
# A deep cavity is nearly black.
KEYHOLE_EMISSIVITY = 0.75


def half_shape(exponent: float) -> tuple[float, float]:
    """The area of half a unit superellipse, and the distance of its centroid from the cut."""
    along = (np.arange(1000) + 0.5) / 1000
    breadth = 2 * (1 - along**exponent) ** (1 / exponent)
    return float(breadth.mean()), float(np.average(along, weights=breadth))


FRONT_AREA, FRONT_CENTROID = half_shape(2)
TAIL_AREA, TAIL_CENTROID = half_shape(TAIL_EXPONENT)


@dataclass(frozen=True)
class Pool:
    # The keyhole's place, which is where the pool is widest.
    x: float
    y: float
    heading_deg: float
    width: float
    # How far the melt reaches ahead of the keyhole, and behind it.
    front: float
    tail: float
    # Relative to a good weld.
    superheat: float
    intensity: float
    # The diameters of the laser's spot, and of a hole that it is burning.
    spot: float
    hole: float

    @property
    def length(self) -> float:
        return self.front + self.tail

    @property
    def area(self) -> float:
        return self.width / 2 * (FRONT_AREA * self.front + TAIL_AREA * self.tail)

    @property
    def centre(self) -> tuple[float, float]:
        """The melt's centroid."""
        moment = FRONT_AREA * FRONT_CENTROID * self.front**2 - TAIL_AREA * TAIL_CENTROID * self.tail**2
        ahead = self.width / 2 * moment / self.area
        ahead_x, ahead_y = unit_vector(self.heading_deg)
        return self.x + ahead * ahead_x, self.y + ahead * ahead_y

    def box(self, scale: float) -> Box:
        """It holds the outline, enlarged about the keyhole."""
        ahead_x, ahead_y = unit_vector(self.heading_deg)
        middle, along, across = scale * (self.front - self.tail) / 2, scale * self.length / 2, scale * self.width / 2
        return Box.around(
            self.x + middle * ahead_x,
            self.y + middle * ahead_y,
            abs(along * ahead_x) + abs(across * ahead_y),
            abs(along * ahead_y) + abs(across * ahead_x),
        )

    def radius(self, x: Array, y: Array, margin: float = 0) -> Array:
        """At offsets from the keyhole. It is 0 there, and 1 on the outline, widened by the margin."""
        along, across = along_and_across(x, y, self.heading_deg)
        across = np.abs(across) / (self.width / 2 + margin)
        front = np.hypot(along / (self.front + margin), across)
        tail = (np.abs(along / (self.tail + margin)) ** TAIL_EXPONENT + across**TAIL_EXPONENT) ** (1 / TAIL_EXPONENT)
        radius: Array = np.where(along > 0, front, tail)
        return radius

    def touches(self, x: float, y: float, radius: float) -> bool:
        if math.hypot(x - self.x, y - self.y) > self.length + self.width + radius:
            return False
        return bool(self.radius(np.array(x - self.x), np.array(y - self.y), radius) < 1)

    def surface(self, x: Array, y: Array, radius: Array, frame: int) -> tuple[Array, Array]:
        """The liquid's temperature and emissivity. Every rise ends at the outline, so that is the melting isotherm."""
        distance = np.hypot(x, y)
        keyhole = np.exp(-2 * (distance / (0.75 * self.spot)) ** 2)
        # Waves run out from the keyhole. Two frequencies keep the picture from repeating.
        phase = distance * (2 * np.pi / self.spot)
        waves = 1 + 0.05 * np.sin(phase - 1.1 * frame) + 0.04 * np.sin(0.6 * phase - 0.47 * frame)
        rise = SUPERHEAT_K * self.superheat * waves + KEYHOLE_K * math.sqrt(self.intensity) * keyhole
        cavity = keyhole * min(self.intensity, 1)
        emissivity = LIQUID_EMISSIVITY + (KEYHOLE_EMISSIVITY - LIQUID_EMISSIVITY) * cavity
        return MELTING_K + rise * (1 - radius**2).clip(0), emissivity
