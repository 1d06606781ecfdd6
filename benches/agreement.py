"""Holds a peer's boxes to weldscope's."""

from itertools import groupby
from pathlib import Path

import numpy as np
from common import weldscope
from peers.method import Boxes

# A peer's grey is rounded in floating point, which now and then moves one box.
LEAST_SHARE = 0.99


def has_middle_in(box: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return all(other[axis] <= box[axis] + box[axis + 2] / 2 <= other[axis] + other[axis + 2] for axis in (1, 2))


def agreement(theirs: Boxes, path: Path, setup: object, finds_drops: bool = False) -> float:
    """The share of all boxes that both find. For drops, that of weldscope's with their middle in a peer's."""
    weldscope("analyze", path, "--setup", setup, "--out", path.parent / "agreement")
    lines = (path.parent / "agreement" / path.stem / "spatters.csv").read_text().splitlines()[1:]
    frame, x, y, _, w, h = np.array([line.split(",")[:6] for line in lines], float).reshape(-1, 6).T
    ours = set(map(tuple, np.column_stack([frame, x - (w - 1) / 2, y - (h - 1) / 2, w, h]).astype(int).tolist()))
    others = set(map(tuple, theirs.tolist()))
    if finds_drops:
        near = {frame: list(boxes) for frame, boxes in groupby(sorted(others), lambda box: box[0])}
        share = (
            sum(any(has_middle_in(box, other) for other in near.get(box[0], [])) for box in ours) / len(ours)
            if ours
            else 1.0
        )
    else:
        share = len(ours & others) / len(ours | others) if ours | others else 1.0
    assert share >= LEAST_SHARE, f"{path.name}: the peer agrees on only {share:.1%} of the boxes"
    return share
