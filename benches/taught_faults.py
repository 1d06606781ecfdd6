"""A taught model against simulated faults: python benches/taught_faults.py [SEED [CASE,CASE...]]"""

import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import markdown_row, weldscope
from physical import CASES, Fault, Kind, Part, Scene, Variation, simulate

CAMERAS = ["head-mwir", "fixed-mwir", "head-mwir-saturated"]
SEAM = Part(weld_frames=600)
# So that a frame is a millisecond.
FPS = 1000
TAUGHT_WELDS = 10
GOOD_WELDS = 10
THROUGHOUT = {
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
}
BRIEF = {
    "Hole for 20 ms": Fault(Kind.HOLE, 0.5, duration=20),
    "Ten times the spatter for 20 ms": Fault(Kind.SPATTER_BURST, 10, duration=20),
    "Dropout of 5 ms": Fault(Kind.DROPOUT, 1, duration=5),
    "Dropout of 20 ms": Fault(Kind.DROPOUT, 1, duration=20),
    "Dropout of 100 ms": Fault(Kind.DROPOUT, 1, duration=100),
    "40% power for 30 ms": Fault(Kind.POWER, 0.4, duration=30),
}
GOOD = "Good"


def anywhere(fault: Fault, random: np.random.Generator) -> Fault:
    """A brief fault at a random place, wholly within the seam."""
    room = SEAM.weld_frames - (fault.duration or 0)
    return replace(fault, first_frame=SEAM.first_frame(0) + int(random.integers(room + 1)))


def record(scene: Scene, path: Path, random: np.random.Generator) -> Path:
    np.save(path, simulate(scene, int(random.integers(2**62)))[0])
    return path


def verdicts(scene: Scene, random: np.random.Generator) -> Iterator[tuple[str, str]]:
    """Teaches on good seams, and gives the name and the verdict of each other one."""
    trials: list[tuple[str, tuple[Fault, ...]]] = [(GOOD, ())] * GOOD_WELDS
    trials += [(name, (fault,)) for name, fault in THROUGHOUT.items()]
    trials += [(name, (anywhere(fault, random),)) for name, fault in BRIEF.items()]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        model = folder / "taught.model"
        taught = [record(scene, folder / f"good-{index}.npy", random) for index in range(TAUGHT_WELDS)]
        weldscope("teach", *taught, "--fps", FPS, "--out", model)
        for name, faults in trials:
            path = record(replace(scene, faults=faults), folder / "trial.npy", random)
            weldscope("analyze", path, "--fps", FPS, "--model", model, "--out", folder)
            yield name, json.loads((folder / path.stem / "summary.json").read_text())["verdict"]


def main() -> None:
    random = np.random.default_rng(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
    cases = sys.argv[2].split(",") if len(sys.argv) > 2 else CAMERAS
    counts = {name: Counter[str]() for name in [GOOD, *THROUGHOUT, *BRIEF]}
    for case in cases:
        for name, verdict in verdicts(replace(CASES[case], part=SEAM, variation=Variation()), random):
            counts[name][verdict] += 1
    counts["All faults"] = sum((counts[name] for name in [*THROUGHOUT, *BRIEF]), Counter[str]())
    print(markdown_row("Seam", "Fail", "No verdict", "Pass"))
    print(markdown_row(*["---"] * 4))
    for name, count in counts.items():
        print(markdown_row(name, count["fail"], count["none"], count["pass"]))


if __name__ == "__main__":
    main()
