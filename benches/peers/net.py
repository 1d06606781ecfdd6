"""The paper's CNN-transformer, with untrained weights, for timing. python -m peers.net times an epoch of training."""

import io
import time
import warnings
from collections.abc import Callable
from itertools import pairwise

import onnxruntime
import torch
from torch import Tensor, nn

WINDOW, STEPS, WIDTH = 64, 100, 256


class Net(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential()
        for (inputs, outputs), taps in zip(pairwise([4, 64, 128, WIDTH]), (7, 5, 3), strict=True):
            self.stem.extend(
                [
                    nn.Conv1d(inputs, outputs, taps, padding=taps // 2),
                    nn.BatchNorm1d(outputs),
                    nn.ReLU(),
                    nn.Dropout(0.1),
                ]
            )
        # ONNX has no adaptive pool that lengthens, so it is a matrix.
        self.register_buffer("stretch", nn.functional.adaptive_avg_pool1d(torch.eye(WINDOW), STEPS))
        self.register_buffer("positions", torch.randn(STEPS, WIDTH))
        self.project = nn.Linear(WIDTH, WIDTH)
        self.encoder = nn.Sequential(*(nn.TransformerEncoderLayer(WIDTH, 8, 512, batch_first=True) for _ in range(3)))
        self.score = nn.Sequential(nn.Linear(WIDTH, 128), nn.Tanh(), nn.Linear(128, 1), nn.Softmax(1))
        self.head = nn.Sequential(nn.Linear(WIDTH, 128), nn.ReLU(), nn.Dropout(0.1), nn.Linear(128, 4))

    def forward(self, windows: Tensor) -> Tensor:
        steps = self.encoder(
            self.project((self.stem(windows.transpose(1, 2)) @ self.stretch).transpose(1, 2)) + self.positions
        )
        return self.head((self.score(steps) * steps).sum(1))


def in_onnx_runtime(windows: int) -> Callable[[], object]:
    """What runs that many windows at once, on one thread."""
    batch, file, options = torch.randn(windows, WINDOW, 4), io.BytesIO(), onnxruntime.SessionOptions()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(Net().eval(), (batch,), file, input_names=["windows"], dynamo=False)
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file.getvalue(), options)
    return lambda: session.run(None, {"windows": batch.numpy()})


def main() -> None:
    torch.set_num_threads(1)
    net = Net()
    optimiser = torch.optim.AdamW(net.parameters(), 1e-4)
    for _ in range(2):
        start = time.perf_counter()
        for windows in torch.randn(600, WINDOW, 4).split(64):
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(net(windows), torch.ones(len(windows), 4)).backward()
            optimiser.step()
        print(f"{time.perf_counter() - start:.2f} s an epoch of 600 windows")


if __name__ == "__main__":
    main()
