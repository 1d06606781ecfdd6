"""The tracks that chance alone gives, with the frames shuffled: python benches/chance.py [FOOTAGE]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from common import markdown_row, weldscope
from known_truth import Camera, flights, read_spatters

WITH_PATHS = ["pool_infrared.avi", "powder.m4v"]
# Drops born a frame. About thirty times as many are in view.
BIRTHS = [0.6, 4]
FRAMES = 300


def linked(path: Path) -> int:
    """Counted in spatters.csv, since tracks.csv is left empty where next to nothing joins up."""
    weldscope("analyze", path, "--fps", 1000, "--out", path.parent)
    particles = read_spatters(path.parent / path.stem / "spatters.csv")[:, 3]
    return int((np.unique(particles, return_counts=True)[1] > 1).sum())


def in_order_and_shuffled(path: Path) -> tuple[int, int]:
    """The tracks of a .npy file, which is left shuffled."""
    in_order = linked(path)
    np.save(path, np.random.default_rng(0).permutation(np.load(path)))
    return in_order, linked(path)


def of_flights(path: Path, births: float) -> tuple[int, int]:
    camera = Camera()
    camera.record(path, [of_frame[:, :4] for of_frame in flights(camera, FRAMES, births, 1)], 1)
    return in_order_and_shuffled(path)


def of_random_spots(path: Path, spots: int) -> int:
    camera, random = Camera(), np.random.default_rng(spots)
    low, high = (0, 0, 60, 2), (camera.width, camera.height, 150, 2)
    camera.record(path, [random.uniform(low, high, (spots, 4)) for _ in range(FRAMES)], 1)
    return linked(path)


def main() -> None:
    print(markdown_row("Recording", "Tracks in order", "By chance"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "w.npy")
        for name in WITH_PATHS if len(sys.argv) > 1 else []:
            weldscope("convert", Path(sys.argv[1], name), path)
            print(markdown_row(name, *in_order_and_shuffled(path)), flush=True)
        for births in BIRTHS:
            in_order, shuffled = of_flights(path, births)
            print(markdown_row(f"Simulated flights, {births} born a frame", in_order, shuffled))
            spots = round(30 * births)
            print(markdown_row(f"{spots} random spots a frame", "", of_random_spots(path, spots)), flush=True)


if __name__ == "__main__":
    main()
