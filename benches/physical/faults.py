"""What can go wrong with a weld, as data."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from .grid import Array


class Kind(Enum):
    """Each comment says what the fault's size is."""

    # A factor on the laser's power.
    POWER = "power"
    # Factors on the pool alone.
    POOL_WIDTH = "pool-width"
    POOL_LENGTH = "pool-length"
    # A factor on the spot's diameter. The keyhole widens and cools, and the pool grows rounder.
    DEFOCUS = "defocus"
    # The share of the camera's light that is lost. Add POWER for a glass that the laser passes too.
    COVER_GLASS = "cover-glass"
    # Millimetres to the right of the joint. A head-mounted camera follows the joint, so its pool moves too.
    OFFSET = "offset"
    # The gap's width in millimetres. Part of the beam falls through it.
    GAP = "gap"
    # The share by which the pool swells and necks.
    HUMPING = "humping"
    # A factor on the duration of each weld that starts during the fault. With 0, the weld is missing.
    SEAM_LENGTH = "seam-length"
    # The hole's diameter as a share of the pool's width. It stays in the seam.
    HOLE = "hole"
    # A factor on the rate of drops.
    SPATTER_BURST = "spatter-burst"
    # The share of the power that is lost. With 1, the laser is off.
    DROPOUT = "dropout"


@dataclass(frozen=True)
class Fault:
    kind: Kind
    size: float
    # With 0, it includes any welding before the recording starts.
    first_frame: int = 0
    # In frames. With None, it lasts to the end.
    duration: int | None = None

    def covers(self, frames: NDArray[np.int_]) -> NDArray[np.bool_]:
        since: NDArray[np.int_] = frames.clip(0) - self.first_frame
        if self.duration is None:
            return since >= 0
        return (since >= 0) & (since < self.duration)


def factor(faults: Iterable[Fault], kind: Kind, frames: NDArray[np.int_]) -> Array:
    """In each frame, of a kind whose size is 1 in a good weld."""
    series = np.ones(len(frames))
    for fault in faults:
        if fault.kind is kind:
            series[fault.covers(frames)] *= fault.size
    return series


def amount(faults: Iterable[Fault], kind: Kind, frames: NDArray[np.int_]) -> Array:
    """In each frame, of a kind whose size is 0 in a good weld."""
    series = np.zeros(len(frames))
    for fault in faults:
        if fault.kind is kind:
            series[fault.covers(frames)] += fault.size
    return series
