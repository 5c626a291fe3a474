"""A stream or a pipe, read by a process of its own.

FFmpeg prints addresses, passwords included, on the standard streams of its process, and can block
in a call that nothing interrupts. A process apart can be silenced and killed, with no change to
the one that uses this library.
"""

import os
import pickle
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

import cv2

from eigenfaces.video.reader import POLL, USUAL_FPS, Reader, Reading, open_capture

STANDARD_INPUT = "pipe:0"


class Decoder:
    """A `Reader` in another process. Only the frames that are taken cross between the two.

    Parameters
    ----------
    location : str
        An address, the path of a pipe, or `STANDARD_INPUT`.

    Attributes
    ----------
    opened : bool
        Whether the source has answered. Until then, `fps` and `length` are not known.
    fps : float
    length : int or None
    """

    def __init__(self, location: str) -> None:
        self.opened, self.fps = False, USUAL_FPS
        self.length: int | None = None
        # A path such as /dev/fd/63 means nothing to another process, so it gets the pipe itself.
        inherited = location == STANDARD_INPUT or location.startswith(("/dev/", "/proc/"))
        pipe = os.dup(0) if location == STANDARD_INPUT else None
        if inherited and pipe is None:
            pipe = os.open(location, os.O_RDONLY)
        paths = [*filter(None, sys.path), str(Path(__file__).parents[2])]
        self._process = Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL if pipe is None else pipe,  # the third descriptor that any system passes
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for its owner to act on
        )
        if pipe is not None:
            os.close(pipe)
        self._request: str | None = STANDARD_INPUT if inherited else location

    def take(self) -> Reading:
        """The next frame, if it comes within `POLL` seconds."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        try:
            pickle.dump(self._request, requests)
            requests.flush()
            reply = pickle.load(replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):  # it died, or was closed
            return Reading(ended=True)
        self._request = None
        if isinstance(reply, Reading):
            return reply
        self.opened, (self.fps, self.length) = True, reply
        return Reading(live=self.length is None)

    def close(self) -> None:
        """End the process."""
        with suppress(OSError), self._process:
            self._process.kill()


def _open(location: str) -> Reader | None:
    patient = cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 0, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 0
    capture = open_capture(location, *patient)  # the owner keeps the time
    if not capture.isOpened():
        return None
    if location == STANDARD_INPUT and stat.S_ISREG(os.fstat(0).st_mode):
        return Reader(capture, live=False)  # a redirected file waits, whatever its header says
    return Reader(capture, live=True if location.startswith("rtsp") else None)


def _serve() -> None:
    """Answer each request with a `Reading`, or once with the rate and length, until they stop."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 0)
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)

    def answer(reply: object) -> None:
        pickle.dump(reply, replies, protocol=5)
        replies.flush()
        pickle.load(requests)

    opening = ThreadPoolExecutor(1).submit(_open, pickle.load(requests))
    while not wait([opening], POLL).done:
        answer(Reading())
    if reader := opening.result():
        answer((reader.fps, reader.length))
        while True:
            answer(reader.take())


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(0)  # without waiting for a thread that is blocked in FFmpeg
