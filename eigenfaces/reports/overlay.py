"""What is drawn over a video frame."""

from collections.abc import Sequence

import cv2
import numpy as np

from eigenfaces.arrays import Pixels, to_pixels
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.model import Model
from eigenfaces.reports.drawing import DARK, KNOWN, draw_matches, label, paste
from eigenfaces.video.tracker import Sighting


def draw_overlay(
    frame: Pixels,
    sightings: Sequence[Sighting],
    *,
    status: str = "",
    banner: tuple[str, float] | None = None,
    panel: Model | None = None,
) -> Pixels:
    """A copy of the frame with boxes and names.

    `status` goes at the bottom, `banner` (words and a share done) at the top, and with `panel`
    the largest face is shown beside its reconstruction under that model.
    """
    canvas = frame.copy()
    height, width = canvas.shape[:2]
    size = max(13, width // 44)
    draw_matches(canvas, [sighting.match for sighting in sightings])
    top = 0
    if banner:
        tile = label(banner[0], size + 2)
        top = len(tile) + size // 2
        canvas[:top] = DARK
        canvas[len(tile) : top, : int(banner[1] * width)] = KNOWN
        paste(canvas, tile, 0, 0)
    if panel is not None:
        tile = _panel(panel, sightings[0].face, size) if sightings else label("no face", size)
        paste(canvas, tile, width, top)
    if status:
        paste(canvas, label(status, size), 0, height)
    return canvas


def _panel(model: Model, face: Face, size: int) -> Pixels:
    halves = []
    for title, picture in (
        ("aligned", model.normalize(face)),
        (f"{len(model.eigenvalues)} eigenfaces", model.reconstruct(face)),
    ):
        zoom = 9.2 * size / picture.shape[1]
        large = cv2.resize(picture, None, None, zoom, zoom, cv2.INTER_CUBIC)
        half = cv2.cvtColor(to_pixels(255 * large), cv2.COLOR_GRAY2RGB)
        paste(half, label(title, size - 1), 0, len(half))
        halves.append(half)
    return np.hstack(halves)
