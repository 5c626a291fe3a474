"""Writing frames to a video file."""

import struct
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import cv2

from eigenfaces.arrays import Pixels
from eigenfaces.errors import InvalidValueError, OutputError
from eigenfaces.files import VIDEO, PathLike, replacing

_MARK = b"recorded by eigenfaces"
_FREE_BOX = struct.pack(">I4s", 8 + len(_MARK), b"free")
_CONTAINERS = {
    ".mp4": ("mp4v", _FREE_BOX),
    ".mov": ("mp4v", _FREE_BOX),
    ".mkv": ("mp4v", bytes([0xEC, 0x80 | len(_MARK)])),
    ".avi": ("MJPG", struct.pack("<4sI", b"JUNK", len(_MARK))),
}
"""Each container's codec, and the header of an element that players skip, to hold the mark."""


class Recorder:
    """A video file that takes its place, playable, however the recording ends.

    If any frame could not be written, it raises `OutputError`, and an older file stays.
    """

    def __init__(self, path: PathLike, fps: float) -> None:
        self._path, self._fps = Path(path), fps
        if self._path.suffix.lower() not in _CONTAINERS:
            raise InvalidValueError(f"the video's name must end in one of {', '.join(_CONTAINERS)}")
        self._codec, self._padding = _CONTAINERS[self._path.suffix.lower()]
        self._stack = ExitStack()
        self._writer: cv2.VideoWriter | None = None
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
        """Add one RGB frame."""
        if self._writer is None:
            self._draft = str(self._stack.enter_context(replacing(self._path, VIDEO)))
            codec = cv2.VideoWriter.fourcc(*self._codec)
            self._writer = cv2.VideoWriter(self._draft, codec, self._fps, frame.shape[1::-1])
        self._writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
        self.frames += 1


def _count_frames(file: str) -> int:
    """The frames that a file really holds, undecoded. `cv2.VideoWriter` reports no failed write."""
    capture = cv2.VideoCapture(file, cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])
    count = sum(1 for _ in iter(capture.grab, False))
    capture.release()
    return count
