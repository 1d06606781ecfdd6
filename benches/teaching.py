"""Verdicts of models taught on random draws of ten of the paper's sound welds.

python benches/teaching.py WELDS [SEED]
"""

import csv
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from common import weldscope

DRAWS = 20


def verdicts(welds: Path, seed: int, draws: int = DRAWS) -> tuple[dict[str, Counter[str]], dict[str, Counter[str]]]:
    """The verdicts of each sound weld that was not in the draw, and of each with incomplete penetration."""
    with (welds / "labels.csv").open() as file:
        labels = list(csv.DictReader(file))
    faulty = {row["weld"] for row in labels if float(row["incomplete_penetration"]) > 0}
    files = {row["weld"]: welds / "features" / f"{row['weld']}.csv" for row in labels}
    draw, counts = random.Random(seed), defaultdict[str, Counter[str]](Counter)
    for _ in range(draws):
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "taught")
            taught = draw.sample(sorted(files.keys() - faulty), 10)
            weldscope("teach", *(files[weld] for weld in taught), "--out", model)
            weldscope(
                "analyze", *(files[weld] for weld in files if weld not in taught), "--model", model, "--out", folder
            )
            with Path(folder, "summary.csv").open() as file:
                for row in csv.DictReader(file):
                    counts[row["folder"]][row["verdict"]] += 1
    return {weld: counts[weld] for weld in files if weld not in faulty}, {weld: counts[weld] for weld in sorted(faulty)}


def main() -> None:
    sound, faulty = verdicts(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 100)
    total = sum(sound.values(), Counter())
    print(f"Sound welds: {total['pass']} of {total.total()} pass")
    for weld, counts in {**sound, **faulty}.items():
        if weld in faulty or counts["pass"] < counts.total():
            print(weld, "faulty" if weld in faulty else "sound", dict(counts))


if __name__ == "__main__":
    main()
