"""Taught models against faults in simulated seams: python benches/taught_faults.py [SEED [FOLDER]]

The folder keeps the features for another run.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

from common import markdown_row
from line import CAMERAS, TAUGHT, Line, summaries
from physical import Fault, Kind, Part

SEAM = Part(weld_frames=600)
GOOD_SEAMS = 150
MANY_TAUGHT = 50
# Each is taught on other good seams.
MODELS = 5
GROSS = {
    "70% power": Fault(Kind.POWER, 0.7),
    "Pool 40% narrower": Fault(Kind.POOL_WIDTH, 0.6),
    "Pool 50% wider": Fault(Kind.POOL_WIDTH, 1.5),
    "Pool half as long": Fault(Kind.POOL_LENGTH, 0.5),
    "Spot 50% wider": Fault(Kind.DEFOCUS, 1.5),
    "Cover glass loses 20%": Fault(Kind.COVER_GLASS, 0.2),
    "1.5 mm off the joint": Fault(Kind.OFFSET, 1.5),
    "Gap of 0.3 mm": Fault(Kind.GAP, 0.3),
    "Humping of 30%": Fault(Kind.HUMPING, 0.3),
    "Seam a third as long": Fault(Kind.SEAM_LENGTH, 1 / 3),
    "Hole for 20 ms": Fault(Kind.HOLE, 0.5, duration=20),
    "Ten times the spatter for 20 ms": Fault(Kind.SPATTER_BURST, 10, duration=20),
    "Dropout of 5 ms": Fault(Kind.DROPOUT, 1, duration=5),
    "Dropout of 20 ms": Fault(Kind.DROPOUT, 1, duration=20),
    "Dropout of 100 ms": Fault(Kind.DROPOUT, 1, duration=100),
    "40% power for 30 ms": Fault(Kind.POWER, 0.4, duration=30),
}
HOTTER = Fault(Kind.POWER, 1.4)
# Each kind from small to large. A size is told as its distance from a good seam's, in percent unless it has a unit.
CURVES = {
    "Less power": {f"{lost}%": Fault(Kind.POWER, 1 - lost / 100) for lost in (5, 10, 15, 20)},
    "Narrower pool": {f"{lost}%": Fault(Kind.POOL_WIDTH, 1 - lost / 100) for lost in (10, 20, 25, 30)},
    "Wider pool": {f"{more}%": Fault(Kind.POOL_WIDTH, 1 + more / 100) for more in (10, 20, 30, 40)},
    "Shorter pool": {f"{lost}%": Fault(Kind.POOL_LENGTH, 1 - lost / 100) for lost in (10, 20, 30, 40)},
    "Wider spot": {f"{more}%": Fault(Kind.DEFOCUS, 1 + more / 100) for more in (5, 10, 20, 30)},
    "Cover glass loses": {f"{lost}%": Fault(Kind.COVER_GLASS, lost / 100) for lost in (5, 10, 15, 30)},
    "Off the joint": {f"{mm} mm": Fault(Kind.OFFSET, mm) for mm in (0.1, 0.25, 0.5, 1)},
    "Gap": {f"{mm} mm": Fault(Kind.GAP, mm) for mm in (0.05, 0.1, 0.15, 0.2)},
    "Humping": {f"{share}%": Fault(Kind.HUMPING, share / 100) for share in (10, 15, 20, 45)},
    "Shorter seam": {f"{lost}%": Fault(Kind.SEAM_LENGTH, 1 - lost / 100) for lost in (0.5, 1, 2, 5)},
    "Hole": {f"{ms} ms": Fault(Kind.HOLE, 0.5, duration=ms) for ms in (2, 3, 5, 10)},
    "Spatter for 20 ms": {f"{times} times": Fault(Kind.SPATTER_BURST, times, duration=20) for times in (3, 5, 7, 15)},
    "Dropout": {f"{ms} ms": Fault(Kind.DROPOUT, 1, duration=ms) for ms in (1, 2, 3, 4)},
    "Less power for 30 ms": {f"{lost}%": Fault(Kind.POWER, 1 - lost / 100, duration=30) for lost in (10, 20, 30, 45)},
}
CURVE_SEAMS = 2

Counts = dict[str, Counter[str]]


def placed(line: Line, name: str, fault: Fault, place: str) -> Fault:
    """A brief fault from the seam's second frame, up to its last but one, or anywhere."""
    if fault.duration is None:
        return fault
    room = SEAM.weld_frames - fault.duration
    offset = {"first": 1, "last": room - 1}.get(place) or int(line.random(f"place of {name}").integers(1, room))
    return replace(fault, first_frame=SEAM.first_frame(0) + offset)


def seams_with(line: Line, name: str, fault: Fault, places: list[str]) -> list[tuple[str, Path]]:
    return [
        (name, line.features(f"{name} {place}", [placed(line, f"{name} {place}", fault, place)])) for place in places
    ]


def verdicts(line: Line) -> Counts:
    good, counts = line.good(GOOD_SEAMS), defaultdict[str, Counter[str]](Counter)
    trials = [seam for name, fault in GROSS.items() for seam in seams_with(line, name, fault, ["first", "any", "last"])]
    trials += seams_with(line, "Hotter", HOTTER, ["any"])
    for kind, sizes in CURVES.items():
        for size, fault in sizes.items():
            trials += seams_with(line, f"{kind} {size}", fault, [str(index) for index in range(CURVE_SEAMS)])

    for taught, models in [(TAUGHT, MODELS), (MANY_TAUGHT, GOOD_SEAMS // MANY_TAUGHT)]:
        for first in range(0, models * taught, taught):
            model = line.teach(good[first : first + taught])
            others = [(f"Good, taught from {taught}", table) for table in good[:first] + good[first + taught :]]
            names, tables = zip(*others, *(trials if taught == TAUGHT else []), strict=True)
            for name, summary in zip(names, summaries(model, list(tables)), strict=True):
                counts[name][summary["verdict"]] += 1
                counts[name]["hotter"] += "hotter" in summary.get("finding", "")
    return counts


def share(counts: Counter[str], verdict: str) -> str:
    return f"{counts[verdict]} of {counts['pass'] + counts['none'] + counts['fail']}"


def report(cameras: list[Counts]) -> None:
    for counts in cameras:
        counts["All these faults"] = sum((counts[name] for name in GROSS), Counter[str]())
    print(markdown_row("Seams", "Count", *CAMERAS, "All"), markdown_row(*["---"] * (3 + len(CAMERAS))), sep="\n")
    rows = [(name, "fail") for name in [*GROSS, "All these faults"]] + [
        ("All these faults", "pass"),
        ("Hotter", "hotter"),
    ]
    for name, verdict in rows + [(f"Good, taught from {taught}", "pass") for taught in (TAUGHT, MANY_TAUGHT)]:
        each = [counts[name] for counts in cameras]
        print(markdown_row(name, verdict, *(share(counts, verdict) for counts in [*each, sum(each, Counter[str]())])))
    print(f"\nThe failures among {MODELS * CURVE_SEAMS} verdicts on each camera:\n")
    for kind, sizes in CURVES.items():
        fails = {size: " / ".join(str(counts[f"{kind} {size}"]["fail"]) for counts in cameras) for size in sizes}
        print(markdown_row(kind, *(f"{size}: {counts}" for size, counts in fails.items())))


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 2028
    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor(len(CAMERAS)) as pool:
        folder = Path(sys.argv[2] if len(sys.argv) > 2 else temporary)
        report(list(pool.map(verdicts, [Line(camera, SEAM, seed, folder / f"{camera}-{seed}") for camera in CAMERAS])))


if __name__ == "__main__":
    main()
