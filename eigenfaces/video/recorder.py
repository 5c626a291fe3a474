"""Writing frames to a video file."""

from contextlib import ExitStack
from pathlib import Path
from typing import Self

import cv2

from eigenfaces.arrays import Pixels
from eigenfaces.errors import InvalidValueError, OutputError
from eigenfaces.files import PathLike, replacing

_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}


class Recorder:
    """A video file that takes its place, playable, however the recording ends."""

    def __init__(self, path: PathLike, fps: float) -> None:
        self._path, self._fps = Path(path), fps
        if self._path.suffix.lower() not in _CODECS:
            raise InvalidValueError(f"the video's name must end in one of {', '.join(_CODECS)}")
        self._stack = ExitStack()
        self._writer: cv2.VideoWriter | None = None
        self.frames = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._stack:
            if self._writer is not None:
                self._writer.release()
                if not cv2.VideoCapture(self._draft, cv2.CAP_FFMPEG).grab():
                    raise OutputError(f"cannot write {self._path}: is the disk full?")

    def write(self, frame: Pixels) -> None:
        """Add one RGB frame."""
        if self._writer is None:
            self._draft = str(self._stack.enter_context(replacing(self._path)))
            codec = cv2.VideoWriter.fourcc(*_CODECS[self._path.suffix.lower()])
            self._writer = cv2.VideoWriter(self._draft, codec, self._fps, frame.shape[1::-1])
        self._writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
        self.frames += 1
