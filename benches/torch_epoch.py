"""Times one epoch of the paper's CNN-transformer in PyTorch on one thread: python benches/torch_epoch.py REFERENCE."""

import importlib
import sys
import time

import torch

WINDOWS, BATCH = 600, 64

sys.path.insert(0, sys.argv[1])
torch.set_num_threads(1)
net = importlib.import_module("published_net").PublishedNet()
optimiser = torch.optim.AdamW(net.parameters(), 1e-4)
for _ in range(2):
    start = time.perf_counter()
    for windows in torch.randn(WINDOWS, 64, 4).split(BATCH):
        optimiser.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(net(windows), torch.ones(len(windows), 4)).backward()
        optimiser.step()
    print(f"{time.perf_counter() - start:.2f} s an epoch")
