"""Held-out verdicts on the paper's welds, through `train` and `analyze` as a user runs them.

python benches/verdicts.py WELDS
"""

import argparse
import csv
import json
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import weldscope

DEFECT = "incomplete_penetration"
SPLICED_FRAMES = 300
LAST_FRAMES = (160, 96, 64)

Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def write(path: Path, rows: Rows) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [name for name in rows[0] if name != "frame"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)


def welding(frames: Rows) -> list[int]:
    return [index for index, frame in enumerate(frames) if float(frame["zone_level"])]


def middle(frames: Rows) -> int:
    return (welding(frames)[0] + welding(frames)[-1]) // 2


def with_ending(frames: Rows, ending: Rows) -> Rows:
    """A weld whose last frames with a zone are replaced."""
    end = welding(frames)[-1] + 1
    return frames[: end - len(ending)] + ending + frames[end:]


class Trial:
    """A model that was trained without some welds."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def judge(self, frames: Rows) -> tuple[str, list[int]]:
        """The verdict, and the last frame of each flagged window."""
        write(self.folder / "weld.csv", frames)
        weldscope("analyze", self.folder / "weld.csv", "--model", self.folder / "model", "--out", self.folder)
        summary = json.loads((self.folder / "weld/summary.json").read_text())
        threshold = next(rule["threshold"] for rule in summary["model"]["defects"] if rule["name"] == DEFECT)
        flagged = [row for row in read(self.folder / "weld/windows.csv") if float(row[DEFECT] or 0) > threshold]
        return summary["verdict"], [int(row["start_frame"]) + summary["model"]["window"] - 1 for row in flagged]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("welds", type=Path)
    args = parser.parse_args()
    labels = read(args.welds / "labels.csv")
    frames = {row["weld"]: read(args.welds / "features" / f"{row['weld']}.csv") for row in labels}
    faulty = sorted({row["weld"] for row in labels if float(row[DEFECT]) > 0})
    sound = sorted(set(frames) - set(faulty))

    @contextmanager
    def without(*held_out: str) -> Iterator[Trial]:
        with tempfile.TemporaryDirectory() as name:
            trial = Trial(Path(name))
            (trial.folder / "features").symlink_to(args.welds.resolve() / "features")
            write(trial.folder / "labels.csv", [row for row in labels if row["weld"] not in held_out])
            weldscope("train", trial.folder, "--out", trial.folder / "model")
            yield trial

    def verdicts(*held_out: str) -> dict[str, str]:
        with without(*held_out) as trial:
            return {weld: trial.judge(frames[weld])[0] for weld in held_out}

    def tally(found: dict[str, str]) -> str:
        others = {weld: found[weld] for weld in sound if found[weld] != "pass"}
        return f"{len(sound) - len(others)} of {len(sound)} sound welds pass, not {others}"

    alone = {weld: verdicts(weld)[weld] for weld in frames}
    print("One weld out:", {weld: alone[weld] for weld in faulty}, tally(alone), flush=True)

    for seed, weld in enumerate(faulty):
        order = random.Random(seed).sample(sound, len(sound))
        groups = [verdicts(weld, *order[start : start + 6]) for start in range(0, len(order), 6)]
        merged = {name: verdict for group in groups for name, verdict in group.items()}
        print(f"{weld} out with six sound:", [group[weld] for group in groups], tally(merged), flush=True)

    for source in ("weld_19", "weld_26"):
        fault = frames[source][middle(frames[source]) - SPLICED_FRAMES // 2 :][:SPLICED_FRAMES]
        failed, delays, at_end = 0, [], {count: Counter[str]() for count in LAST_FRAMES}
        for weld in sound:
            at = middle(frames[weld])
            with without(source, weld) as trial:
                verdict, flags = trial.judge(frames[weld][:at] + fault + frames[weld][at:])
                for count, found in at_end.items():
                    found[trial.judge(with_ending(frames[weld], fault[:count]))[0]] += 1
            failed += verdict == "fail"
            delays.append(min((end - at for end in flags if end >= at), default=float("inf")))
        print(
            f"{source} spliced in: {failed} of {len(sound)} fail, flagged after {min(delays)} to {max(delays)} frames"
        )
        for count, found in at_end.items():
            print(f"{source} as the last {count} frames:", dict(found), flush=True)


if __name__ == "__main__":
    main()
