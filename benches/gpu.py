"""Each hardware GPU beside batched PyTorch on CUDA. `cargo xtask gpu` runs it. It needs only NumPy and PyTorch."""

import json
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from agreement import agreement
from common import markdown_row, seconds, weldscope
from peers import batched_torch
from peers.method import Setup

BATCHES = (32, 64, 128, 256, 512)


def peer_rates(path: Path) -> tuple[float, float] | None:
    """Frames a second from pinned host memory and on the device, each at its best batch, if there is CUDA."""
    frames = torch.from_numpy(np.load(path).astype("i2"))
    extract = partial(batched_torch.extract, setup=Setup(), ends=(int(frames.min()), int(frames.max())))
    device = "cuda" if torch.cuda.is_available() else "cpu"
    common = agreement(extract(frames, device=device, batch=64), path, "published")
    print(f"PyTorch on {device} finds {common:.1%} of the same boxes.")
    if device == "cpu":
        return None
    from_host, on_device = (
        max(
            len(frames) / seconds(partial(extract, held, device=device, batch=batch))
            for batch in (*BATCHES, len(frames))
        )
        for held in (frames.pin_memory(), frames.cuda())
    )
    return from_host, on_device


def compare(path: Path) -> None:
    print("\n## GPU\n")
    peer, rows = peer_rates(path), []
    for batch in BATCHES:
        paths = json.loads(weldscope("bench", path, "--setup", "published", "--batch", batch, "--json"))["paths"]
        hardware = [found for found in paths if "gpu" in found and not found["gpu"]["software"]]
        if not hardware:
            print("There is no hardware GPU adapter, so nothing was measured.")
            return
        for found in hardware:
            host, device, upload = (
                rate["median"] for rate in (found["detection"], found["gpu"]["on_device"], found["gpu"]["upload"])
            )
            ratios = f"{host / peer[0]:.1f}, {device / peer[1]:.1f}" if peer else "no CUDA"
            stages = ", ".join(f"{stage['name']} {stage['us_per_frame']:.2f}" for stage in found["stages"])
            rows.append(
                (
                    found["name"],
                    found["gpu"]["batch"],
                    f"{host:,.0f}",
                    f"{host / upload:.0%}",
                    f"{device:,.0f}",
                    ratios,
                    stages,
                )
            )
    header = (
        "Adapter",
        "Batch",
        "Frames/s from the host",
        "Of the upload rate",
        "On the device",
        "Times PyTorch",
        "µs a frame",
    )
    print("\n".join(["", *(markdown_row(*cells) for cells in [header, ["---"] * len(header), *rows])]))
    if peer:
        print(f"\nPyTorch: {peer[0]:,.0f} frames/s from the host, {peer[1]:,.0f} on the device.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        weldscope("simulate", Path(folder, "weld.npy"), "--seed", 4242)
        compare(Path(folder, "weld.npy"))
