"""Saves one recording in every lossless container, with other people's writers: containers.py FRAMES.npy FOLDER."""

import struct
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile
from PIL import Image

FPS = 125


def fff_block(frame, index, subtype, order="<", near=0, swap=True, fps=FPS):
    """A FLIR block whose layout changes from one to the next, as real ones do."""
    height, width = frame.shape
    payload = {
        1: lambda: frame.astype(">u2").tobytes(),
        2: lambda: frame.astype("<u2").tobytes(),
        3: lambda: imagecodecs.png_encode(frame.byteswap() if swap else frame),
        4: lambda: without_spiff(imagecodecs.jpegls_encode(frame, level=near)) + bytes(index % 8),
    }[subtype]()
    image = struct.pack("<3H26x", 2, width, height) + payload
    camera = bytearray(0x470)
    struct.pack_into("<H", camera, 0, 2)
    struct.pack_into("<3f", camera, 0x58, 17000, 1400, 1)
    struct.pack_into("<if", camera, 0x308, -100, 0.05)
    struct.pack_into("<2I", camera, 0x384, *divmod(1_700_000_000_990 + index * 1000 // fps, 1000))
    struct.pack_into("<H", camera, 0x464, 30)
    records = [(0x20, 1, camera), (0, 0, b""), (0x22, 1, b"FFF\0" * (32 if index % 3 == 0 else 0)), (1, subtype, image)]
    records = records[::-1] if index % 2 else records
    directory, offset = b"", 64 + 32 * len(records)
    for kind, sub, data in records:
        directory += struct.pack(f"{order}2H4I12x", kind, sub, 100, 1, offset, len(data))
        offset += len(data)
    header = struct.pack(f"{order}4s16s3I32x", b"FFF", b"", 101, 64, len(records))
    return header + directory + b"".join(data for _, _, data in records)


def without_spiff(stream):
    return b"\xff\xd8" + stream[stream.index(b"\xff\xf7") :]


def radiometric_jpeg(block):
    parts = [block[start : start + 3000] for start in range(0, len(block), 3000)]
    segments = [
        struct.pack(">HH5s3B", 0xFFE1, len(part) + 10, b"FLIR", 1, number, len(parts) - 1) + part
        for number, part in enumerate(parts)
    ]
    picture = imagecodecs.jpeg_encode(np.zeros((8, 8, 3), "u1"))
    return picture[:2] + b"".join(segments) + picture[2:]


def ptw(frames, numbers=None, fps=FPS):
    main = bytearray(b"\xa7" * 3476)
    main[:5] = b"CED\0\0"
    struct.pack_into("<5I", main, 11, 3476, 1016, frames[0].size + 508, frames[0].size, len(frames))
    struct.pack_into("<2H", main, 377, *frames.shape[:0:-1])
    headers = (
        struct.pack("<292xI5xQ707x", n + 1, n * 10**6 // fps if fps else 0) for n in numbers or range(len(frames))
    )
    return main + b"".join(header + frame.tobytes() for header, frame in zip(headers, frames, strict=True))


def text(frame, cell, separator, before="", first="", others="", after="\n"):
    rows = (separator.join(cell(value) for value in row) + after for row in frame)
    return (before + first + others.join(rows)).encode()


def main(source, out):
    frames = np.load(source)
    count, height, width = frames.shape
    out.mkdir()

    for kind in ["<i2", ">u2", "<i4", ">u4", "<i8", "<u8", "<f4", ">f8"]:
        np.save(out / f"{np.dtype(kind).name}{'_big' * (kind[0] == '>')}.npy", frames.astype(kind))
    np.save(out / "fortran.npy", np.asfortranarray(frames))
    np.savez(out / "stored.npz", times=np.arange(count), frames=frames, dark=frames[0])
    np.savez_compressed(out / "deflated.npz", frames, fps=FPS)
    np.savez_compressed(out / "fortran.npz", np.asfortranarray(frames.astype("f4")))
    (out / "film.ptw").write_bytes(ptw(frames))

    for name, options in {
        "plain": {},
        "big": {"bigtiff": True, "byteorder": ">", "rowsperstrip": 7},
        "lzw": {"compression": "lzw", "predictor": True, "byteorder": ">"},
        "deflate": {"compression": "zlib", "bigtiff": True, "rowsperstrip": 9},
        "differenced": {"compression": "zlib", "predictor": True, "byteorder": ">"},
        "packbits": {"compression": "packbits"},
        "tiled": {"tile": (16, 32)},
        "tiled_lzw": {"tile": (32, 48), "compression": "lzw", "predictor": True},
        "tiled_deflate": {"tile": (16, 16), "compression": "zlib", "byteorder": ">"},
        "packed": {"bitspersample": 14, "rowsperstrip": 8},
        "ome": {"ome": True, "metadata": {"axes": "TYX"}},
        "imagej": {"imagej": True, "truncate": True},
        "inverted": {"compression": "lzw", "photometric": "miniswhite"},
    }.items():
        tifffile.imwrite(out / f"{name}.tif", frames, **{"photometric": "minisblack", **options})
    tifffile.imwrite(out / "float.tif", frames.astype("f4"), photometric="minisblack", compression="zlib", predictor=3)
    tifffile.imwrite(out / "int32.tif", frames.astype("i4"), photometric="minisblack")
    pages = [Image.fromarray(frame) for frame in frames]
    pages[0].save(out / "pillow.tif", save_all=True, append_images=pages[1:])

    for name, options in {"plain.seq": (2,), "big.seq": (1, ">"), "png.seq": (3,), "lossless.csq": (4,)}.items():
        (out / name).write_bytes(b"".join(fff_block(frame, index, *options) for index, frame in enumerate(frames)))

    irbis = "[Settings]\r\nImageWidth=1024\r\nRange=20.2;25.3\r\n\r\n[MeasDefs]\r\nL1=24,09;23,6\r\n\r\n[Data]\r\n"
    research = "Filename = a.seq\nUnits = Counts\nFrameNumber = 3\n\n"
    tools = "\ufeffFile:,a.jpg\n\nParameters:,Emissivity:,0.95\n,Distance:,1 m\n\n"
    for name, writer in {
        "png/frame ({}).png": lambda frame, _: imagecodecs.png_encode(frame),
        "tiff/{}.TIF": lambda frame, index: imagecodecs.tiff_encode(frame.copy(), byteorder="<>"[index % 2]),
        "fff/f_{:06}.fff": lambda frame, index: fff_block(frame, index, 3, ">", swap=False),
        "rjpeg/FLIR{}.jpg": lambda frame, index: radiometric_jpeg(fff_block(frame, index, 3)),
        "research/{}.csv": lambda frame, _: text(frame, "{:e}".format, ",", research),
        "tools/{}.csv": lambda frame, _: text(frame, str, ",", tools, "Frame 1,", ","),
        "optris/{}.csv": lambda frame, _: text(frame, "{:.1f}".format, ",", f"{width},{height}\n"),
        "connect/{}.csv": lambda frame, _: text(frame, "{:.1f}".format, ";", after=";\n"),
        "commas/{}.csv": lambda frame, _: text(frame, "{},0".format, ",", after=",\r\n"),
        "irbis/{}.asc": lambda frame, _: text(frame, "{},00".format, "\t", irbis, after="\t\r\n"),
        "spaced/{}.txt": lambda frame, _: text(frame, "{:8.1f}".format, " "),
    }.items():
        (out / name).parent.mkdir()
        (out / name).with_name("Thumbs.db").write_bytes(bytes(range(9)))
        (out / name).with_name("notes.md").write_text("Tuesday's trials\n")
        for index, frame in enumerate(frames):
            (out / name.format(index + 1)).write_bytes(writer(frame, index))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
