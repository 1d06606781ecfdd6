"""Precision and recall of detection on simulated recordings with known spatters: python benches/detection.py"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from common import markdown_row, weldscope
from known_truth import Camera, detection_scores, read_spatters

WIDTHS = [(2, 2), (4, 4), (8, 8), (12, 12), (2, 12)]
CAMERAS = [Camera(noise, gain) for noise in (3, 30) for gain in (1, 10)]


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    print(markdown_row("Width", "Peak", "Setup", "Least precision", "Least recall", "Mean precision", "Mean recall"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "w.npy")
        for height in (8, 5):
            for widths in WIDTHS:
                scores: dict[str, list[tuple[float, float]]] = {"auto": [], "published": []}
                for camera in CAMERAS:
                    seed += 1
                    spots = camera.scatter(60, height, widths, seed)
                    camera.record(path, spots, seed)
                    for setup, of_setup in scores.items():
                        # At another frame rate than the built-in model's, `auto` calibrates.
                        weldscope("analyze", path, "--fps", 1000, "--setup", setup, "--out", folder)
                        of_setup.append(detection_scores(read_spatters(Path(folder, "w/spatters.csv")), spots))
                for setup, of_setup in scores.items():
                    figures = [f"{score:.3f}" for score in [*np.min(of_setup, 0), *np.mean(of_setup, 0)]]
                    print(markdown_row(" to ".join(map(str, sorted(set(widths)))), height, setup, *figures), flush=True)


if __name__ == "__main__":
    main()
