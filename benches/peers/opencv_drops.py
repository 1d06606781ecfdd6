"""The search for drops in OpenCV, on one thread: the zone, a pyramid, its seeds, and a flood fill from each.

It does not choose between levels, or measure shapes or the pool, which only spares it work.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from .method import Boxes, Setup
from .opencv import boxes_of

BLUR = np.array([0.25, 0.5, 0.25], "f4")
REACH = 3
RING = np.array([[5, 0], [4, 2], [3, 3], [2, 4], [0, 5], [-2, 4], [-3, 3], [-4, 2]])
PATCH_REACH = 31
MOST_CELLS = 160
# Cells round a level, as many as a ring reaches.
PAD = 5
Level = NDArray[np.float32]


def seeds(padded: Level, threshold: float) -> NDArray[np.intp]:
    """Indexes into the padded level. Only the cells that pass the cheap test are looked at further."""
    height, width = (side - 2 * PAD for side in padded.shape)

    def moved(dx: int, dy: int) -> Level:
        return padded[PAD + dy : PAD + dy + height, PAD + dx : PAD + dx + width]

    up_and_down, sideways = cv2.max(moved(0, -REACH), moved(0, REACH)), cv2.max(moved(-REACH, 0), moved(REACH, 0))
    points = cv2.findNonZero(
        cv2.compare(cv2.subtract(moved(0, 0), cv2.min(up_and_down, sideways)), threshold, cv2.CMP_GT)
    )
    if points is None:
        return np.empty(0, np.intp)
    xs, ys = points.reshape(-1, 2).T
    at, stride = (ys + PAD) * padded.shape[1] + xs + PAD, padded.shape[1]
    around = np.add.outer([-stride, 0, stride], [-1, 0, 1]).ravel()
    return at[padded.take(at) >= padded.take(at[:, None] + around).max(1)]


def patches(level: Level, threshold: float, contrast: float) -> list[tuple[int, int, int, int]]:
    padded = cv2.copyMakeBorder(level, PAD, PAD, PAD, PAD, cv2.BORDER_REPLICATE)
    at, ring = seeds(padded, threshold), RING @ [1, padded.shape[1]]
    bases = np.sort(padded.take(at[:, None] + ring) + padded.take(at[:, None] - ring), 1)[:, 2] / 2
    heights = padded.take(at) - bases
    is_clear = heights > threshold + contrast * np.abs(bases)
    found = []
    for index, height in zip(at[is_clear].tolist(), heights[is_clear].tolist(), strict=True):
        y, x = (place - PAD for place in divmod(index, padded.shape[1]))
        left, top = max(x - PATCH_REACH, 0), max(y - PATCH_REACH, 0)
        near = level[top : y + PATCH_REACH + 1, left : x + PATCH_REACH + 1]
        flags = 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
        cells, _, _, (dx, dy, w, h) = cv2.floodFill(near, None, (x - left, y - top), 0, height / 2, 0, flags)
        if cells <= MOST_CELLS:
            found.append((left + dx, top + dy, w, h))
    return found


def extract(frames: NDArray[np.integer], setup: Setup) -> Boxes:
    assert setup.range and setup.drop_thresholds
    lo, hi = setup.range
    counts_a_grey, contrast = (hi - lo) / 255, 4 if setup.outside_light else 1 / 16
    floor = np.full(frames.shape[1:], lo, "f4") + (0 if setup.pattern is None else setup.pattern)
    shares = setup.drop_thresholds[: max(setup.spatter_max_side // 3, 1).bit_length()]
    found = []
    for index, raw in enumerate(frames):
        zones = boxes_of(cv2.compare(raw, lo + (setup.zone_threshold + 1) * counts_a_grey, cv2.CMP_GE))
        boxes = sorted(zones, key=lambda box: box[2] * box[3])[-1:]
        level = cv2.subtract(raw, floor, dtype=cv2.CV_32F)
        for number, share in enumerate(shares):
            level = cv2.sepFilter2D(
                level[::2, ::2] if number else level, -1, BLUR, BLUR, borderType=cv2.BORDER_REPLICATE
            )
            cell = 1 << number
            for x, y, w, h in patches(level, share * setup.spatter_threshold * counts_a_grey, contrast):
                boxes.append((max(x * cell - cell // 2, 0), max(y * cell - cell // 2, 0), w * cell, h * cell))
                found.append((index, *boxes[-1]))
        for x, y, w, h in boxes:
            cv2.mean(raw[y : y + h, x : x + w])
    return np.array(found, np.int64).reshape(-1, 5)
