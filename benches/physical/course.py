"""The course of the weld: what the laser does in each frame, faults included, and how the pool responds."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .faults import Kind, amount, factor
from .grid import Array, unit_vector
from .noise import smooth_series
from .pool import Pool
from .scene import MM_PER_PIXEL, Scene

# Where the path's middle lies, as shares of the frame. It is low, to leave room for the plume and the drops.
FIXED_AIM = (0.52, 0.62)
HEAD_AIM = (0.62, 0.62)
# In frames: the pool's lag behind the laser, the time it takes to freeze, and the scales of wander and flicker.
POOL_LAG = 4.0
FREEZING_FRAMES = 15.0
WANDER_SCALE = 18.0
FLICKER_SCALE = 1.0
# In pool widths.
SPOT_DIAMETER = 0.4
HUMP_SPACING = 1.5
# The pool's rounded front, as a share of its width.
FRONT = 0.55


@dataclass(frozen=True)
class Moment:
    """One frame's state. Places are on the workpiece, whose origin is the picture's at the first moment."""

    # Negative before the recording starts.
    frame: int
    # The weld's number, or -1 while the laser is off.
    weld: int
    # The picture's origin, and how far that moves in this frame.
    view: tuple[float, float]
    view_step: tuple[float, float]
    pool: Pool | None
    # The strength of evaporation, which drives the plume. It is about 1 in a good weld.
    vapour: float
    spatter_rate: float
    # A factor on all light that reaches the camera.
    brightness: float


@dataclass(frozen=True)
class Course:
    moments: list[Moment]
    # The joint runs through `start`. `gap` is its width at each of the distances `travelled` from there.
    start: tuple[float, float]
    travelled: Array
    gap: Array


def schedule(scene: Scene) -> tuple[NDArray[np.int_], NDArray[np.int_]]:
    """The frames, and the weld that is being made in each, or -1."""
    part = scene.part
    starts = np.array([part.first_frame(weld) for weld in range(part.welds)])
    ends = starts + np.rint(part.weld_frames * factor(scene.faults, Kind.SEAM_LENGTH, starts)).astype(int)
    frames = np.arange(min(part.frames_before, 0), ends.max() + part.frames_after)
    welds = np.full(len(frames), -1)
    for weld, (start, end) in enumerate(zip(starts, ends, strict=True)):
        welds[(frames >= start) & (frames < end)] = weld
    return frames, welds


def head_steps(scene: Scene, frames: NDArray[np.int_]) -> Array:
    """The head follows its program, whatever the laser does."""
    part = scene.part
    weld, phase = np.divmod(frames - part.frames_before, part.weld_frames + part.jump_frames)
    jumping = (weld >= 0) & (weld < part.welds - 1) & (phase >= part.weld_frames)
    return np.where(jumping, part.jump_length / max(part.jump_frames, 1), scene.process.speed)


def path_start(scene: Scene) -> tuple[float, float]:
    """Where the beam points at the first moment. A fixed camera is aimed at the middle of a good part."""
    camera, part, process = scene.camera, scene.part, scene.process
    if camera.head_mounted:
        return HEAD_AIM[0] * camera.width, HEAD_AIM[1] * camera.height
    length = part.welds * part.weld_frames * process.speed + (part.welds - 1) * part.jump_length
    back = length / 2 + max(part.frames_before, 0) * process.speed
    ahead_x, ahead_y = unit_vector(process.heading_deg)
    return FIXED_AIM[0] * camera.width - back * ahead_x, FIXED_AIM[1] * camera.height - back * ahead_y


def follow(wanted: Array, lit: NDArray[np.bool_], usual: float) -> Array:
    """One of the pool's dimensions, which lags behind the laser and shrinks steadily without it."""
    sizes, size = np.zeros(len(wanted)), 0.0
    for index, target in enumerate(wanted):
        size = size + (target - size) / POOL_LAG if lit[index] else max(size - usual / FREEZING_FRAMES, 0)
        sizes[index] = size
    return sizes


