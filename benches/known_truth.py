"""Simulated recordings whose spatters are known, and the scores of detections and links against them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FWHM_PER_SIGMA = 2.355


def add_spot(image: Array, x: float, y: float, peak: float, width: float) -> None:
    """Adds a round Gaussian of a full width at half height."""
    sigma = width / FWHM_PER_SIGMA
    reach = int(4 * sigma) + 2
    rows = np.arange(max(int(y) - reach, 0), min(int(y) + reach + 1, image.shape[0]))
    columns = np.arange(max(int(x) - reach, 0), min(int(x) + reach + 1, image.shape[1]))
    profile = [np.exp(-(((along - centre) / sigma) ** 2) / 2) for along, centre in ((rows, y), (columns, x))]
    image[np.ix_(rows, columns)] += peak * np.outer(*profile)


@dataclass
class Camera:
    """A striped sensor that sees a moving pool and its slanting seam. Heights are in deviations of the noise."""

    noise: float = 8.0
    gain: float = 1.0
    width: int = 320
    height: int = 256

    def record(self, path: Path, spots: list[Array], seed: int) -> None:
        """`spots` has the x, y, height and width of each frame's spatters."""
        random = np.random.default_rng(seed)
        shape = (self.height, self.width)
        sensor = random.normal(0, 2, self.width) + random.normal(0, 1, shape)
        seam, frames = np.zeros(shape), []
        for index, of_frame in enumerate(spots):
            image = sensor + seam + random.normal(0, 1, shape)
            x, y = self.pool(index, len(spots))
            pool = 4000 * random.uniform(0.8, 1.2) / self.noise
            add_spot(image, x, y, pool, 9)
            add_spot(seam, x, y, pool / 4 / len(spots), 5)
            for spot in of_frame:
                add_spot(image, *spot)
            frames.append((self.gain * (600 + self.noise * image)).round().clip(0, 65535).astype("u2"))
        np.save(path, frames)

    def pool(self, frame: int, frames: int) -> tuple[float, float]:
        return self.width * (0.3 + 0.3 * frame / frames), self.height * (0.6 - 0.2 * frame / frames)

    def scatter(self, frames: int, height: float, widths: tuple[float, float], seed: int) -> list[Array]:
        """Ten spots a frame at sub-pixel places, clear of the edges, the pool and each other."""
        random, spots = np.random.default_rng(seed), []
        for frame in range(frames):
            placed = [self.pool(frame, frames)]
            while len(placed) <= 10:
                at = random.uniform(20, (self.width - 20, self.height - 20))
                apart = np.hypot(*(np.array(placed) - at).T)
                if apart[0] > 45 and apart.min() > 2.5 * widths[1]:
                    placed.append(tuple(at))
            spots.append(np.column_stack([placed[1:], np.full(10, height), random.uniform(*widths, 10)]))
        return spots


def read_spatters(path: Path) -> Array:
    """The frame, x, y and particle of each row."""
    lines = path.read_text().splitlines()[1:]
    return np.array([line.split(",")[:4] for line in lines], float).reshape(-1, 4)


def match(found: Array, spots: list[Array]) -> NDArray[np.int_]:
    """For each detection, its spot's row in its frame, or -1. A spot is found once, within half its width or 2 px."""
    matched = np.full(len(found), -1)
    for frame, of_frame in enumerate(spots):
        rows = np.flatnonzero(found[:, 0] == frame)
        apart = np.hypot(*(found[rows, None, 1:3] - of_frame[None, :, :2]).transpose(2, 0, 1))
        taken = set()
        for row, spot in sorted(np.argwhere(apart <= np.maximum(2, of_frame[:, 3] / 2)), key=lambda p: apart[*p]):
            if matched[rows[row]] < 0 and spot not in taken:
                matched[rows[row]] = spot
                taken.add(spot)
    return matched


def detection_scores(found: Array, spots: list[Array]) -> tuple[float, float]:
    """Precision and recall."""
    hits = int((match(found, spots) >= 0).sum())
    return hits / max(len(found), 1), hits / sum(map(len, spots))


def flights(camera: Camera, frames: int, births: float, seed: int) -> list[Array]:
    """Drops thrown from the pool, under gravity and drag, and unseen in 3% of frames. A fifth column numbers them."""
    random, drops, born, spots = np.random.default_rng(seed), np.empty((0, 6)), 0, []
    for frame in range(frames):
        count = random.poisson(births)
        heading, speed = random.uniform(0, 2 * np.pi, count), random.uniform(1, 12, count)
        start = np.tile(camera.pool(frame, frames), (count, 1))
        velocity = speed * [np.cos(heading), np.sin(heading)]
        drops = np.vstack(
            [drops, np.column_stack([start, *velocity, random.uniform(60, 150, count), born + np.arange(count)])]
        )
        born += count
        drops[:, :2] += drops[:, 2:4]
        drops[:, 2:5] = drops[:, 2:5] * [0.995, 0.995, 0.98] + [0, 0.05, 0]
        inside = (drops[:, :2] > 0).all(1) & (drops[:, :2] < (camera.width, camera.height)).all(1)
        drops = drops[inside & (drops[:, 4] > 25)]
        seen = drops[random.random(len(drops)) > 0.03]
        spots.append(np.column_stack([seen[:, :2], seen[:, 4], np.full(len(seen), 2.0), seen[:, 5]]))
    return spots


def identities(found: Array, spots: list[Array]) -> NDArray[np.int_]:
    """The drop behind each detection. One that matches none gets a negative number of its own."""
    matched = match(found, spots)
    return np.array([spots[int(found[i, 0])][m, 4] if m >= 0 else -1 - i for i, m in enumerate(matched)], int)


def link_scores(frames: Array, particles: NDArray, drops: NDArray[np.int_]) -> tuple[float, float]:
    """Precision and recall of links, each of which joins a detection to the next with the same number."""

    def links(numbers: NDArray) -> set[tuple[int, int]]:
        order = np.lexsort((frames, numbers))
        same = numbers[order[1:]] == numbers[order[:-1]]
        return set(zip(order[:-1][same], order[1:][same], strict=True))

    made, true = links(particles), links(drops)
    return len(made & true) / len(made), len(made & true) / len(true)
