"""An OpenCV capture, read by a thread so that decoding overlaps recognition."""

from contextlib import suppress
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import Any, NamedTuple

import cv2
import numpy as np

from eigenfaces.arrays import Pixels
from eigenfaces.parallel import CORES

POLL = 0.05
"""No call waits for a frame longer than this many seconds, so that its caller can be stopped."""
USUAL_FPS = 30.0
NO_FFMPEG = "this build of OpenCV has no FFmpeg: install one that has, such as conda-forge's opencv"

_LONGEST = 1 << 30
"""An AVI file of unknown length claims this many frames."""
_RETRIES = 300
"""A bad frame and the end of a video look alike, so it ends after this many failures in a row."""
_MOST_STRETCH = 4
"""No format has pixels further from square than this, so such a claim is ignored."""


class Reading(NamedTuple):
    """What a reader has to give.

    Attributes
    ----------
    frame : (H, W, 3) array or None
        None if no new frame has come.
    seconds : float
        The frame's place in the video.
    live : bool
        Whether frames are dropped for newer ones.
    ended : bool
        Whether no more will come.
    """

    frame: Pixels | None = None
    seconds: float = 0.0
    live: bool = True
    ended: bool = False


class Reader:
    """Gives a recording's every frame, or a live source's newest: upright, with square pixels.

    Parameters
    ----------
    capture : cv2.VideoCapture, or anything with its `read`, `get` and `release`
    live : bool or None
        With None, it is live unless it states its length and keeps to it.
    endless : bool
        Whether a failed read is always tried again, as a camera's is.

    Attributes
    ----------
    fps : float
    length : int or None
        The number of frames that the header states, which is an estimate. None if it is live.
    damaged : bool
        Whether a frame that could not be decoded came before one that could.
    """

    def __init__(self, capture: Any, *, live: bool | None, endless: bool = False) -> None:
        fps, length = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.fps: float = fps if 0 < fps <= 240 else USUAL_FPS
        stated = int(length) if 0 < length < _LONGEST else 0
        self._live_after = {True: 0, None: stated and stated + self.fps, False: np.inf}[live]
        self._live = not self._live_after
        self.length = None if self._live else stated
        self.damaged = False
        self._capture, self._endless, self._stretch = capture, endless, _pixel_aspect(capture)
        self._readings: Queue[Reading] = Queue(4)
        self._closed = Event()
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def take(self) -> Reading:
        """The next frame, if it comes within `POLL` seconds."""
        ended = not self._thread.is_alive()
        try:
            return self._readings.get(not ended, POLL)
        except Empty:
            return Reading(live=self._live, ended=ended)

    def close(self) -> None:
        """Stop, and release the capture, unless it is stuck in a driver."""
        self._closed.set()
        self._thread.join(2)

    def _run(self) -> None:
        count, failures, seconds = 0, 0, -1 / self.fps
        while not self._closed.is_set() and (self._endless or failures < _RETRIES):
            if (frame := self._read()) is None:
                failures += 1
                self._closed.wait(POLL if self._endless else 0)
                continue
            self.damaged |= count > 0 and failures > 0  # a recording may start between key frames
            count, failures = count + 1, 0
            stamp = self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            seconds = stamp if stamp > seconds else seconds + 1 / self.fps
            self._live = count > self._live_after
            self._put(Reading(frame, seconds, self._live))
        self._capture.release()

    def _put(self, reading: Reading) -> None:
        with suppress(Empty):
            while reading.live:
                self._readings.get_nowait()
        while not self._closed.is_set():
            with suppress(Full):
                return self._readings.put(reading, timeout=POLL)
        return None

    def _read(self) -> Pixels | None:
        with suppress(cv2.error):
            ok, frame = self._capture.read()
            if ok:
                if self._stretch != 1:
                    across, down = max(self._stretch, 1), max(1 / self._stretch, 1)
                    frame = cv2.resize(frame, None, None, across, down)
                return np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
        return None


def has_ffmpeg() -> bool:
    """Whether OpenCV is built with FFmpeg. Its wheels for Intel Macs and Windows on Arm are not."""
    return cv2.videoio_registry.hasBackend(cv2.CAP_FFMPEG)


def open_capture(location: str, *settings: int) -> cv2.VideoCapture:
    """Open a video with FFmpeg, or else with the system's decoder. `settings` are FFmpeg's."""
    if has_ffmpeg():
        threads = min(max(CORES - 1, 1), 4)
        settings = (cv2.CAP_PROP_N_THREADS, threads, *settings)
        capture = cv2.VideoCapture(location, cv2.CAP_FFMPEG, settings)
    else:
        capture = cv2.VideoCapture(location)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # OpenCV 4.11 leaves it off
    return capture


def _pixel_aspect(capture: Any) -> float:
    """The width of a pixel of the upright frame, over its height."""
    width, height = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    if not 0 < max(width, height) <= _MOST_STRETCH * min(width, height):
        return 1
    turned = capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
    return float(height / width if turned else width / height)
