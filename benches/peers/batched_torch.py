"""Detection with its labelling in PyTorch, a batch at a time, on any device."""

import torch
from torch import Tensor

from .method import Boxes, Setup


def components(at: Tensor, height: int, width: int) -> Tensor:
    """The frame, x, y, width and height of each 8-connected component, given the sorted indexes of a mask's pixels."""
    if not len(at):
        return at.new_zeros(0, 5)
    x, y, own = at % width, at // width % height, torch.arange(len(at), device=at.device)
    dx, dy = torch.tensor([[-1, -1, 0, 1, 1, 1, 0, -1], [0, -1, -1, -1, 0, 1, 1, 1]], device=at.device)[:, :, None]
    wanted = at + dy * width + dx
    nearest = torch.searchsorted(at, wanted).clamp_(max=len(at) - 1)
    touches = (at[nearest] == wanted) & (x + dx >= 0) & (x + dx < width) & (y + dy >= 0) & (y + dy < height)
    neighbours, labels = torch.where(touches, nearest, own), own
    while True:
        before = labels
        # Several rounds between looks at the host, each of which waits for the device.
        for _ in range(3):
            labels = labels.scatter_reduce(0, labels, labels[neighbours].amin(0), "amin")
            labels = labels[labels[labels]]
        if torch.equal(labels, before):
            break
    left, right, bottom = (v.scatter_reduce(0, labels, v, how) for v, how in ((x, "amin"), (x, "amax"), (y, "amax")))
    return torch.stack([at // (height * width), left, y, right - left + 1, bottom - y + 1], 1)[labels == own]


def detect(raw: Tensor, setup: Setup, lo: int, hi: int) -> Tensor:
    """One dense filter, and the other three only where that one passes. Levels are left out, which spares it work."""
    (count, height, width), weights = raw.shape, torch.from_numpy(setup.weights()).to(raw.device)
    reach, margin = len(weights) - 1, (len(weights) - 1) // 2
    zones = components(
        (raw >= lo - (-(setup.zone_threshold + 1) * (hi - lo) // 255)).view(-1).nonzero()[:, 0], height, width
    )
    grey = raw.new_zeros((count, height + 2 * reach, width + 2 * reach), dtype=torch.float32)
    torch.div(raw.float().sub_(lo).mul_(255), hi - lo, rounding_mode="trunc", out=grey[:, reach:-reach, reach:-reach])

    inner = grey[:, None, reach + margin : -margin]
    down = torch.nn.functional.conv2d(inner, weights.view(1, 1, -1, 1))[:, 0, :, reach + margin : -reach - margin]
    frame, y, x = (down > setup.spatter_threshold).nonzero().T
    y, x, taps, stride = y + margin, x + margin, torch.arange(reach + 1, device=raw.device), grey.shape[2]
    at = (frame * grey.shape[1] + y + reach) * stride + x + reach
    others = grey.take(at[:, None, None] + torch.stack([taps, -taps, -stride * taps]))
    passes = (others * weights).sum(2).amin(1) > setup.spatter_threshold
    boxes = components(((frame * height + y) * width + x)[passes], height, width)

    # Each frame's largest zone, and of equals the first.
    area, order = zones[:, 3] * zones[:, 4], torch.arange(len(zones), device=raw.device)
    best = order.new_full((count,), -1).scatter_reduce(
        0, zones[:, 0], area * len(zones) + len(zones) - 1 - order, "amax"
    )
    has_zone = best >= max(setup.zone_min_area * len(zones), 1)
    centres = torch.cat([zones[:, 1:3] + zones[:, 3:] // 2, zones.new_zeros(1, 2)])
    centres = centres[torch.where(has_zone, len(zones) - 1 - best % max(len(zones), 1), len(zones))]
    apart = (boxes[:, 1:3] + boxes[:, 3:] // 2 - centres[boxes[:, 0]]).square().sum(1)
    is_clear = ~has_zone[boxes[:, 0]] | (apart > setup.exclusion_radius**2)
    return boxes[is_clear & (boxes[:, 3:].amax(1) <= setup.spatter_max_side)]


def extract(frames: Tensor, setup: Setup, ends: tuple[int, int], device: str, batch: int) -> Boxes:
    """On CUDA, the next batch goes up from pinned memory on a stream of its own while this one is worked on."""
    torch.backends.cudnn.allow_tf32 = False
    copies = torch.cuda.Stream() if device == "cuda" else None

    def upload(start: int) -> Tensor:
        if not copies:
            return frames[start : start + batch]
        with torch.cuda.stream(copies):
            return frames[start : start + batch].to(device, non_blocking=True)

    found, coming = [], upload(0)
    for start in range(0, len(frames), batch):
        if copies:
            torch.cuda.current_stream().wait_stream(copies)
            coming.record_stream(torch.cuda.current_stream())
        raw, coming = coming, upload(start + batch)
        boxes = detect(raw, setup, *ends)
        boxes[:, 0] += start
        found.append(boxes)
    return torch.cat(found).cpu().numpy()
