"""Drops and pool against the physical simulator's truth: python benches/physical_truth.py [SEED [CASE,CASE...]]

With KEEP=DIR, recordings, truth and results stay in DIR, and recordings that are already there are used again.
"""

import os
import sys
import tempfile
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import markdown_row, weldscope
from physical import CASES, Truth, simulate

HEADINGS = [
    "Case",
    "Found / true",
    "Ejected",
    "Matched",
    "Speed error",
    "Direction error",
    "Diameter r",
    "Diameter ratio",
    "Pool width r",
    "Between welds",
]
# The widths of the short welds that are compared under one setup, over the case's own.
WIDTH_FACTORS = [0.7, 0.85, 1, 1.2, 1.4]
SHORT_WELD_FRAMES = 200
# A sighting is of a drop if it lies within the drop's radius and this many pixels.
MATCH_MARGIN = 3


def recording(folder: Path, case: str, seed: int) -> tuple[Path, Truth]:
    path = folder / f"{case}-{seed}.npy"
    truth_path = Truth.path_beside(path)
    if not (path.exists() and truth_path.exists()):
        # The name joins the seed, or all cases would share their drops and their wander.
        frames, truth = simulate(CASES[case], seed << 32 | zlib.crc32(case.encode()))
        np.save(path, frames)
        truth.save(truth_path)
    return path, Truth.load(truth_path)


def matches(tracks: pd.DataFrame, spatters: pd.DataFrame, truth: Truth) -> pd.DataFrame:
    """The tracks that follow one drop in over half their sightings, with its `drop` and true `diameter`."""
    seen = spatters.loc[spatters["particle"].isin(tracks["particle"]), ["frame", "x", "y", "particle"]]
    pairs = seen.merge(pd.DataFrame(truth.sightings), on="frame", suffixes=("", "_true"))
    pairs["apart"] = ((pairs["x"] - pairs["x_true"]) ** 2 + (pairs["y"] - pairs["y_true"]) ** 2) ** 0.5
    near = pairs[pairs["apart"] <= pairs["diameter"] / 2 + MATCH_MARGIN]
    nearest = near.sort_values("apart").drop_duplicates(["particle", "frame"])
    votes = nearest.groupby(["particle", "drop", "diameter"]).size().reset_index(name="votes")
    candidates = tracks.merge(votes, on="particle")
    return candidates[candidates["votes"] > candidates["sightings"] / 2]


def mean_direction(degrees: pd.Series) -> complex:
    return complex(np.exp(1j * np.radians(degrees.dropna().to_numpy(float))).mean())


def correlation(measured: pd.Series, true: pd.Series) -> str:
    if measured.nunique() < 2 or true.nunique() < 2:
        return "-"
    return f"{measured.corr(true):.3f}"


def drop_scores(results: Path, truth: Truth) -> dict[str, str]:
    tracks, drops = pd.read_csv(results / "tracks.csv"), pd.DataFrame(truth.visible_drops())
    scores = {
        "Found / true": f"{len(tracks)} / {len(drops)} = {len(tracks) / len(drops):.2f}",
        "Ejected": str(truth.ejected),
    }
    if tracks.empty:
        return scores
    speed = tracks["speed_px_per_frame"].median() / drops["speed"].median() - 1
    turn = np.angle(mean_direction(tracks["direction_deg"]) / mean_direction(drops["direction_deg"]), deg=True)
    matched = matches(tracks, pd.read_csv(results / "spatters.csv"), truth)
    # Split and false tracks can make up for missed drops in the count. This column shows when they do.
    scores["Matched"] = f"{matched['drop'].nunique()} drops by {len(matched)} tracks"
    scores["Speed error"] = f"{speed:+.1%}"
    scores["Direction error"] = f"{turn:+.1f}°"
    if not matched.empty:
        scores["Diameter r"] = correlation(matched["diameter_px"], matched["diameter"])
        scores["Diameter ratio"] = f"{(matched['diameter_px'] / matched['diameter']).median():.2f}"
    return scores


def pool_scores(results: Path, truth: Truth) -> dict[str, str]:
    features, pool = pd.read_csv(results / "features.csv", index_col="frame"), pd.DataFrame(truth.pool)
    true = pool.loc[pool["lit"], "width"]
    # A lit frame without a measurement counts as a width of 0, so that leaving hard frames out gains nothing.
    return {"Pool width r": correlation(features["pool_width"].reindex(true.index).fillna(0), true)}


def width_between_welds(folder: Path, case: str, seed: int) -> dict[str, str]:
    """The correlation over the frames of several welds of different widths, once each pool has grown."""
    scene, paths, true = CASES[case], [], []
    part = replace(scene.part, weld_frames=SHORT_WELD_FRAMES, frames_before=-SHORT_WELD_FRAMES // 4, frames_after=0)
    for index, factor in enumerate(WIDTH_FACTORS):
        process = replace(scene.process, pool_width=factor * scene.process.pool_width)
        frames, truth = simulate(replace(scene, process=process, part=part), seed + index)
        paths.append(folder / f"width-{index}.npy")
        np.save(paths[-1], frames)
        true.append(truth.pool["width"])
    weldscope("calibrate", *paths, "--out", folder / "width.toml")
    weldscope("analyze", *paths, "--setup", folder / "width.toml", "--out", folder / "widths")
    measured = [pd.read_csv(folder / "widths" / path.stem / "features.csv")["pool_width"] for path in paths]
    return {"Between welds": correlation(pd.concat(measured, ignore_index=True), pd.Series(np.concatenate(true)))}


def main() -> None:
    seed = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    cases = sys.argv[2].split(",") if len(sys.argv) > 2 else list(CASES)
    if unknown := [case for case in cases if case not in CASES]:
        sys.exit(f"There is no case {unknown[0]}. The cases are {', '.join(CASES)}")
    print(markdown_row(*HEADINGS))
    print(markdown_row(*["---"] * len(HEADINGS)))
    for case in cases:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(os.environ.get("KEEP") or temporary)
            folder.mkdir(parents=True, exist_ok=True)
            path, truth = recording(folder, case, seed)
            weldscope("analyze", path, "--fps", 1000, "--out", folder / "results")
            results = folder / "results" / path.stem
            scores = {"Case": case} | drop_scores(results, truth) | pool_scores(results, truth)
            scores |= width_between_welds(Path(temporary), case, seed)
        print(markdown_row(*(scores.get(heading, "-") for heading in HEADINGS)), flush=True)


if __name__ == "__main__":
    main()
