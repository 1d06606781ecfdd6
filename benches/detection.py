"""Precision and recall of detection on simulated recordings with known spatters: python benches/detection.py"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parent.parent
sys.path.append(str(ROOT / "tests"))
from known_truth import Camera, detection_scores, read_spatters  # noqa: E402

WIDTHS = [(2, 2), (4, 4), (8, 8), (12, 12), (2, 12)]
CAMERAS = [Camera(noise, gain) for noise in (3, 30) for gain in (1, 10)]


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    print("| Width | Peak | Setup | Least precision | Least recall | Mean precision | Mean recall |\n" + "| --- " * 7 + "|")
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
                        command = [ROOT / "target/release/weldscope", "analyze", path, "--fps", "1000", "--out", folder]
                        subprocess.run([*command, "--setup", setup], check=True, capture_output=True)
                        of_setup.append(detection_scores(read_spatters(Path(folder, "w/spatters.csv")), spots))
                for setup, of_setup in scores.items():
                    figures = " | ".join(f"{score:.3f}" for score in [*np.min(of_setup, 0), *np.mean(of_setup, 0)])
                    print(f"| {' to '.join(map(str, sorted(set(widths))))} | {height} | {setup} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
