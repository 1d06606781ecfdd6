"""Links on simulated flights, beside trackpy on the same detections: python benches/tracking.py [SEED]"""

import json
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import trackpy
from common import markdown_row, weldscope
from known_truth import Camera, flights, identities, link_scores, read_spatters

# Drops born a frame, frames, and the camera.
CASES = [(0.6, 1500, Camera()), (4, 600, Camera()), (16, 200, Camera(width=640, height=512))]


def nearest_velocity(table: pd.DataFrame, search_range: float) -> pd.DataFrame:
    """trackpy's predictor, with its adaptive search, without which a crowd stops it."""
    predictor = trackpy.predict.NearestVelocityPredict()
    return predictor.link_df(table, search_range, memory=2, adaptive_stop=2, adaptive_step=0.8).sort_index()


def timed(work: Callable[[], pd.DataFrame]) -> tuple[pd.DataFrame, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def main() -> None:
    warnings.simplefilter("ignore")
    trackpy.quiet()
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    print(markdown_row("Spatters a frame", "Precision", "Recall", "trackpy's", "µs a frame", "trackpy's", "Ratio"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "w.npy")
        for births, frames, camera in CASES:
            spots = flights(camera, frames, births, seed)
            camera.record(path, [of_frame[:, :4] for of_frame in spots], seed)
            weldscope("analyze", path, "--fps", 1000, "--out", folder)
            found = read_spatters(Path(folder, "w/spatters.csv"))
            drops = identities(found, spots)
            ours = link_scores(found[:, 0], found[:, 3], drops)
            bench = json.loads(
                weldscope("bench", path, "--fps", 1000, "--backend", "cpu", "--frames", frames, "--json")
            )
            ours_us = next(stage for stage in bench["paths"][1]["stages"] if stage["name"] == "tracking")[
                "us_per_frame"
            ]

            table = pd.read_csv(Path(folder, "w/spatters.csv"))[["frame", "x", "y"]]
            # This compiles numba's code. trackpy then gets its best search range for the score, and its least time.
            nearest_velocity(table[table.frame < 60], 13)
            tries = [timed(lambda reach=reach, table=table: nearest_velocity(table, reach)) for reach in (6, 9, 13, 18)]
            theirs = max((link_scores(found[:, 0], np.array(linked.particle), drops) for linked, _ in tries), key=sum)
            theirs_us = 1e6 * min(seconds for _, seconds in tries) / frames
            scores = [f"{score:.3f}" for score in ours] + [f"{theirs[0]:.3f}, {theirs[1]:.3f}"]
            times = [f"{ours_us:.1f}", f"{theirs_us:.0f}", f"{theirs_us / ours_us:.0f}"]
            print(markdown_row(f"{len(found) / frames:.0f}", *scores, *times), flush=True)


if __name__ == "__main__":
    main()
