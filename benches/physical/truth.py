"""What a recording really shows, in the picture's pixels. Each table is a record array, which pandas takes as it is."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# A row for each frame. `weld` is -1 while the laser is off. The pool is the melting isotherm, and x and y its centroid.
# It outlasts the laser by some frames. Without one, its sizes are 0 and its places NaN.
POOL = np.dtype(
    [("lit", bool), ("weld", int)]
    + [(name, float) for name in ("x", "y", "length", "width", "area", "keyhole_x", "keyhole_y")]
)
# A row for each drop in each frame, from its ejection until it has left the picture. `contrast` is its peak over what
# is behind it, in deviations of the noise. `clear` says that its centre is in the picture and not in the plume's
# bright core, and that its disc does not touch the pool.
SIGHTING = np.dtype(
    [("drop", int), ("frame", int)]
    + [(name, float) for name in ("x", "y", "diameter", "speed", "contrast")]
    + [("clear", bool)]
)
# A row for each drop that can be seen. The mean speed, and the direction from first to last, are of its visible frames.
DROP = np.dtype([("drop", int), ("frames", int), ("diameter", float), ("speed", float), ("direction_deg", float)])

VISIBLE_CONTRAST = 5
VISIBLE_FRAMES = 3


@dataclass(frozen=True)
class Truth:
    pool: NDArray[np.void]
    sightings: NDArray[np.void]

    @property
    def ejected(self) -> int:
        """All drops that were in flight during the recording, seen or not."""
        return len(np.unique(self.sightings["drop"]))

    def visible_sightings(self) -> NDArray[np.void]:
        visible: NDArray[np.bool_] = self.sightings["clear"] & (self.sightings["contrast"] >= VISIBLE_CONTRAST)
        return self.sightings[visible]

    def visible_drops(self) -> NDArray[np.void]:
        visible, rows = self.visible_sightings(), []
        for drop in np.unique(visible["drop"]):
            path = visible[visible["drop"] == drop]
            if len(path) >= VISIBLE_FRAMES:
                first, last = path[0], path[-1]
                direction = np.degrees(np.arctan2(first["y"] - last["y"], last["x"] - first["x"])) % 360
                rows.append((drop, len(path), first["diameter"], path["speed"].mean(), direction))
        return np.array(rows, DROP)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, pool=self.pool, sightings=self.sightings)

    @staticmethod
    def load(path: Path) -> "Truth":
        with np.load(path) as tables:
            return Truth(tables["pool"], tables["sightings"])

    @staticmethod
    def path_beside(recording: Path) -> Path:
        return recording.with_suffix(".truth.npz")
