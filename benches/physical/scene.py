"""All that describes a recording, apart from its seed."""

from dataclasses import dataclass

from .camera import MWIR, Camera
from .faults import Fault

MM_PER_PIXEL = 0.1


@dataclass(frozen=True)
class Process:
    """A good weld."""

    # Pixels a frame.
    speed: float = 0.25
    heading_deg: float = 0.0
    # Of the melting isotherm.
    pool_width: float = 18.0
    pool_length: float = 46.0
    # The share by which each strays along the weld, as two deviations.
    wander: float = 0.14
    # The plume's usual height, in pool widths.
    plume_height: float = 1.8


@dataclass(frozen=True)
class Spatter:
    """Sizes and speeds are log-normal, cut off at their ranges. Spreads are deviations."""

    # Drops a frame.
    rate: float = 0.165
    median_diameter: float = 3.5
    diameter_spread: float = 0.55
    diameter_range: tuple[float, float] = (1.5, 12.0)
    median_speed: float = 6.5
    speed_spread: float = 0.4
    speed_range: tuple[float, float] = (2.0, 12.0)
    direction_deg: float = 120.0
    direction_spread_deg: float = 28.0


@dataclass(frozen=True)
class Part:
    """When the laser is on."""

    weld_frames: int = 1000
    # Dark frames at each end. If `frames_before` is negative, the recording starts that far into the weld.
    frames_before: int = 40
    frames_after: int = 60
    welds: int = 1
    # The time and the distance from one weld's end to the next one's start.
    jump_frames: int = 30
    jump_length: float = 24.0

    def first_frame(self, weld: int) -> int:
        """Welds count from 0."""
        return self.frames_before + weld * (self.weld_frames + self.jump_frames)


@dataclass(frozen=True)
class Variation:
    """Relative deviations from one part to the next."""

    brightness: float = 0.02
    power: float = 0.01
    spatter_rate: float = 0.15
    # Of the pool's width and of its length. It is drawn anew for each weld of a part.
    pool_size: float = 0.03


@dataclass(frozen=True)
class Scene:
    camera: Camera = MWIR
    process: Process = Process()
    spatter: Spatter = Spatter()
    part: Part = Part()
    variation: Variation = Variation()
    faults: tuple[Fault, ...] = ()
