"""What both sides share: timing one job, and the data that the driver prepared."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

Job: TypeAlias = tuple[Callable[[], Any], Callable[[Any], str]]
"""The work to time, and how to describe the quality of what it returns."""

PEOPLE = np.repeat(np.arange(40), 10)


def load(name: str) -> Any:
    """An array from the working folder."""
    return np.load(f"{name}.npy")


def eigenvalue_error(variances: Any, name: str) -> str:
    """The worst relative error against a solution in double precision."""
    return f"error {np.abs(variances / load(f'{name}-exact') - 1).max():.0e}"


def unit_rows(count: int, seed: int) -> Any:
    """Random weights, as long as those of the shipped model."""
    rows = np.random.default_rng(seed).standard_normal((count, 300), np.float32)
    rows /= np.sqrt(np.vecdot(rows, rows))[:, None]
    return rows


def share_right(answers: Any, truths: Any) -> str:
    """Rank-1 accuracy in words."""
    return f"{np.mean(np.array(answers).astype(str) == np.array(truths).astype(str)):.1%} right"


def peak_megabytes(process: str = "self") -> float | None:
    """A process's peak memory, where the system tells it."""
    status = Path("/proc", process, "status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((int(line.split()[1]) / 1e3 for line in lines if line.startswith("VmHWM")), None)


def serve(jobs: Mapping[str, Callable[..., Job]]) -> None:
    """Run the named job once to warm up, then for about a second; print its median time."""
    work, describe = jobs[sys.argv[1]](*sys.argv[2:])
    times: list[float] = []
    while sum(times) < 1 or len(times) < 2:
        result = None
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    seconds, peak = statistics.median(times[1:]), peak_megabytes()
    print(json.dumps({"seconds": seconds, "peak": peak, "quality": describe(result)}))
