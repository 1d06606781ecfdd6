"""What the benchmarks share. They run the release build, or the binary that WELDSCOPE names."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

BINARY = os.environ.get("WELDSCOPE", str(Path(__file__).parent.parent / "target/release/weldscope"))


def command(*args: object) -> list[str]:
    return [BINARY, *map(str, args)]


def weldscope(*args: object) -> str:
    """The standard output of a command that must succeed."""
    return subprocess.run(command(*args), check=True, capture_output=True, text=True).stdout


def seconds(work: Callable[[], object], runs: int = 5) -> float:
    """The median, after one run to warm up."""
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def process_seconds(*args: object, runs: int = 9) -> float:
    """Of weldscope's whole process."""
    quiet = subprocess.DEVNULL
    return seconds(lambda: subprocess.run(command(*args), check=True, stdout=quiet, stderr=quiet), runs)


def markdown_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
