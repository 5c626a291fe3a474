"""Workers that are forked, so that they start with the models and the gallery already loaded."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Thread
from typing import Any

from eigenfaces.errors import EigenfacesError

_work: ContextVar[Callable[[Any], Any]] = ContextVar("work")
"""A worker's job. It is inherited and not pickled, so it may be any closure."""


@contextmanager
def processes(work: Callable[[Any], Any], count: int) -> Iterator[Callable[[Any], Any]]:
    """Yield a function that hands a batch to one of `count` workers, and returns its future."""
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start, (work,))
    try:
        yield lambda batch: pool.submit(_run, batch)
    except BrokenExecutor:
        raise EigenfacesError(
            "a worker was killed, most likely for lack of memory: free some, or raise --min-face"
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Any]) -> None:
    _work.set(work)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run(batch: Any) -> list[Any]:
    return list(_work.get()(batch))
