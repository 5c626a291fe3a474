"""Boxes and names on an RGB image."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeAlias

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eigenfaces.arrays import Integers, Pixels
from eigenfaces.detection.geometry import Box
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
    """Draw in place: a whole green box for a name, orange corners for anyone else.

    A label goes above its face or below, wherever it hides less of the other faces and labels.
    In a crowd, "7: unknown" is cut to its number.
    """
    faces = [
        (each.box, isinstance(each, Match) and each.name is not None, _wordings(each))
        for each in matches
        if each.box and (isinstance(each, DetectedFace) or each.status in ("known", "unknown"))
    ]
    taken, labels = [box for box, _, _ in faces], []
    for box, named, wordings in faces:
        size = int(np.clip(box.width / 6, max(canvas.shape[:2]) / 60, 200) // 2 * 2)
        size, color = max(size, 14), KNOWN if named else UNKNOWN
        thickness = max(2, size // 8)
        _draw_corners(canvas, box, 0.5 if named else 0.22, color, thickness)
        choices = [
            (tile, _inside(canvas, tile, box.x - thickness // 2, top))
            for tile in (label(words, size, color) for words in wordings)
            for top in (box.y - len(tile), box.y + box.height)
        ]
        tile, place = choices[_covered([place for _, place in choices], taken).argmin()]
        taken.append(place)
        labels.append((tile, place))
    for tile, place in labels:
        paste(canvas, tile, place.x, place.y)


def _wordings(face: Match | DetectedFace) -> list[str]:
    """What a face's label may say, the fullest first."""
    if isinstance(face, DetectedFace):
        return [str(face.number)]
    if face.name is not None or face.number is None:
        return [face.caption or "unknown"]
    if face.caption is not None:
        return [f"{face.number}: {face.caption}"]
    return [f"{face.number}: unknown", str(face.number)]


def _draw_corners(canvas: Pixels, box: Box, reach: float, color: Color, thickness: int) -> None:
    """Each corner's lines cover the share `reach` of the box's sides."""
    x, y, width, height = box
    for left, across in ((x, width), (x + width - 1, -width)):
        for top, down in ((y, height), (y + height - 1, -height)):
            corner = [(left + across * reach, top), (left, top), (left, top + down * reach)]
            cv2.polylines(canvas, [np.array(corner, np.int32)], False, color, thickness)


def _covered(places: Sequence[Box], boxes: Sequence[Box]) -> Integers:
    """For each place, the total area that it shares with the boxes."""
    ours, theirs = np.array(places)[:, None], np.array(boxes)
    starts = np.maximum(ours[..., :2], theirs[:, :2])
    ends = np.minimum(ours[..., :2] + ours[..., 2:], theirs[:, :2] + theirs[:, 2:])
    areas: Integers = np.maximum(ends - starts, 0).prod(axis=2).sum(axis=1)
    return areas


@lru_cache(maxsize=256)
def label(text: str, size: int, color: Color = DARK) -> Pixels:
    """White text on a colored tile. OpenCV's own fonts know only ASCII."""
    font, pad = _font(size), size // 4
    tile = Image.new("RGB", (int(font.getlength(text)) + 2 * pad, size + 2 * pad), color)
    ImageDraw.Draw(tile).text((pad, tile.height / 2), text, "white", font, "lm")
    return np.asarray(tile)


def paste(canvas: Pixels, tile: Pixels, x: int, y: int) -> None:
    """Copy a tile in, moved or cut as needed to stay inside."""
    x, y, width, height = _inside(canvas, tile, x, y)
    canvas[y : y + height, x : x + width] = tile[:height, :width]


def _inside(canvas: Pixels, tile: Pixels, x: int, y: int) -> Box:
    """The place in the canvas that is nearest to (x, y) and holds as much of the tile as fits."""
    rows, columns = canvas.shape[:2]
    width, height = min(tile.shape[1], columns), min(len(tile), rows)
    return Box(max(min(x, columns - width), 0), max(min(y, rows - height), 0), width, height)


@lru_cache(maxsize=16)
def _font(size: int) -> ImageFont.FreeTypeFont:
    font = package_file("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf")
    return ImageFont.truetype(font, size)
