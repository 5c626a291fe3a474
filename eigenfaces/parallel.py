"""Work on many images at once, in order, with only a few in memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from threading import Lock
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_WORKERS = min(os.cpu_count() or 1, 4)
_busy = Lock()

around_workers: ContextVar[Callable[[], AbstractContextManager[object]]] = ContextVar(
    "around_workers", default=nullcontext
)
"""What an application wants in force while the workers run.

BLAS's own threads compete with the workers, but their number belongs to the whole process, and
changing it under another thread can crash. So only the owner of the process may limit them, here.
"""

blas_competes = ContextVar("blas_competes", default=False)
"""True in a worker if BLAS has threads of its own: see `maths.products`."""


@cache
def thread_pools() -> Any:
    """The threadpoolctl controller of the BLAS libraries that are loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def batches(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    """Lists of `size` items, and the rest."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def map_batches(
    work: Callable[[list[_Item]], Iterable[_Result]], items: Iterable[_Item], size: int
) -> Iterator[_Result]:
    """Run `work` on batches in threads, and yield the results one by one."""
    queue = batches(items, size)
    first = list(islice(queue, 2))
    # Threads already at work elsewhere have the cores to themselves.
    if len(first) < 2 or not _busy.acquire(blocking=False):
        for batch in chain(first, queue):
            yield from work(batch)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Iterable[_Result]]] = deque()
    try:
        with around_workers.get()():
            threaded = any(blas["num_threads"] > 1 for blas in thread_pools().info())
            pool = ThreadPoolExecutor(_WORKERS, initializer=blas_competes.set, initargs=(threaded,))
            try:
                for batch in chain(first, queue):
                    pending.append(pool.submit(work, batch))
                    if len(pending) > 2 * _WORKERS:
                        yield from pending.popleft().result()
                while pending:
                    yield from pending.popleft().result()
            finally:
                pool.shutdown(cancel_futures=True)
    finally:
        _busy.release()


def map_each(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Like `map`, in threads."""
    return map_batches(lambda batch: [work(item) for item in batch], items, 2)
