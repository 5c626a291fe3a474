"""Frames from a camera or a file, read by a thread so that decoding overlaps recognition."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import Any, Self

import cv2
import numpy as np

from eigenfaces.arrays import Pixels
from eigenfaces.errors import VideoError
from eigenfaces.files import PathLike

_USUAL_FPS = 30.0
_POLL = 0.05


class Video:
    """Iterate over it for frames: a file's every frame, or a camera's newest.

    Parameters
    ----------
    capture : cv2.VideoCapture, or anything with its `read`, `get` and `release`
    name : str
        What to call it in messages.
    live : bool
    patience : float
        The seconds for which a camera may give nothing.
    """

    def __init__(self, capture: Any, name: str, *, live: bool, patience: float = 5) -> None:
        self.name, self.live = name, live
        fps = capture.get(cv2.CAP_PROP_FPS)
        self.fps: float = fps if 0 < fps <= 240 else _USUAL_FPS
        self.length: int | None = (
            None if live else int(max(capture.get(cv2.CAP_PROP_FRAME_COUNT), 0))
        )
        self._capture, self._patience = capture, patience
        self._frames: Queue[Pixels] = Queue(1 if live else 4)
        self._closed, self._problem = Event(), ""
        self._reader = Thread(target=self._read_camera if live else self._read_file, daemon=True)
        self._reader.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the camera or the file."""
        self._closed.set()
        self._reader.join(2)
        if not self._reader.is_alive():  # else it is stuck in the driver, which is not ours to free
            self._capture.release()

    def __iter__(self) -> Iterator[Pixels]:
        seen, waited = 0, 0.0
        while self._reader.is_alive() or not self._frames.empty():
            try:
                frame = self._frames.get(timeout=_POLL)
            except Empty:
                waited += _POLL
                if self.live and waited > self._patience:
                    raise VideoError(
                        f"{self.name} stopped giving frames: plug it in again"
                        if seen
                        else f"{self.name} opens but gives no frames: close other programs that "
                        "use it, check its permission, or try another --source"
                    ) from None
            else:
                seen, waited = seen + 1, 0
                yield frame
        if self._problem:
            raise VideoError(self._problem)

    def _read_camera(self) -> None:
        while not self._closed.is_set():
            if (frame := self._next()) is None:
                time.sleep(_POLL)
                continue
            with suppress(Empty):
                self._frames.get_nowait()
            self._frames.put(frame)

    def _read_file(self) -> None:
        count, reached = 0, 0.0
        while (frame := self._next()) is not None:
            count += 1
            reached = max(count, self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 * self.fps + 1)
            while not self._closed.is_set():
                with suppress(Full):
                    self._frames.put(frame, timeout=_POLL)
                    break
            else:
                return
        # A cut file ends like a whole one, but for its header, whose length is an estimate.
        if not count or reached < 0.95 * (self.length or 0) - 2:
            self._problem = (
                f"{self.name} is cut short or damaged: it ends after {count} of "
                f"{self.length} frames; copy it again"
            )

    def _next(self) -> Pixels | None:
        with suppress(cv2.error):
            ok, frame = self._capture.read()
            if ok:
                return np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
        return None


def open_video(source: int | PathLike = 0) -> Video:
    """Open a camera by its index, or a video file by its path."""
    if isinstance(source, int):
        capture = cv2.VideoCapture(source)
        if not capture.isOpened():
            raise VideoError(
                f"camera {source} cannot be opened: check that it is plugged in and that this "
                "program may use it, or give another index or a video file with --source"
            )
        return Video(capture, f"camera {source}", live=True)
    if not Path(source).is_file():
        raise VideoError(f"there is no video file {source}: check the path")
    threads = [cv2.CAP_PROP_N_THREADS, min(max((os.cpu_count() or 1) - 1, 1), 4)]
    capture = cv2.VideoCapture(str(Path(source).absolute()), cv2.CAP_FFMPEG, threads)
    if not capture.isOpened():
        raise VideoError(
            f"{source} is not a video, or is cut short or unreadable: copy it again, "
            "or convert it to MP4"
        )
    return Video(capture, str(source), live=False)
