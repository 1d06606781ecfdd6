"""Precision and recall against the model-labelled marks of real frames: python benches/marks.py FOOTAGE"""

import csv
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from common import markdown_row, weldscope

MARKS = Path(__file__).parent.parent / "tests/shared/footage_marks.csv"
# A box's middle may lie this many pixels outside a mark, which was placed by eye.
SLACK = 3


@dataclass(frozen=True)
class Mark:
    is_sure: bool
    left: int
    top: int
    right: int
    bottom: int

    def offset(self, x: float, y: float) -> float | None:
        """How far a place is from its middle, over its size. There is none if the place is outside it."""
        across = abs(2 * x - self.left - self.right) / (self.right - self.left + 2 * SLACK)
        down = abs(2 * y - self.top - self.bottom) / (self.bottom - self.top + 2 * SLACK)
        return across**2 + down**2 if max(across, down) <= 1 else None


@dataclass
class Score:
    hits: int = 0
    false: int = 0
    missed: int = 0

    def __add__(self, other: "Score") -> "Score":
        return Score(self.hits + other.hits, self.false + other.false, self.missed + other.missed)

    def cells(self) -> list[str]:
        """The sure marks, precision, recall and F1."""
        found, marked = self.hits + self.false, self.hits + self.missed
        shares = [self.hits / max(found, 1), self.hits / marked, 2 * self.hits / (found + marked)]
        return [str(marked), *(f"{share:.3f}" for share in shares)]


def read_marks() -> dict[str, dict[int, list[Mark]]]:
    """By recording and frame. Each frame was marked whole."""
    marks: dict[str, dict[int, list[Mark]]] = {}
    for row in csv.DictReader(MARKS.read_text().splitlines()):
        of_frame = marks.setdefault(row["recording"], {}).setdefault(int(row["frame"]), [])
        if row["kind"] != "region":
            of_frame.append(
                Mark(row["kind"] == "sure", *(int(row[side]) for side in ("left", "top", "right", "bottom")))
            )
    return marks


def match(places: list[tuple[float, float]], marks: list[Mark]) -> dict[int, int]:
    """Pairs places with marks one to one: the sure marks first, and the best fits first."""
    pairs = [
        (not mark.is_sure, offset, place, index)
        for place, at in enumerate(places)
        for index, mark in enumerate(marks)
        if (offset := mark.offset(*at)) is not None
    ]
    matched: dict[int, int] = {}
    for _, _, place, index in sorted(pairs):
        if place not in matched and index not in matched.values():
            matched[place] = index
    return matched


def score(places: list[tuple[float, float]], marks: list[Mark]) -> Score:
    """A doubtful mark is neither a hit nor a miss, and excuses one box."""
    matched = match(places, marks)
    hits = sum(marks[index].is_sure for index in matched.values())
    return Score(hits, len(places) - len(matched), sum(mark.is_sure for mark in marks) - hits)


def main() -> None:
    """Every other frame of each recording was held out while the detector's constants were chosen."""
    print(markdown_row("Recording", "Frames", "Sure marks", "Precision", "Recall", "F1"))
    totals = {"all": Score(), "held out": Score()}
    with tempfile.TemporaryDirectory() as folder:
        for name, frames in read_marks().items():
            weldscope("analyze", Path(sys.argv[1], name), "--out", folder)
            rows = list(csv.DictReader(Path(folder, Path(name).stem, "spatters.csv").read_text().splitlines()))
            scores = [
                score([(float(row["x"]), float(row["y"])) for row in rows if int(row["frame"]) == frame], marks)
                for frame, marks in sorted(frames.items())
            ]
            print(markdown_row(name, "all", *sum(scores, Score()).cells()), flush=True)
            totals["all"] += sum(scores, Score())
            totals["held out"] += sum(scores[1::2], Score())
    for frames_of, total in totals.items():
        print(markdown_row("Together", frames_of, *total.cells()))


if __name__ == "__main__":
    main()
