"""`watch` through a pipe, on simulated welds: its rate, latency and memory. Linux only. python benches/watch.py"""

import json
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from common import command, markdown_row, weldscope
from numpy.typing import NDArray

LIVE_FPS = 150


def start(options: list[object]) -> subprocess.Popen[bytes]:
    watch = command("watch", "--size", "320x256", *options)
    return subprocess.Popen(watch, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def memory_mb(process: subprocess.Popen[bytes]) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 1e6


def flat_out(frames: NDArray[np.uint16], options: list[object], repeats: int) -> tuple[float, list[float]]:
    """Frames a second, and the resident memory after each repeat."""
    with start(options) as process:
        assert process.stdin and process.stdout
        reader = threading.Thread(target=process.stdout.read)
        reader.start()
        started, memory = time.perf_counter(), []
        for _ in range(repeats):
            for frame in frames:
                process.stdin.write(frame.data)
            memory.append(memory_mb(process))
        process.stdin.close()
        reader.join()
        return repeats * len(frames) / (time.perf_counter() - started), memory


def latencies_ms(frames: NDArray[np.uint16], options: list[object], repeats: int) -> NDArray[np.float64]:
    """From just before a window's last frame is written, until its line has been read."""
    written, delays = [], []
    with start(options) as process:
        assert process.stdin

        def read() -> None:
            assert process.stdout
            for line in open(process.stdout.fileno(), "rb", closefd=False):
                now, event = time.perf_counter(), json.loads(line)
                if event["type"] == "window":
                    delays.append(1e3 * (now - written[event["end_frame"]]))

        reader = threading.Thread(target=read)
        reader.start()
        started = time.perf_counter() + 0.2
        for index in range(repeats * len(frames)):
            time.sleep(max(0, started + index / LIVE_FPS - time.perf_counter()))
            written.append(time.perf_counter())
            process.stdin.write(frames[index % len(frames)].data)
        process.stdin.close()
        reader.join()
    return np.array(delays)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        welds = [Path(folder, f"{seed}.npy") for seed in (71, 72, 73, 74)]
        for path in welds:
            weldscope("simulate", path, "--seed", path.stem)
        weldscope("calibrate", *welds[1:], "--out", Path(folder, "setup.toml"))
        weldscope("teach", *welds[1:], "--setup", Path(folder, "setup.toml"), "--out", Path(folder, "taught"))
        frames = np.load(welds[0])
        builtin: list[object] = ["--model", "builtin", "--range", frames.min(), frames.max()]
        print(
            markdown_row("Model", "Frames/s", "Windows", "Median, 99%, most (ms)", "MB at 15,000 and 1,000,000 frames")
        )
        for name, options in (("built-in", builtin), ("taught, calibrated", ["--model", Path(folder, "taught")])):
            rate, memory = flat_out(frames, options, 667)
            delays = latencies_ms(frames, options, 5)
            spread = ", ".join(f"{value:.2f}" for value in np.percentile(delays, [50, 99, 100]))
            print(
                markdown_row(name, f"{rate:,.0f}", len(delays), spread, f"{memory[9]:.1f}, {memory[-1]:.1f}"),
                flush=True,
            )


if __name__ == "__main__":
    main()
