"""Range, masks, boxes and levels in OpenCV, on one thread."""

import cv2
import numpy as np
from numpy.typing import NDArray

from .method import Boxes, Setup

cv2.setNumThreads(1)


def boxes_of(mask: NDArray[np.uint8]) -> list[tuple[int, int, int, int]]:
    return [cv2.boundingRect(line) for line in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]]


def extract(frames: NDArray[np.integer], setup: Setup, sparse: bool = True) -> Boxes:
    """If `sparse`, only the pixels that pass looking up and down are filtered sideways, which is quicker on a weld."""
    lo, hi = setup.range or cv2.minMaxLoc(frames.reshape(-1, frames.shape[2]))[:2]
    gain, (height, width), weights = 255 / max(hi - lo, 1), frames.shape[1:], setup.weights()
    reach, margin, threshold = len(weights) - 1, (len(weights) - 1) // 2, setup.spatter_threshold
    looks = [(weights[:, None], (0, 0)), (weights[::-1, None].copy(), (0, reach))]
    looks += [] if sparse else [(weights[None], (0, 0)), (weights[None, ::-1].copy(), (reach, 0))]
    zone_above = float(np.ceil(lo + (setup.zone_threshold + 1) / gain)) - 1
    grey, mask = np.empty((2, height, width), "u1")
    least, response = np.empty((2, height, width), "f4")
    padded, taps = np.zeros((height, width + 2 * reach), "f4"), np.arange(reach + 1)
    image, found = padded[:, reach:-reach], []

    for index, raw in enumerate(frames):
        zone = max(boxes_of(cv2.compare(raw, zone_above, cv2.CMP_GT, mask)), key=lambda b: b[2] * b[3], default=None)
        zone = zone if zone and zone[2] * zone[3] >= setup.zone_min_area else None
        counts = raw if setup.pattern is None else cv2.subtract(raw, setup.pattern, dtype=cv2.CV_16S)
        # Rounding to the nearest, just under half a level lower, rounds down.
        np.copyto(image, cv2.convertScaleAbs(counts, grey, gain, -lo * gain - 0.5 + gain / 510))
        for number, (kernel, anchor) in enumerate(looks):
            cv2.filter2D(
                image, -1, kernel, response if number else least, anchor, 0, cv2.BORDER_CONSTANT | cv2.BORDER_ISOLATED
            )
            if number:
                cv2.min(least, response, least)
        cv2.compare(least, threshold, cv2.CMP_GT, mask)
        mask[:margin] = mask[height - margin :] = mask[:, :margin] = mask[:, width - margin :] = 0
        if sparse and (points := cv2.findNonZero(mask)) is not None:
            xs, ys = points.reshape(-1, 2).T
            at = (ys * padded.shape[1] + xs + reach)[:, None]
            fails = np.minimum(padded.take(at + taps) @ weights, padded.take(at - taps) @ weights) <= threshold
            mask[ys[fails], xs[fails]] = 0

        spatters = [box for box in boxes_of(mask) if max(box[2:]) <= setup.spatter_max_side]
        if zone:
            zone_x, zone_y, limit = zone[0] + zone[2] // 2, zone[1] + zone[3] // 2, setup.exclusion_radius**2
            spatters = [
                b for b in spatters if (b[0] + b[2] // 2 - zone_x) ** 2 + (b[1] + b[3] // 2 - zone_y) ** 2 > limit
            ]
        for x, y, w, h in spatters + [zone] if zone else spatters:
            cv2.mean(raw[y : y + h, x : x + w])
        found += [(index, *box) for box in spatters]
    return np.array(found, np.int64).reshape(-1, 5)
