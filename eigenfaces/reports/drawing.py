"""Boxes and names on an RGB image."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eigenfaces.arrays import Pixels
from eigenfaces.files import package_file
from eigenfaces.images.read import Source, read_photo
from eigenfaces.normalization.detect import DetectedFace
from eigenfaces.recognition.match import Match

Color: TypeAlias = tuple[int, int, int]

KNOWN: Color = (0, 122, 77)
UNKNOWN: Color = (196, 84, 0)
DARK: Color = (28, 28, 32)


def annotate(image: Source, matches: Iterable[Match | DetectedFace]) -> Pixels:
    """Draw on a copy of an image.

    Parameters
    ----------
    image : path, array, bytes or open file
    matches : Match or DetectedFace objects
        Each gets a box, and its name or else its number.

    Returns
    -------
    (H, W, 3) array
        Upright, in RGB.
    """
    canvas = read_photo(image, color=True).pixels.copy()
    draw_matches(canvas, matches)
    return canvas


def draw_matches(canvas: Pixels, matches: Iterable[Match | DetectedFace]) -> None:
    """Draw in place: a whole green box for a name, orange corners for anyone else."""
    for match in matches:
        if isinstance(match, DetectedFace):
            name, words = None, str(match.number)
        elif match.status in ("known", "unknown"):
            name, words = match.name, match.caption or "unknown"
            if name is None and match.number is not None:
                words = f"{match.number}: {words}"
        else:
            continue
        assert match.box is not None
        x, y, width, height = match.box
        size = int(np.clip(width / 6, max(canvas.shape[:2]) / 60, 200) // 2 * 2)
        size, color = max(size, 14), UNKNOWN if name is None else KNOWN
        thickness = max(2, size // 8)
        reach = 0.22 if name is None else 0.5
        for left, across in ((x, width), (x + width - 1, -width)):
            for top, down in ((y, height), (y + height - 1, -height)):
                corner = [(left + across * reach, top), (left, top), (left, top + down * reach)]
                cv2.polylines(canvas, [np.array(corner, np.int32)], False, color, thickness)
        tile = label(words, size, color)
        paste(canvas, tile, x - thickness // 2, y - len(tile) if y >= len(tile) else y + height)


@lru_cache(maxsize=256)
def label(text: str, size: int, color: Color = DARK) -> Pixels:
    """White text on a colored tile. OpenCV's own fonts know only ASCII."""
    font, pad = _font(size), size // 4
    tile = Image.new("RGB", (int(font.getlength(text)) + 2 * pad, size + 2 * pad), color)
    ImageDraw.Draw(tile).text((pad, tile.height / 2), text, "white", font, "lm")
    return np.asarray(tile)


def paste(canvas: Pixels, tile: Pixels, x: int, y: int) -> None:
    """Copy a tile in, moved or cut as needed to stay inside."""
    tile = tile[: canvas.shape[0], : canvas.shape[1]]
    x = max(min(x, canvas.shape[1] - tile.shape[1]), 0)
    y = max(min(y, canvas.shape[0] - tile.shape[0]), 0)
    canvas[y : y + tile.shape[0], x : x + tile.shape[1]] = tile


@lru_cache(maxsize=16)
def _font(size: int) -> ImageFont.FreeTypeFont:
    font = package_file("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf")
    return ImageFont.truetype(font, size)
