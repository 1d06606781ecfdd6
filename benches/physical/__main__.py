"""Writes a recording, and its truth beside it: PYTHONPATH=benches python -m physical OUT.npy"""

import argparse
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from . import CASES, Fault, Kind, Scene, Truth, simulate


def fault(text: str) -> Fault:
    kind, size, *timing = text.split(":")
    return Fault(Kind(kind), float(size), *map(int, timing))


def with_setting(scene: Scene, setting: str) -> Scene:
    """Applies one such as `camera.exposure=0.8`."""
    name, _, text = setting.partition("=")
    group, _, field = name.partition(".")
    settings = getattr(scene, group)
    kind = {each.name: each.type for each in fields(settings)}[field]
    value: object
    if kind is bool:
        value = {"true": True, "false": False}[text]
    elif kind is int:
        value = int(text)
    elif kind is float:
        value = float(text)
    else:
        low, high = map(float, text.split(","))
        value = (low, high)
    return replace(scene, **{group: replace(settings, **{field: value})})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m physical", description=__doc__)
    parser.add_argument("out", type=Path, help="the .npy file. The truth goes to OUT.truth.npz")
    parser.add_argument("--case", choices=CASES, default="fixed-mwir")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="GROUP.FIELD=VALUE",
        help="a field of scene.py or camera.py, such as part.welds=6 or camera.head_mounted=true",
    )
    parser.add_argument(
        "--fault",
        type=fault,
        action="append",
        default=[],
        metavar="KIND:SIZE[:FIRST_FRAME[:DURATION]]",
        help=f"faults.py gives the size of each kind: {', '.join(kind.value for kind in Kind)}",
    )
    options = parser.parse_args()
    scene = replace(CASES[options.case], faults=tuple(options.fault))
    for setting in options.set:
        try:
            scene = with_setting(scene, setting)
        except (AttributeError, KeyError, TypeError, ValueError):
            parser.error(f"cannot set {setting}")
    frames, truth = simulate(scene, options.seed)
    np.save(options.out, frames)
    truth.save(Truth.path_beside(options.out))
    print(f"{len(frames)} frames, {truth.ejected} drops, of which {len(truth.visible_drops())} can be seen")


if __name__ == "__main__":
    main()
