"""Boxes of pixels, so that small things are drawn on small arrays."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Pictures are float32, for speed. Series over time are float64.
Array = NDArray[np.floating[Any]]


class Box(NamedTuple):
    """`right` and `bottom` lie just outside."""

    left: int
    top: int
    right: int
    bottom: int

    @staticmethod
    def around(x: float, y: float, reach_x: float, reach_y: float) -> "Box":
        return Box(
            math.floor(x - reach_x), math.floor(y - reach_y), math.ceil(x + reach_x) + 1, math.ceil(y + reach_y) + 1
        )

    @property
    def empty(self) -> bool:
        return self.right <= self.left or self.bottom <= self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def slices_in(self, outer: "Box") -> tuple[slice, slice]:
        """Into an array that covers `outer`."""
        return self.moved(-outer.left, -outer.top).slices

    def moved(self, x: int, y: int) -> "Box":
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def grown(self, margin: int) -> "Box":
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def offsets(self, x: float, y: float) -> tuple[Array, Array]:
        """Of its pixels from a point, as a row and a column that broadcast."""
        columns = (np.arange(self.left, self.right) - x).astype(np.float32)
        rows = (np.arange(self.top, self.bottom) - y).astype(np.float32)
        return columns[None, :], rows[:, None]


def unit_vector(degrees: float) -> tuple[float, float]:
    return math.cos(math.radians(degrees)), -math.sin(math.radians(degrees))


def along_and_across(x: Array, y: Array, heading_deg: float) -> tuple[Array, Array]:
    """Offsets in the picture, as offsets ahead of and to the right of a heading."""
    ahead_x, ahead_y = unit_vector(heading_deg)
    return x * ahead_x + y * ahead_y, y * ahead_x - x * ahead_y
