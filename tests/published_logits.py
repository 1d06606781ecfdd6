"""Prints the logits that the paper's CNN-transformer gives in PyTorch for the weights and windows of our parity test.

python published_logits.py FOLDER_OF_published_net.py
"""

import importlib
import re
import sys

import numpy as np
import torch

RENAMES = {
    r"stem\.(0|4|8)\.": lambda match: f"stem.{int(match[1]) // 4}.conv.",
    r"stem\.(1|5|9)\.(?!conv)": lambda match: f"stem.{int(match[1]) // 4}.norm.",
    r"encoder\.layers": "encoder",
    r"self_attn\.in_proj_": "qkv.",
    r"self_attn\.out_proj": "mix",
    "linear1": "widen",
    "linear2": "narrow",
    "norm1": "attended",
    "norm2": "fed",
    r"score\.2": "score.1",
    r"head\.3": "head.1",
}


def noise(name, count):
    index = np.arange(count, dtype=np.int64) + sum(name.encode())
    return (index * index * 7919 + index * 104729) % 2003 / 1001 - 1


sys.path.insert(0, sys.argv[1])
net = importlib.import_module("published_net").PublishedNet().eval()
for name, tensor in net.state_dict().items():
    if not name.endswith(("weight", "bias", "running_mean", "running_var")):
        continue
    for pattern, replacement in RENAMES.items():
        name = re.sub(pattern, replacement, name)
    values = torch.tensor(noise(name, tensor.numel()))
    if tensor.dim() == 1:
        tensor.copy_(0.2 * values + name.endswith(("weight", "var")))
    else:
        # weldscope keeps a convolution's taps outside its input channels.
        shaped = values.reshape(tensor.movedim(1, -1).shape).movedim(-1, 1)
        tensor.copy_(shaped * 2 / tensor[0].numel() ** 0.5)

windows = torch.tensor(noise("windows", 2 * 64 * 4), dtype=torch.float32).reshape(2, 64, 4)
with torch.inference_mode():
    print(np.round(net(windows * torch.tensor([1.0, 30.0])[:, None, None]).double().numpy(), 6).tolist())
