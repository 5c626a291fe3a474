"""What only the owner of a process may set: its streams, signals, threads, memory and warnings."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from contextlib import AbstractContextManager
from typing import NoReturn

from eigenfaces import parallel
from eigenfaces.cli.output import say

_LARGE_MATRICES = {"train", "evaluate", "group"}
"""The commands that gain from BLAS's threads."""
_LARGE_BLOCK = 30 * 2**20
"""Just under the most that glibc heeds."""


def take_over() -> None:
    """Set the process up for the command line. Call it once, before any library is loaded."""
    _open_streams()
    # The imports make many objects and no garbage: seldom search them, and never at the exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # glibc hands freed memory back once it is over twice the largest block that it has seen freed.
    # Showing it a large one keeps every photo's arrays from being mapped anew.
    bytes(_LARGE_BLOCK)
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
            signal.signal(number, _unwind)
    # Images are shared out among the cores already. For one image, BLAS's threads gain little,
    # and on a busy machine they wait for each other a hundred times as long as they work.
    if _LARGE_MATRICES.isdisjoint(sys.argv[1:2]):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "OFF")  # it would add to the one message of an error
    parallel.around_workers.set(_one_blas_thread)
    # OpenCV's threads do not survive a fork, and nor do the system's libraries on macOS.
    parallel.may_fork.set(sys.platform == "linux" and os.environ["OPENCV_FOR_THREADS_NUM"] == "1")
    warnings.filterwarnings("ignore", module="PIL")  # remarks on odd files that read well
    warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")  # scripts the font lacks
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}.")


def _open_streams() -> None:
    """Put the null device in place of a closed stream, and write UTF-8 to files and pipes.

    They are opened in order, so each gets its own descriptor, which a gallery could otherwise take.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")


def _unwind(number: int, _: object) -> NoReturn:
    """End by an exception, as Ctrl-C does, so that drafts and temporary files are removed."""
    sys.exit(128 + number)


def _one_blas_thread() -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = parallel.thread_pools().limit(limits=1)
    return limit
