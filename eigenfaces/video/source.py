"""Frames from a camera, a stream, a pipe or a file."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self, TypeAlias

import cv2

from eigenfaces.arrays import Pixels
from eigenfaces.errors import VideoError
from eigenfaces.files import PathLike
from eigenfaces.video.address import may_hold_password, public_name, stream_location
from eigenfaces.video.container import ends_blank, is_cut_short
from eigenfaces.video.decoder import STANDARD_INPUT, Decoder
from eigenfaces.video.reader import NO_FFMPEG, POLL, Reader, has_ffmpeg, open_capture

Notify: TypeAlias = Callable[[str], object]

_PATIENCE = 5.0
"""A live source that gives no frame for this many seconds has stalled."""
_TO_CONNECT = 15.0
"""A stream has longer for its first frame, since that waits for a key frame."""
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 16.0
"""The wait before reconnecting doubles from the first to the longest, in seconds."""
_TO_PERMIT = 30
"""The seconds that the user has to answer when macOS asks whether the camera may be used."""
_PIPE_ADVICE = "send it H.264 or MJPEG video, bare or in MPEG-TS or Matroska"


class Video:
    """Iterate over it for RGB frames: a recording's every frame, or a live source's newest.

    `open_video` makes one.

    Parameters
    ----------
    capture : cv2.VideoCapture, or anything with its `read`, `get` and `release`
    name : str
        What to call it in messages.
    live : bool
    patience : float
        The seconds for which a live source may give nothing.
    reopen : callable, optional
        It returns a new capture when the last is lost. Without it, that is a `VideoError`.
    notify : callable, optional
        It is given news for the user, as text.

    Attributes
    ----------
    name : str
    live : bool
    fps : float
    length : int or None
        The number of frames that a recording states, which is an estimate.
    seconds : float
        The latest frame's place in a recording, or the time since a live source's first frame.
    lost : bool
        Whether the source has stopped giving frames, and is being waited for.
    """

    _first_patience = 0.0
    _silence = (
        "opens but gives no frames: close other programs that use it, check its permission, "
        "or try another --source"
    )

    def __init__(
        self,
        capture: Any,
        name: str,
        *,
        live: bool,
        patience: float = _PATIENCE,
        reopen: Callable[[], Any] | None = None,
        notify: Notify | None = None,
    ) -> None:
        self.name, self.live, self.seconds = name, live, 0.0
        self._patience, self._reopen = patience, reopen
        self._notify = notify or (lambda _: None)
        self._reader = self._start(capture)
        self.fps, self.length = self._reader.fps, self._reader.length
        self._frames, self._wait, self._origin = 0, _FIRST_WAIT, 0.0
        self.lost = self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the source."""
        self._closed = True
        self._reader.close()

    def __iter__(self) -> Iterator[Pixels]:
        return (frame for frame in self.poll() if frame is not None)

    def poll(self) -> Iterator[Pixels | None]:
        """The frames, with None many times a second while there is none, so as never to block."""
        while not self._closed:
            yield from self._connection()
            if self._closed:
                return
            if not self.live or self._reopen is None or not self._frames:
                self._check_end()
                return
            self._reader.close()
            self._report_loss("reconnecting")
            yield from self._reconnect(self._reopen)

    def _start(self, capture: Any) -> Reader | Decoder:
        return Reader(capture, live=self.live, endless=self.live)

    def _connection(self) -> Iterator[Pixels | None]:
        """Read until the source ends or stalls."""
        allowed, waited, first = max(self._patience, self._first_patience), 0.0, None
        while not self._closed and not (reading := self._reader.take()).ended:
            if reading.frame is None:
                waited += POLL  # and not by the clock, which also runs while the caller works
                if waited > allowed and self._gives_up():
                    return
                self._keep_time()
                yield None
                continue
            now, allowed, waited = time.monotonic(), self._patience, 0.0
            if not (self.live and self._frames):
                self._origin = now - (0 if reading.live else reading.seconds)
            self._frames, self.live = self._frames + 1, self.live or reading.live
            self.seconds = now - self._origin if self.live else reading.seconds
            if self.lost:
                self.lost = False
                self._notify(f"Frames are coming from {self.name} again.")
            first = first or now
            if now - first > _LONGEST_WAIT:  # one that fails at once, over and over, is not back
                self._wait = _FIRST_WAIT
            yield reading.frame

    def _reconnect(self, reopen: Callable[[], Any]) -> Iterator[None]:
        while not self._closed:
            for _ in range(round(self._wait / POLL)):
                time.sleep(POLL)
                self._keep_time()
                yield None
                if self._closed:
                    return
            self._wait = min(2 * self._wait, _LONGEST_WAIT)
            with suppress(VideoError):
                self._reader = self._start(reopen())
                return

    def _keep_time(self) -> None:
        if self.live and self._frames:
            self.seconds = time.monotonic() - self._origin

    def _report_loss(self, remedy: str) -> None:
        if not self.lost:
            self._notify(f"Warning: {self.name} stopped giving frames: {remedy}")
        self.lost = True

    def _gives_up(self) -> bool:
        """Whether to leave a source that has stalled."""
        return self.live

    def _check_end(self) -> None:
        """Raise `VideoError` if the frames should not have ended here."""
        if not self._frames:
            raise VideoError(f"{self.name} {self._silence}")
        if self.live:
            raise VideoError(f"{self.name} stopped giving frames: plug it in again")

    def _ends_early(self) -> bool:
        return max(self._frames, self.seconds * self.fps + 1) < 0.95 * (self.length or 0) - 2


