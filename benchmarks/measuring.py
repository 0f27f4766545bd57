"""Time and memory, as every benchmark takes them."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path


def seconds(action: Callable[[], object], rest: float = 0.2) -> float:
    time.sleep(rest)  # the other side's threads spin for a moment after their work
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def median_seconds(action: Callable[[], object], rounds: int, rest: float = 0.2) -> float:
    action()  # warms up
    return statistics.median(seconds(action, rest) for _ in range(rounds))


def peak_megabytes(pid: int) -> str:
    status = Path(f"/proc/{pid}/status")
    return (
        f"{int(status.read_text().split('VmHWM:')[1].split()[0]) * 1024 / 1e6:.0f}"
        if status.exists()
        else "?"
    )
