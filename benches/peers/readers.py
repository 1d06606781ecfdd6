"""Each format's writer, and its usual Python reader."""

import sys
from collections.abc import Callable
from pathlib import Path

import imagecodecs
import numpy as np
import pandas as pd
import tifffile
from flirpy.io.fff import Fff
from flirpy.io.seq import Seq
from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
import containers

Frames = np.ndarray
Reader = Callable[[Path], object]
SLOW_FRAMES = 300


def each_file(read: Reader) -> Reader:
    return lambda folder: [read(path) for path in sorted(folder.iterdir())]


def as_folder(ending: str, write: Callable[[Path, Frames], object]) -> Callable[[Path, Frames], None]:
    def write_all(folder: Path, frames: Frames) -> None:
        folder.mkdir()
        for index, frame in enumerate(frames[:SLOW_FRAMES]):
            write(folder / f"{index}.{ending}", frame)

    return write_all


def as_blocks(subtype: int, near: int = 0) -> Callable[[Path, Frames], object]:
    def write(path: Path, frames: Frames) -> None:
        blocks = (containers.fff_block(frame, 1, subtype, near=near) for frame in frames[: 2 * SLOW_FRAMES])
        path.write_bytes(b"".join(blocks))

    return write


def read_seq(path: Path) -> object:
    return [frame.get_image() for frame in Seq(str(path))]


def read_csq(path: Path) -> object:
    """flirpy's split, with CharLS in place of its much slower call of exiftool and ffmpeg."""
    blocks: list[Fff] = list(Seq(str(path)))
    return [imagecodecs.jpegls_decode(block.data[block.data.index(b"\xff\xd8\xff\xf7") :]) for block in blocks]


def read_ptw(path: Path) -> object:
    with path.open("rb") as file:
        main = file.read(3476)
        pixels = int.from_bytes(main[23:27], "little")
        return np.fromfile(file, [("header", "V1016"), ("pixels", "<u2", pixels)])["pixels"]


def as_tiff(**options: object) -> Callable[[Path, Frames], object]:
    return lambda path, frames: tifffile.imwrite(path, frames[: 2 * SLOW_FRAMES if options else None], **options)


def read_tiff(path: Path) -> object:
    return tifffile.imread(path, maxworkers=1)


read_images = each_file(lambda path: np.asarray(Image.open(path)))
CASES: dict[str, tuple[Callable[[Path, Frames], object], str, Reader]] = {
    "uint16.npy": (np.save, "NumPy", np.load),
    "float32.npy": (lambda path, frames: np.save(path, frames.astype("f4")), "NumPy", np.load),
    "fortran.npy": (
        lambda path, frames: np.save(path, np.asfortranarray(frames)),
        "NumPy, to frames",
        lambda path: np.ascontiguousarray(np.load(path)),
    ),
    "stored.npz": (np.savez, "NumPy", lambda path: np.load(path)["arr_0"]),
    "deflated.npz": (
        lambda path, frames: np.savez_compressed(path, frames[: 2 * SLOW_FRAMES]),
        "NumPy",
        lambda path: np.load(path)["arr_0"],
    ),
    "film.ptw": (lambda path, frames: path.write_bytes(containers.ptw(frames)), "NumPy", read_ptw),
    "plain.seq": (as_blocks(2), "flirpy", read_seq),
    "near5.csq": (as_blocks(4, near=5), "flirpy and CharLS", read_csq),
    "plain.tif": (as_tiff(), "tifffile", read_tiff),
    "lzw.tif": (as_tiff(compression="lzw"), "tifffile", read_tiff),
    "deflate.tif": (as_tiff(compression="zlib"), "tifffile", read_tiff),
    "png": (as_folder("png", lambda path, frame: Image.fromarray(frame).save(path)), "Pillow", read_images),
    "jpeg": (
        as_folder("jpg", lambda path, frame: Image.fromarray((frame // 16).clip(0, 255).astype("u1")).save(path)),
        "Pillow",
        read_images,
    ),
    "text": (
        as_folder("csv", lambda path, frame: np.savetxt(path, frame / 10, "%.1f", ",")),
        "pandas",
        each_file(lambda path: pd.read_csv(path, header=None).to_numpy()),
    ),
}
