"""The time that `teach` takes for more and more tables of 1,500 frames: python benches/teaching_time.py"""

import tempfile
from pathlib import Path

import numpy as np
from common import markdown_row, process_seconds

COUNTS = [10, 100, 300, 1000]
HEADER = "spatter_area,spatter_count,spatter_level,zone_level"
USUAL = [4, 10, 700, 2000]


def main() -> None:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        tables = [Path(folder, f"{index}.csv") for index in range(max(COUNTS))]
        for table in tables:
            rows = USUAL * random.normal(1, 0.02, len(USUAL)) * random.normal(1, 0.05, (1500, len(USUAL)))
            np.savetxt(table, rows, fmt="%.2f", delimiter=",", header=HEADER, comments="")
        for count in COUNTS:
            seconds = process_seconds("teach", *tables[:count], "--out", Path(folder, "model"), runs=3)
            print(markdown_row(count, f"{seconds:.2f} s"))


if __name__ == "__main__":
    main()