class _File(Video):
    def __init__(self, source: str) -> None:
        self._path = Path(source).absolute()
        capture = open_capture(str(self._path))
        if not capture.isOpened():
            raise VideoError(_why_unreadable(self._path, source))
        super().__init__(capture, source, live=False)

    def _check_end(self) -> None:
        assert isinstance(self._reader, Reader)
        if not self._frames:
            raise VideoError(_why_unreadable(self._path, self.name))
        with suppress(OSError):  # it may have been deleted meanwhile
            unfinished = self._ends_early() and ends_blank(self._path)
            if self._reader.damaged or unfinished or is_cut_short(self._path):
                of = f" of {self.length}" if self._frames < (self.length or 0) else ""
                raise VideoError(
                    f"{self.name} is cut short or damaged: only {self._frames}{of} frames "
                    "could be read; copy it again"
                )


class _Stream(Video):
    _first_patience = _TO_CONNECT
    _silence = "gives no frames that this OpenCV can decode: set it to H.264 or MJPEG"

    def _start(self, capture: Any) -> Decoder:
        assert isinstance(capture, Decoder)
        return capture

    def _gives_up(self) -> bool:
        if self._frames and not self.live:
            raise VideoError(f"{self.name} stalled after {self._frames} frames: try again")
        return True

    def _check_end(self) -> None:
        if not self._frames:
            super()._check_end()
        if not self.live and self._ends_early():  # with no file to examine, this is only a hint
            self._notify(
                f"Warning: {self.name} may be cut short: it ended after {self._frames} frames, "
                f"and its header suggests {self.length}"
            )


class _Pipe(_Stream):
    _silence = f"gives no frames: {_PIPE_ADVICE}"

    def _gives_up(self) -> bool:
        self._report_loss("waiting")
        return False


def open_video(source: int | PathLike = 0, *, notify: Notify | None = None) -> Video:
    """Open a source of frames. A camera or a stream that is lost later is reconnected.

    Parameters
    ----------
    source : int, str or path
        A camera's index, an ``rtsp://`` or ``http://`` address, a video file, a named pipe, or
        ``"-"`` for the standard input.
    notify : callable, optional
        It is told, as text, when the source is lost and when it is back.

    Raises
    ------
    VideoError
        If the source cannot be opened. No message holds a password.
    """
    if isinstance(source, int):
        reopen = partial(_open_camera, source)
        capture = _first_open_camera(source, notify)
        return Video(capture, f"camera {source}", live=True, reopen=reopen, notify=notify)
    source = os.fspath(source)
    if location := stream_location(source):
        name = public_name(location)
        advice = "check that it is on, and its address, user name, password and codec"
        decoder = _connect(location, name, advice, _TO_CONNECT)
        live, reconnect = decoder.length is None, partial(Decoder, location)
        return _Stream(decoder, name, live=live, reopen=reconnect, notify=notify)
    path = Path(source)
    with suppress(OSError):  # its message would repeat the source
        if source == "-" or path.is_fifo() or source.startswith("\\\\.\\pipe\\"):
            name = "the standard input" if source == "-" else source
            location = STANDARD_INPUT if source == "-" else str(path.absolute())
            decoder = _connect(location, name, _PIPE_ADVICE, float("inf"))
            return _Pipe(decoder, name, live=decoder.length is None, notify=notify)
        if path.is_file():
            return _File(source)
    if may_hold_password(source):
        raise VideoError(
            "the source is no video file, and no address like rtsp://USER:PASSWORD@HOST/PATH or "
            "http://HOST/PATH: check it, and in a password write / ? # as %2F %3F %23"
        )
    raise VideoError(f"there is no video file {source}: check the path")


def _open_camera(index: int) -> cv2.VideoCapture:
    capture = cv2.VideoCapture(index)
    if not capture.isOpened():
        raise VideoError(
            f"camera {index} cannot be opened: check that it is plugged in and that this "
            "program may use it, or give another index or a video file with --source"
        )
    return capture


def _first_open_camera(index: int, notify: Notify | None) -> cv2.VideoCapture:
    """On macOS, opening fails for as long as the user is being asked for permission."""
    for attempt in range(_TO_PERMIT if sys.platform == "darwin" else 0):
        with suppress(VideoError):
            return _open_camera(index)
        if notify and not attempt:
            notify(f"Waiting for camera {index}: if macOS asks, allow this program to use it.")
        time.sleep(1)
    return _open_camera(index)


def _connect(location: str, name: str, advice: str, seconds: float) -> Decoder:
    if not has_ffmpeg():
        raise VideoError(f"{name} cannot be opened, since {NO_FFMPEG}")
    decoder, waited = Decoder(location), 0.0
    try:
        while not decoder.opened:
            waited += POLL
            if decoder.take().ended or waited > seconds:
                raise VideoError(f"{name} cannot be opened: {advice}")
    except BaseException:
        decoder.close()
        raise
    return decoder


def _why_unreadable(path: Path, name: str) -> str:
    """The cause, for a file that gives no frame. One whose packets can be read lacks a codec."""
    if not has_ffmpeg():
        return f"{name} cannot be read, since {NO_FFMPEG}"
    packets = open_capture(str(path), cv2.CAP_PROP_FORMAT, -1)
    code = (int(packets.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
    is_video = packets.grab() and not is_cut_short(path) and not ends_blank(path)
    packets.release()
    if is_video and (codec := code.decode("ascii", "ignore").strip("\0 ")).isalnum():
        return (
            f"OpenCV {cv2.__version__} cannot decode the codec of {name}, {codec}: "
            "upgrade opencv-python, or convert the video to H.264"
        )
    return (
        f"{name} is not a video, or is cut short or unreadable: copy it again, or convert it to MP4"
    )
