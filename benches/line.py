"""A simulated production line: one camera and one kind of part, and models that are taught on it."""

import csv
import json
import tempfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from common import weldscope
from numpy.typing import NDArray
from physical import CASES, Fault, Part, Variation, simulate

CAMERAS = ["head-mwir", "fixed-mwir", "head-mwir-saturated"]
# So that a frame is a millisecond.
FPS = 1000
TAUGHT = 10


@dataclass(frozen=True)
class Line:
    camera: str
    part: Part
    seed: int
    # It keeps each recording's features, so that only new ones are simulated.
    folder: Path

    def random(self, name: str) -> np.random.Generator:
        """Each name has its own stream."""
        return np.random.default_rng([self.seed, zlib.crc32(f"{self.camera} {self.part} {name}".encode())])

    def frames(self, name: str, faults: Iterable[Fault] = ()) -> NDArray[np.uint8 | np.uint16]:
        scene = replace(CASES[self.camera], part=self.part, variation=Variation(), faults=tuple(faults))
        return simulate(scene, int(self.random(name).integers(2**62)))[0]

    def setup(self) -> Path:
        """The one that `teach` calibrates on the first good parts, with no options."""
        kept = self.folder / "taught"
        if not kept.exists():
            with tempfile.TemporaryDirectory() as temporary:
                paths = [Path(temporary, f"good-{index}.npy") for index in range(TAUGHT)]
                for path in paths:
                    np.save(path, self.frames(path.stem))
                weldscope("teach", *paths, "--fps", FPS, "--keep-features", kept, "--out", Path(temporary, "model"))
        return kept / "setup.toml"

    def features(self, name: str, faults: Iterable[Fault] = ()) -> Path:
        table, setup = self.folder / f"{zlib.crc32(name.encode()):08x}.csv", self.setup()
        if not table.exists():
            with tempfile.TemporaryDirectory() as temporary:
                np.save(path := Path(temporary, "part.npy"), self.frames(name, faults))
                table.write_text(weldscope("features", path, "--setup", setup, "--fps", FPS, "--threads", 1))
        return table

    def good(self, count: int) -> list[Path]:
        return [self.features(f"good-{index}") for index in range(count)]

    def teach(self, good: list[Path]) -> Path:
        """It replaces the last model."""
        weldscope("teach", *good, "--setup", self.setup(), "--out", model := self.folder / "model")
        return model


def summaries(model: Path, inputs: list[Path]) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as out:
        weldscope("analyze", *inputs, "--model", model, "--fps", FPS, "--out", out)
        with Path(out, "summary.csv").open() as file:
            return [json.loads(Path(out, row["folder"], "summary.json").read_text()) for row in csv.DictReader(file)]