def plan(scene: Scene, random: np.random.Generator) -> Course:
    process, variation, faults = scene.process, scene.variation, scene.faults
    frames, welds = schedule(scene)
    steps = head_steps(scene, frames)
    travelled = np.cumsum(steps) - steps[0]

    # These come first, so that a seed gives the same part with and without a fault.
    part_brightness, part_power, part_spatter = np.exp(
        random.normal(0, [variation.brightness, variation.power, variation.spatter_rate])
    )
    weld_width, weld_length = np.exp(random.normal(0, variation.pool_size, (2, scene.part.welds)))[:, welds]
    width_wander, length_wander, flicker = (
        smooth_series(stream, len(frames), scale)
        for stream, scale in zip(random.spawn(3), (WANDER_SCALE, WANDER_SCALE, FLICKER_SCALE), strict=True)
    )

    power = (welds >= 0) * part_power * factor(faults, Kind.POWER, frames)
    power *= (1 - amount(faults, Kind.DROPOUT, frames)).clip(0)
    lit = power > 0
    defocus = factor(faults, Kind.DEFOCUS, frames)
    spot = SPOT_DIAMETER * process.pool_width * defocus
    gap = amount(faults, Kind.GAP, frames) / MM_PER_PIXEL
    absorbed = power * np.exp(-gap / spot)
    intensity = absorbed / defocus**2
    hump_phase = 2 * np.pi * travelled / (HUMP_SPACING * process.pool_width)
    hump = amount(faults, Kind.HUMPING, frames) * np.sin(hump_phase)

    # As for Rosenthal's moving source, the length goes with the power, and the width with its root.
    width = process.pool_width * weld_width * np.sqrt(absorbed * defocus) * factor(faults, Kind.POOL_WIDTH, frames)
    length = process.pool_length * weld_length * absorbed / np.sqrt(defocus) * factor(faults, Kind.POOL_LENGTH, frames)
    width = follow(width * (1 + hump) * np.exp(process.wander / 2 * width_wander), lit, process.pool_width)
    length = follow(length * (1 + hump) * np.exp(process.wander / 2 * length_wander), lit, process.pool_length)
    superheat = follow(absorbed, lit, 1)

    offset = amount(faults, Kind.OFFSET, frames) / MM_PER_PIXEL
    hole = amount(faults, Kind.HOLE, frames) * lit
    # Vapour escapes through a hole, on the far side.
    vapour = intensity**1.5 * np.exp(0.35 * flicker) * np.where(hole > 0, 0.3, 1)
    spatter_rate = scene.spatter.rate * part_spatter * intensity * factor(faults, Kind.SPATTER_BURST, frames)
    brightness = part_brightness * (1 - amount(faults, Kind.COVER_GLASS, frames)).clip(0)

    start, (ahead_x, ahead_y) = path_start(scene), unit_vector(process.heading_deg)
    carried = 1.0 if scene.camera.head_mounted else 0.0
    moments, x, y, melted_from, melted_length = [], *start, 0.0, 0.0
    for i, frame in enumerate(frames.tolist()):
        if i > 0 and lit[i] and not lit[i - 1] and (width[i - 1] == 0 or welds[i] != welds[i - 1]):
            melted_from = travelled[i]
        # Without the laser, the pool stays where it was.
        if lit[i]:
            x = start[0] + travelled[i] * ahead_x - offset[i] * ahead_y
            y = start[1] + travelled[i] * ahead_y + offset[i] * ahead_x
            melted_length = travelled[i] - melted_from
        pool = None
        if min(width[i], length[i]) > 1:
            front = min(FRONT * width[i], length[i] / 2)
            pool = Pool(
                x=float(x),
                y=float(y),
                heading_deg=process.heading_deg,
                width=float(width[i]),
                front=float(front),
                # The tail cannot reach back past the weld's start.
                tail=float(min(length[i] - front, front + melted_length)),
                superheat=float(superheat[i]),
                spot=float(spot[i]),
                intensity=float(intensity[i] * math.exp(0.06 * flicker[i])),
                hole=float(hole[i] * width[i]),
            )
        moments.append(
            Moment(
                frame=frame,
                weld=int(welds[i]) if lit[i] else -1,
                view=(float(carried * travelled[i] * ahead_x), float(carried * travelled[i] * ahead_y)),
                view_step=(float(carried * steps[i] * ahead_x), float(carried * steps[i] * ahead_y)),
                pool=pool,
                vapour=float(vapour[i]),
                spatter_rate=float(spatter_rate[i]),
                brightness=float(brightness[i]),
            )
        )
    return Course(moments, start, travelled, gap)
