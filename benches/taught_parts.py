"""Taught models on simulated parts, from files and live, and the delay of alarms in seams.

python benches/taught_parts.py [SEED [FOLDER]]

The folder keeps the features for another run.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from common import command, markdown_row
from line import CAMERAS, TAUGHT, Line, summaries
from physical import Fault, Kind, Part
from taught_faults import GROSS, SEAM

# The camera stops 20 frames after the laser.
PARTS = [Part(weld_frames=frames, welds=6, frames_after=20) for frames in (24, 60)]
GOOD_PARTS = 50
MODELS = 3
LIVE_GOOD_PARTS = 4
FAULTS = {
    "missing": (Kind.SEAM_LENGTH, 0),
    "halved": (Kind.SEAM_LENGTH, 0.5),
    "60% power": (Kind.POWER, 0.6),
    "bursting": (Kind.SPATTER_BURST, 10),
}
# Counted from 1: the first, one in the middle, and the last.
FAULTY_WELDS = [1, 3, 6]
PAUSE_SECONDS = 0.4
# Faults that strike at once, in the middle of a seam.
SUDDEN = [
    "70% power",
    "1.5 mm off the joint",
    "Gap of 0.3 mm",
    "Spot 50% wider",
    *(name for name, fault in GROSS.items() if fault.duration),
]
ONSET = 340


def watch(line: Line, model: Path, parts: list[tuple[str, list[Fault]]]) -> list[dict[str, Any]]:
    """The lines that a stream of parts gives, with a pause after each."""
    with tempfile.TemporaryFile() as output:
        arguments = command("watch", "--size", "320x256", "--model", model, "--stall", 60, "--backend", "cpu")
        with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=output) as process:
            assert process.stdin
            for name, faults in parts:
                process.stdin.write(line.frames(name, faults).astype("<u2").tobytes())
                process.stdin.flush()
                time.sleep(PAUSE_SECONDS)
        output.seek(0)
        return [json.loads(text) for text in output]


def part_verdicts(line: Line) -> Counter[str]:
    good, counts = line.good(GOOD_PARTS), Counter[str]()
    faulty = [
        (name, weld, [Fault(kind, size, line.part.first_frame(weld - 1), line.part.weld_frames)])
        for name, (kind, size) in FAULTS.items()
        for weld in FAULTY_WELDS
    ]
    tables = [line.features(f"{name} {weld}", faults) for name, weld, faults in faulty]

    def count(name: str, weld: int | None, verdict: str, failed_welds: list[int]) -> None:
        counts[f"{name}, all"] += 1
        counts[name] += verdict == "pass" if weld is None else verdict == "fail" and weld in failed_welds

    for first in reversed(range(0, MODELS * TAUGHT, TAUGHT)):
        model = line.teach(good[first : first + TAUGHT])
        for summary in summaries(model, good[:first] + good[first + TAUGHT :]):
            count("good", None, summary["verdict"], [])
        for (name, weld, _), summary in zip(faulty, summaries(model, tables), strict=True):
            count(name, weld, summary["verdict"], summary["parts"][0]["failed_welds"])

    stream = [(f"{name} {weld}", weld, faults) for name, weld, faults in faulty]
    for index in range(LIVE_GOOD_PARTS):
        stream.insert(4 * index, (f"good-{TAUGHT + index}", 0, []))
    lines = watch(line, model, [(name, faults) for name, _, faults in stream])
    for (_, weld, _), end in zip(stream, [told for told in lines if "verdict" in told][:-1], strict=True):
        count("faulty, live" if weld else "good, live", weld or None, end["verdict"], end["failed_welds"])
    return counts


def alarm_delays(line: Line) -> dict[str, int | None]:
    """In frames, with the fault's first as 1."""
    model, delays = line.teach(line.good(TAUGHT)), {}
    for name in SUDDEN:
        lines = watch(line, model, [(f"sudden {name}", [replace(GROSS[name], first_frame=ONSET)])])
        alarms = [told["frame"] for told in lines if told["type"] == "alarm" and told["kind"] == "defect"]
        # An earlier one is a false alarm, which the other benchmark counts.
        delays[name] = next((frame + 1 - ONSET for frame in alarms if frame >= ONSET), None)
    return delays


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 2027
    with tempfile.TemporaryDirectory() as temporary, ProcessPoolExecutor(2) as pool:
        folder = Path(sys.argv[2] if len(sys.argv) > 2 else temporary)
        lines = [
            Line(camera, part, seed, folder / f"{camera}-{part.weld_frames}-{seed}")
            for part in PARTS
            for camera in CAMERAS
        ]
        columns = ["good", *FAULTS, "good, live", "faulty, live"]
        print(markdown_row("Camera, ms a weld", *columns), markdown_row(*["---"] * (1 + len(columns))), sep="\n")
        for line, counts in zip(lines, pool.map(part_verdicts, lines), strict=True):
            cells = (f"{counts[name]} of {counts[f'{name}, all']}" for name in columns)
            print(markdown_row(f"{line.camera}, {line.part.weld_frames}", *cells))

        delays = list(
            pool.map(alarm_delays, [Line(camera, SEAM, seed, folder / f"{camera}-{seed}") for camera in CAMERAS])
        )
        print("", markdown_row("Frames to the alarm", *CAMERAS), markdown_row(*["---"] * (1 + len(CAMERAS))), sep="\n")
        for name in SUDDEN:
            print(markdown_row(name, *(of_camera[name] for of_camera in delays)))


if __name__ == "__main__":
    main()
