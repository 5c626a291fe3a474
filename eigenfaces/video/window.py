"""A window for frames."""

import re
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Self

import cv2

from eigenfaces.arrays import Pixels
from eigenfaces.errors import VideoError

_ESCAPE = 27


class Window:
    """Raises `VideoError` where no window can be shown."""

    def __init__(self, title: str = "eigenfaces") -> None:
        if re.search(r"GUI:\s+NONE", cv2.getBuildInformation()):
            raise VideoError(
                "this OpenCV is built without windows: use --no-window, or replace "
                "opencv-python-headless with opencv-python"
            )
        # With no display, OpenCV aborts the process past any `except`, so another tries first.
        # It stays connected meanwhile, since an X server may reset when its last client leaves.
        # -P keeps the current folder, where any numpy.py may lie, off its import path.
        script = "import sys, cv2; cv2.namedWindow('trial'); print(flush=True); sys.stdin.read()"
        with Popen(
            [sys.executable, "-P", "-c", script], stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        ) as trial:
            if not (trial.stdout and trial.stdout.readline()):
                raise VideoError(
                    "there is no display to open a window on: run this on a desktop, "
                    "or use --no-window (with --output FILE to keep the pictures)"
                )
            cv2.namedWindow(title, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
        self._title = title
        self._was_visible = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(cv2.error):  # the user may have closed it
            cv2.destroyWindow(self._title)

    def show(self, frame: Pixels, seconds: float = 0) -> str:
        """Show an RGB frame and return the key pressed, if any. Escape and closing give ``q``."""
        cv2.imshow(self._title, cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
        key = cv2.waitKey(max(int(1000 * seconds), 1))
        visible = False
        with suppress(cv2.error):
            visible = cv2.getWindowProperty(self._title, cv2.WND_PROP_VISIBLE) >= 1
        # On macOS, a window that is only minimized is not visible either.
        closed = self._was_visible and not visible and sys.platform != "darwin"
        self._was_visible = visible
        return "q" if closed or key == _ESCAPE else chr(key).lower() if key > 0 else ""
