"""Running one side of one row of the benchmark."""

import json
import subprocess
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from bench.worker import peak_megabytes


class Measure(NamedTuple):
    seconds: float
    peak: float | None
    quality: str

    def __str__(self) -> str:
        peak = f"{self.peak:.0f} MB" if self.peak else ""
        time = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{1e3 * self.seconds:.3g} ms"
        return ", ".join(filter(None, (time, peak, self.quality)))


def measure(command: list[str], work: Path) -> Measure:
    """A worker's own account of its job, or else the time of the whole process."""
    command = [part.replace("{unique}", str(time.time_ns())) for part in command]
    peaks = [0.0]
    started = time.perf_counter()
    with subprocess.Popen(
        command, cwd=work, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        is_worker = command[2] in ("bench.ours", "bench.peers")
        if not is_worker:
            Thread(target=_watch, args=(process, peaks), daemon=True).start()
        output, errors = process.communicate()
    seconds = time.perf_counter() - started
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{errors}")
    return (
        Measure(**json.loads(output)) if is_worker else Measure(seconds, max(peaks), _named(output))
    )


def _watch(process: subprocess.Popen[str], peaks: list[float]) -> None:
    with suppress(OSError):
        while process.returncode is None:
            peaks.append(peak_megabytes(str(process.pid)) or 0)
            time.sleep(0.02)


def _named(output: str) -> str:
    """The share of photos that got their folder's name, or of frames that got the signer's.

    Where nobody is enrolled, it is the number of faces found.
    """
    records = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    right: dict[str, bool] = defaultdict(bool)
    for record in records:
        item = str(record.get("file", record.get("frame")))
        right[item] |= record["name"] == (Path(item).parent.name or "signer")
    if len(right) < 2:
        return ""
    if any(right.values()):
        return f"{sum(right.values()) / len(right):.1%} named"
    return f"{sum(record.get('status') != 'not_a_face' for record in records)} faces"
