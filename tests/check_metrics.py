"""Holds an evaluation of the paper's welds to scikit-learn and SciPy: check_metrics.py WELDS EVALUATION."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

data, out = map(Path, sys.argv[1:])
found = json.loads((out / "evaluation.json").read_text())
labels = pd.read_csv(data / "labels.csv")
windows = pd.read_csv(out / "predictions.csv", float_precision="round_trip")
windows = windows.merge(pd.read_csv(data / "folds.csv")).merge(pd.read_csv(data / "process.csv"))

sizes, frames, starts = [], [], []
for weld, cuts in labels.groupby("weld"):
    features = pd.read_csv(data / "features" / f"{weld}.csv", float_precision="round_trip")
    first, last = np.flatnonzero(features.zone_level)[[0, -1]]
    borders = [first + part * ((last + 1 - first) // 4) for part in range(4)] + [last + 1]
    for part in range(4):
        for start in range(borders[part], borders[part + 1] - 63, 32):
            starts.append(start)
            sizes.append(cuts.iloc[part][found["defects"]].to_numpy(float))
            frames.append(features[start : start + 64])
sizes = np.array(sizes)
assert starts == list(windows.start_frame)


def check_scores(scores, truth, probabilities, tolerance):
    by_fold = {name: [] for name in scores}
    for _, fold in windows.groupby("fold"):
        y, p = truth[fold.index], probabilities[fold.index]
        by_fold["ap"].append(metrics.average_precision_score(y, p))
        by_fold["roc_auc"] += [] if y.all() else [metrics.roc_auc_score(y, p)]
        flagged = metrics.precision_recall_fscore_support(y, p > found["threshold"], average="binary", zero_division=0)
        for name, value in zip(["precision", "recall", "f1"], flagged[:3], strict=True):
            by_fold[name].append(value)
    for name, values in by_fold.items():
        ours = [scores[name]["mean"], scores[name]["deviation"]]
        np.testing.assert_allclose(ours, [np.mean(values), np.std(values)], atol=tolerance, err_msg=name)


for index, defect in enumerate(found["defects"]):
    truth = sizes[:, index] > 0
    check_scores(found["clean"]["defects"][index], truth, windows[defect].to_numpy(), 1e-12)

    # Every window of one weld gets the same probability here, so these scores are all ties.
    settings, from_settings = windows[["speed_mm_s", "power_w"]], np.zeros(len(windows))
    for fold in range(4):
        held_out = (windows.fold == fold).to_numpy()
        model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(
            settings[~held_out], truth[~held_out]
        )
        from_settings[held_out] = model.predict_proba(settings[held_out])[:, 1].round(12)
    check_scores(found["laser_settings"]["defects"][index], truth, from_settings, 1e-12)

for row in found["correlations"]:
    summarise = np.mean if row["statistic"] == "mean" else np.std
    values = np.array([summarise(window[row["feature"]].to_numpy()) for window in frames])
    tests = [stats.spearmanr(values, column) for column in sizes.T]
    tests.append(stats.kstest(stats.zscore(values), "norm", method="asymp"))
    # Only a count's mean is exact. In the others, the order of addition can split a tie.
    exact = (row["feature"], row["statistic"]) == ("spatter_count", "mean")
    for ours, theirs in zip([*row["spearman"], row["normality"]], tests, strict=True):
        np.testing.assert_allclose(ours["statistic"], theirs.statistic, atol=1e-9 if exact else 1e-4)
        np.testing.assert_allclose(ours["p_value"], theirs.pvalue, rtol=1e-6 if exact else 2e-2)
