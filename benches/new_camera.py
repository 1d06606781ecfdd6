"""From thirty labelled, simulated 640x512 recordings to verdicts on new ones, with no setup written by hand."""

import json
import tempfile
import time
from pathlib import Path

from common import weldscope

TRAINED, NEW = 30, 20
# Places along the seam, of which a simulated fault covers the second.
CUTS = (0.15, 0.63, 0.9)


def simulate(path: Path, seed: int) -> bool:
    """Says whether the weld is faulty. The spatter varies from weld to weld."""
    is_faulty = seed % 2 == 1
    scene, spatter = "faulty" if is_faulty else "sound", 70 + 37 * seed % 61
    weldscope(
        "simulate", path, "--size", "640x512", "--frames", 800, "--scene", scene, "--spatter", spatter, "--seed", seed
    )
    return is_faulty


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        data, model, labels = Path(name, "data"), Path(name, "model"), ["weld,position,keyhole"]
        for seed in range(TRAINED):
            is_faulty = simulate(data / f"w{seed}.npy", seed)
            labels += [f"w{seed},{place},{int(is_faulty and place == CUTS[1])}" for place in CUTS]
        (data / "labels.csv").write_text("\n".join(labels))
        started = time.perf_counter()
        weldscope("train", data, "--out", model)
        print(f"train took {time.perf_counter() - started:.0f} s")
        right = 0
        for seed in range(100, 100 + NEW):
            expected = "fail" if simulate(Path(name, "new.npy"), seed) else "pass"
            weldscope("analyze", Path(name, "new.npy"), "--model", model, "--out", name)
            summary = json.loads(Path(name, "new/summary.json").read_text())
            right += summary["verdict"] == expected
            if summary["verdict"] != expected:
                print(f"seed {seed} should {expected}: {summary.get('reason') or summary['finding']}")
        print(f"{right} of {NEW} verdicts are right")


if __name__ == "__main__":
    main()
