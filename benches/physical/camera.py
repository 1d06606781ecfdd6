"""The lens and the sensor: radiance in, counts out."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .grid import Array

# A column's offset, a pixel's offset (both in read noises) and a pixel's gain, as left by a two-point correction.
COLUMN_PATTERN = 1.0
PIXEL_PATTERN = 0.7
GAIN_PATTERN = 0.01


@dataclass(frozen=True)
class Camera:
    band_um: tuple[float, float]
    bits: int
    # The count with no light. At or below 0, black is clipped.
    black: float
    # In counts.
    read_noise: float
    # Electrons at full scale, which set the shot noise.
    full_well: float
    # The share of full scale that liquid metal at its melting point gives. The aperture sets it, whatever the exposure.
    melt_level: float
    stuck_pixels: int = 0
    width: int = 320
    height: int = 256
    # The share of a frame's time for which the shutter is open.
    exposure: float = 0.3
    # The deviation of the point spread function, which includes the pixel's own width.
    blur: float = 0.8
    # On the head, the camera sees the pool stay and the workpiece drift.
    head_mounted: bool = False
    # The room's light on the workpiece, as a share of the melt's radiance.
    room_light: float = 0.004
    # Seeds the fixed pattern, which is the same in all of one camera's recordings.
    serial: int = 1

    @property
    def full_scale(self) -> int:
        return (1 << self.bits) - 1

    @property
    def blur_reach(self) -> int:
        return math.ceil(3 * self.blur) + 1


MWIR = Camera((3.0, 5.0), bits=14, black=900, read_noise=4, full_well=2e6, melt_level=0.13, stuck_pixels=6)
NIR_8 = Camera((0.8, 1.0), bits=8, black=-1, read_noise=0.7, full_well=15e3, melt_level=0.14, room_light=0.03)
NIR_12 = replace(NIR_8, bits=12, black=-4, read_noise=6, melt_level=0.06)


def through_lens(camera: Camera, radiance: Array, shift_x: float, shift_y: float) -> Array:
    """Blurs a view that has a margin of `blur_reach`, and moves it up and left by a fraction of a pixel.

    One off-centre kernel does both, because interpolation would make a drifting texture's sharpness pulse.
    """
    taps = np.arange(1, 2 * camera.blur_reach + 1)

    def weights(shift: float) -> list[tuple[int, float]]:
        kernel = np.exp(-0.5 * ((taps - camera.blur_reach - shift) / camera.blur) ** 2)
        kernel[kernel < 1e-3] = 0
        return [(tap, weight) for tap, weight in enumerate((kernel / kernel.sum()).tolist(), start=1) if weight]

    rows = np.zeros((camera.height, radiance.shape[1]), np.float32)
    for tap, weight in weights(shift_y):
        rows += weight * radiance[tap : tap + camera.height]
    picture = np.zeros((camera.height, camera.width), np.float32)
    for tap, weight in weights(shift_x):
        picture += weight * rows[:, tap : tap + camera.width]
    return picture


class Sensor:
    def __init__(self, camera: Camera, random: np.random.Generator) -> None:
        self.camera, self.random = camera, random
        self.counts_per_radiance = camera.melt_level * camera.full_scale
        self.counts_per_electron = camera.full_scale / camera.full_well
        factory, shape = np.random.default_rng(camera.serial), (camera.height, camera.width)
        pattern = factory.normal(0, COLUMN_PATTERN, camera.width) + factory.normal(0, PIXEL_PATTERN, shape)
        self.offset = (camera.black + camera.read_noise * pattern).astype(np.float32)
        self.gain = (self.counts_per_radiance * factory.normal(1, GAIN_PATTERN, shape)).astype(np.float32)
        self.stuck = factory.choice(camera.height * camera.width, camera.stuck_pixels, replace=False)
        self.stuck_counts = factory.choice([0, camera.full_scale], camera.stuck_pixels)

    def read(self, radiance: Array) -> Array:
        """Whole counts."""
        signal = radiance * self.gain
        counts: Array = self.random.standard_normal(signal.shape, np.float32)
        counts *= np.sqrt(signal * self.counts_per_electron + self.camera.read_noise**2)
        counts += signal
        counts += self.offset
        counts.flat[self.stuck] = self.stuck_counts
        return np.rint(counts, out=counts).clip(0, self.camera.full_scale, out=counts)

    def contrast(self, before: Array, after: Array) -> float:
        """The largest rise between two patches of radiance that survives clipping, in deviations of the noise."""
        camera = self.camera
        low, high = (
            (patch * self.counts_per_radiance + camera.black).clip(0, camera.full_scale) for patch in (before, after)
        )
        rounding = 1 / 12
        variance = before * (self.counts_per_radiance * self.counts_per_electron) + (camera.read_noise**2 + rounding)
        return float(((high - low) / np.sqrt(variance)).max())
