"""weldscope beside its peers, on simulated recordings, as Markdown tables. `cargo xtask compare` runs it."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from agreement import agreement
from common import markdown_row, process_seconds, seconds, weldscope
from numpy.typing import NDArray
from peers import opencv, opencv_drops
from peers.method import Setup

CASES = {
    "160x128": "--size 160x128",
    "320x256": "",
    "640x512": "--size 640x512 --frames 600",
    "1280x1024": "--size 1280x1024 --frames 200",
    "No spatter": "--spatter 0",
    "20 times the spatter": "--spatter 2000 --frames 600",
    "Pure noise": "--scene laser-off --frames 300",
    "One frame": "--frames 1",
    "15,000 frames": "--frames 15000",
}
# The stages that count beside detection.
BESIDE_DETECTION = ("range", "sifting", "features")


def table(title: str, *header: str) -> None:
    print(f"\n## {title}\n\n{markdown_row(*header)}\n{markdown_row(*['---'] * len(header))}")


def row(*cells: object) -> None:
    print(markdown_row(*cells), flush=True)


@cache
def start_up() -> float:
    """The least that a Python peer takes to start."""
    return seconds(lambda: subprocess.run([sys.executable, "-c", "import cv2"], check=True))


def opencv_seconds(frames: NDArray[np.integer], setup: Setup) -> float:
    """With whichever of its two ways is quicker on these frames."""
    if setup.drop_thresholds:
        return seconds(partial(opencv_drops.extract, frames, setup), 1 if len(frames) > 5000 else 3)
    middle = frames[len(frames) // 2 :][:50]
    sparse = min((True, False), key=lambda sparse: seconds(partial(opencv.extract, middle, setup, sparse), 3))
    return seconds(partial(opencv.extract, frames, setup, sparse), 1 if len(frames) > 5000 else 3)


def simulated(folder: Path, options: str, seed: int) -> Path:
    weldscope("simulate", folder / "weld.npy", "--seed", seed, *options.split())
    return folder / "weld.npy"


def write_through_map(path: Path, frames: NDArray[np.integer]) -> None:
    np.lib.format.open_memmap(path, "w+", frames.dtype, frames.shape)[:] = frames


def headline(folder: Path, recording: Callable[[str], Path]) -> None:
    """How a file was written decides the size of the pages that Linux caches it in, and so the cost of reading it."""
    from peers.net import in_onnx_runtime

    frames, path = np.load(recording("")), folder / "copy.npy"
    table(f"Headline: {len(frames)} frames", "Pages", "Work", "weldscope, ms", "Peer", "ms", "Ratio")
    for pages, write in (("huge", np.save), ("small", write_through_map)):
        path.unlink(missing_ok=True)
        write(path, frames)
        # Writing back to the disk would otherwise run beside the timing.
        with path.open("rb+") as file:
            os.fsync(file.fileno())
        weldscope("analyze", path, "--out", folder)
        windows = len((folder / path.stem / "windows.csv").read_text().splitlines()) - 1
        one, two = (process_seconds("features", path, "--threads", threads, runs=21) for threads in (1, 2))
        analyze = process_seconds("analyze", path, "--threads", 1, "--out", folder, runs=21)
        extract, net = opencv_seconds(frames, Setup()), seconds(in_onnx_runtime(windows))
        for work, ours, peer, theirs in (
            ("`features`, one thread", one, "OpenCV", extract),
            ("`analyze`, one thread", analyze, "OpenCV and ONNX Runtime", extract + net),
            ("`features`, two threads", two, "One thread", one),
        ):
            row(pages, work, f"{1e3 * ours:.1f}", peer, f"{1e3 * theirs:.1f}", f"{theirs / ours:.2f}")
    np.save(folder / "single.npy", frames[len(frames) // 2])
    row("", "`features`, one frame", f"{1e3 * process_seconds('features', folder / 'single.npy'):.1f}", "", "", "")


def cases(folder: Path, recording: Callable[[str], Path]) -> None:
    table("Cases", "Recording", "Setup", "Frames/s in memory", "Ratio", "ms from a file", "Ratio", "Boxes in common")
    for name, options in CASES.items():
        path = recording(options)
        frames, reading = np.load(path), seconds(partial(np.load, path), 3)
        weldscope("calibrate", path, "--out", folder / "setup.toml")
        for label, option, setup in (
            ("published", "published", Setup()),
            ("calibrated", folder / "setup.toml", Setup.read(folder / "setup.toml")),
        ):
            bench = json.loads(
                weldscope(
                    "bench",
                    path,
                    "--setup",
                    option,
                    "--backend",
                    "cpu",
                    "--threads",
                    1,
                    "--frames",
                    len(frames),
                    "--json",
                )
            )
            simd = bench["paths"][1]
            # The peer neither tracks nor judges.
            extra = sum(stage["us_per_frame"] for stage in simd["stages"] if stage["name"] in BESIDE_DETECTION)
            ours = len(frames) * (1 / simd["detection"]["median"] + extra / 1e6)
            theirs, whole = (
                opencv_seconds(frames, setup),
                process_seconds("features", path, "--setup", option, "--threads", 1),
            )
            peer = opencv_drops if setup.drop_thresholds else opencv
            common = agreement(peer.extract(frames, setup), path, option, peer is opencv_drops)
            in_memory = (f"{len(frames) / ours:,.0f}", f"{theirs / ours:.1f}")
            row(
                name,
                label,
                *in_memory,
                f"{1e3 * whole:.1f}",
                f"{(start_up() + reading + theirs) / whole:.1f}",
                f"{common:.1%}",
            )


def readers(folder: Path, recording: Callable[[str], Path]) -> None:
    from peers.readers import CASES

    frames = np.load(recording("")).astype("u2")
    each_frame = opencv_seconds(frames, Setup()) / len(frames)
    table("Readers", "File", "Frames", "weldscope, ms", "Peer's reader", "Ratio", "Without its start-up")
    for name, (write, peer, read) in CASES.items():
        with tempfile.TemporaryDirectory(dir=folder) as own:
            path = Path(own, name)
            write(path, frames)
            count = json.loads(weldscope("info", path, "--json"))["frames"]
            ours = process_seconds("features", path, "--threads", 1, runs=3)
            theirs = seconds(partial(read, path), 3) + count * each_frame
        row(name, count, f"{1e3 * ours:.0f}", peer, f"{(theirs + start_up()) / ours:.1f}", f"{theirs / ours:.1f}")


def gpu(_: Path, recording: Callable[[str], Path]) -> None:
    from gpu import compare

    compare(recording(""))


def main() -> None:
    sections = {section.__name__: section for section in (headline, cases, readers, gpu)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)} [default: all]")
    parser.add_argument("--seed", type=int, default=4242)
    parser.add_argument("--recording", type=Path, help="a 16-bit .npy, in place of the usual simulated weld")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def recording(options: str) -> Path:
            if options or not args.recording:
                return simulated(folder, options, args.seed)
            (folder / "own.npy").unlink(missing_ok=True)
            (folder / "own.npy").symlink_to(args.recording.resolve())
            return folder / "own.npy"

        for section in args.sections or sections:
            sections[section](folder, recording)


if __name__ == "__main__":
    main()
