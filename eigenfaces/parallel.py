"""Work on many images at once, in order, with only a few in memory."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from contextvars import ContextVar
from functools import cache
from itertools import chain, islice
from operator import length_hint
from typing import Any, TypeAlias, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
Work: TypeAlias = Callable[[list[_Item]], Iterable[_Result]]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MOST_THREADS = 4
"""More would only wait for the interpreter's lock."""
_MOST_PROCESSES = 8
"""Each may hold a large photo."""
_MOST_PHOTOS = 8
"""A batch shares one pass over the model's matrices."""
_WORTH_FORKING = 24
"""With fewer photos, starting processes takes longer than they save."""
_busy = threading.Lock()

around_workers: ContextVar[Callable[[], AbstractContextManager[object]]] = ContextVar(
    "around_workers", default=nullcontext
)
"""What an application wants in force while the workers run.

BLAS's own threads compete with the workers, but their number belongs to the whole process, and
changing it under another thread can crash. So only the owner of the process may limit them, here.
"""

may_fork = ContextVar("may_fork", default=False)
"""Whether the owner of the process lets `map_photos` fork it."""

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


def map_batches(work: Work[_Item, _Result], items: Iterable[_Item], size: int) -> Iterator[_Result]:
    """Run `work` on batches in threads, and yield the results one by one."""
    return _map(work, batches(items, size), fork=False)


def map_each(work: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
    """Like `map`, in threads."""
    return map_batches(lambda batch: [work(item) for item in batch], items, 2)


def map_photos(work: Work[_Item, _Result], photos: Iterable[_Item]) -> Iterator[_Result]:
    """`map_batches` for work that finds faces, changes nothing, and has results that pickle.

    Finding faces is many short calls, between which threads wait for the interpreter's lock. So
    the workers are processes where that is allowed, and no other thread is there to be cut off.
    """
    fork = may_fork.get() and length_hint(photos) >= _WORTH_FORKING
    yield from _map(work, _tapered(photos), fork=fork and threading.active_count() == 1)


def _tapered(photos: Iterable[_Item]) -> Iterator[list[_Item]]:
    """Batches that shrink to one photo toward the end, so that the workers finish together.

    If the number of photos is not known, each batch has two.
    """
    remaining = iter(photos)
    while True:
        left = length_hint(remaining)
        size = min(max(left // (3 * CORES), 1), _MOST_PHOTOS) if left else 2
        if not (batch := list(islice(remaining, size))):
            return
        yield batch


def _map(
    work: Work[_Item, _Result], queue: Iterator[list[_Item]], *, fork: bool
) -> Iterator[_Result]:
    first = list(islice(queue, 2))
    # Workers that are already at work elsewhere have the cores to themselves.
    if len(first) < 2 or CORES < 2 or not _busy.acquire(blocking=False):
        for batch in chain(first, queue):
            yield from work(batch)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    workers = min(CORES, _MOST_PROCESSES if fork else _MOST_THREADS)
    pending: deque[Future[Iterable[_Result]]] = deque()
    with ExitStack() as stack:
        stack.callback(_busy.release)
        stack.enter_context(around_workers.get()())
        if fork:
            from eigenfaces.forking import in_processes

            work = stack.enter_context(in_processes(work, workers))
        threaded = any(blas["num_threads"] > 1 for blas in thread_pools().info())
        pool = ThreadPoolExecutor(workers, initializer=blas_competes.set, initargs=(threaded,))
        stack.callback(pool.shutdown, cancel_futures=True)
        for batch in chain(first, queue):
            pending.append(pool.submit(work, batch))
            if len(pending) > 3 * workers:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
