"""Workers that are forked, so that they start with the models and the gallery already loaded.

They are reached through plain pipes. The standard pools need semaphores, which cannot be made in
some containers or when the disk is full.
"""

import multiprocessing
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from eigenfaces.errors import EigenfacesError


@contextmanager
def in_processes(work: Callable[[Any], Any], count: int) -> Iterator[Callable[[Any], Any]]:
    """Yield `work` as done by `count` other processes, for as many threads to call.

    `work` is inherited, so it may be any closure. Its argument and result are pickled.
    """
    idle: SimpleQueue[Connection] = SimpleQueue()

    def call(argument: Any) -> Any:
        pipe = idle.get()
        try:
            pipe.send(argument)
            result = pipe.recv()
        except (EOFError, OSError):
            raise EigenfacesError(
                "a worker was killed, most likely for lack of memory: "
                "free some, or raise --min-face"
            ) from None
        finally:
            idle.put(pipe)
        if isinstance(result, Exception):
            raise result
        return result

    with ExitStack() as stack:
        for _ in range(count):
            ours, theirs = map(stack.enter_context, multiprocessing.Pipe())
            worker = multiprocessing.get_context("fork").Process(
                target=_serve, args=(work, theirs, ours), daemon=True
            )
            worker.start()
            stack.callback(worker.join)
            stack.callback(worker.kill)
            theirs.close()
            idle.put(ours)
        yield call


def _serve(work: Callable[[Any], Any], pipe: Connection, parents_end: Connection) -> None:
    """Answer calls until the parent's end is closed, as it is even if the parent is killed."""
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    with suppress(EOFError, OSError):
        while True:
            argument = pipe.recv()
            try:
                result = work(argument)
            except Exception as error:
                result = error
            pipe.send(result)
