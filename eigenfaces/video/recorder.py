"""Writing frames to a video file."""

import math
import struct
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import cv2

from eigenfaces.arrays import Pixels
from eigenfaces.errors import InvalidValueError, OutputError
from eigenfaces.files import VIDEO, PathLike, replacing
from eigenfaces.video.reader import NO_FFMPEG, has_ffmpeg

_MARK = b"recorded by eigenfaces"
_FREE_BOX = struct.pack(">I4s", 8 + len(_MARK), b"free")
_VOID = bytes([0xEC, 0x80 | len(_MARK)])
_CONTAINERS = {
    ".webm": ("VP80", _VOID),
    ".mp4": ("mp4v", _FREE_BOX),
    ".mov": ("mp4v", _FREE_BOX),
    ".mkv": ("mp4v", _VOID),
    ".avi": ("MJPG", struct.pack("<4sI", b"JUNK", len(_MARK))),
}
"""Each container's codec, and the header of an element that players skip, to hold the mark."""
_HEADER_BYTES = 1 << 14
"""More than any of them writes before the first frame."""
_TO_REPEAT = 0.1
"""The most seconds spent on repeating one frame. With no bound, a codec slower than the source
would leave a longer gap to fill after each frame than before it."""


class Recorder:
    """A video file that takes its place, playable, however the recording ends.

    If any frame could not be written, it raises `OutputError`, and an older file stays.
    """

    def __init__(self, path: PathLike, fps: float) -> None:
        self._path = Path(path)
        self._fps = max(round(fps, 2), 0.01)  # MPEG-4 refuses a fraction with terms over 65,535
        if self._path.suffix.lower() not in _CONTAINERS:
            raise InvalidValueError(f"the video's name must end in one of {', '.join(_CONTAINERS)}")
        if not has_ffmpeg():
            raise OutputError(f"cannot write {path}, since {NO_FFMPEG}")
        self._codec, self._padding = _CONTAINERS[self._path.suffix.lower()]
        self._stack = ExitStack()
        self._writer: cv2.VideoWriter | None = None
        self._skipped = 0
        self.frames = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack:
            if self._writer is not None:
                self._writer.release()
                if _count_frames(self._draft) != self.frames:
                    raise OutputError(f"cannot write {self._path}: is the disk full?")
                with Path(self._draft).open("ab") as file:
                    file.write(self._padding + _MARK)

    def write(self, frame: Pixels) -> None:
        """Add one RGB frame, resized if it differs from the first, as a stream's may."""
        if self._writer is None:
            self._size = frame.shape[1::-1]
            self._writer = self._open()
        if frame.shape[1::-1] != self._size:
            frame = cv2.resize(frame, self._size)
        self._writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
        self.frames += 1

    def write_at(self, frame: Pixels, seconds: float) -> None:
        """Add a live source's frame as often as keeps its pace. Gaps over a second are cut."""
        due, deadline = int(seconds * self._fps) + 1 - self._skipped, time.monotonic() + _TO_REPEAT
        for _ in range(min(due - self.frames, math.ceil(self._fps))):
            self.write(frame)
            if time.monotonic() > deadline:
                break
        self._skipped += max(due - self.frames, 0)

    def _open(self) -> cv2.VideoWriter:
        with ExitStack() as stack:
            draft = stack.enter_context(replacing(self._path, VIDEO))
            codec = cv2.VideoWriter.fourcc(*self._codec)
            writer = cv2.VideoWriter(str(draft), cv2.CAP_FFMPEG, codec, self._fps, self._size)
            if not writer.isOpened():
                draft.write_bytes(bytes(_HEADER_BYTES))  # if the disk is the cause, this says so
                raise OutputError(
                    f"cannot write {self._path}: this OpenCV has no {self._codec} codec for "
                    f"frames of {self._size[0]}×{self._size[1]}; try a name that ends in .avi"
                )
            self._draft, self._stack = str(draft), stack.pop_all()
        return writer


def _count_frames(file: str) -> int:
    """The frames that a file really holds, undecoded. `cv2.VideoWriter` reports no failed write."""
    capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])
    count = sum(1 for _ in iter(capture.grab, False))
    capture.release()
    return count
