"""What the benchmarks share. They run the release build, or the binary that WELDSCOPE names."""

import os
import subprocess
from pathlib import Path

BINARY = os.environ.get("WELDSCOPE", str(Path(__file__).parent.parent / "target/release/weldscope"))


def command(*args: object) -> list[str]:
    return [BINARY, *map(str, args)]


def weldscope(*args: object) -> str:
    """The standard output of a command that must succeed."""
    return subprocess.run(command(*args), check=True, capture_output=True, text=True).stdout


def markdown_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"
