"""Where faces might be: a window slid over every scale of an image at once.

The image's pyramid is laid out on one sheet, so each filter runs once. A linear template
discards most windows and a small classifier ranks the rest.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eigenfaces.arrays import Floats, Integers, Pixels, Points
from eigenfaces.detection.geometry import FACE_WIDTH, SimilarityTransform
from eigenfaces.detection.perceptron import Classifier
from eigenfaces.detection.suppression import suppress

CELL = 4
WINDOW_CELLS = 8
WINDOW_POSE = SimilarityTransform(14 + 15j, 10)
SCALE_STEP = 2 ** (1 / 3)

_MARGIN = 8
_DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
_TONE = np.round(255 * np.sqrt(np.arange(256) / 255)).astype(np.uint8)


class _Level(NamedTuple):
    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class Sheet:
    """The cell features of a whole pyramid, and which level each window lies on."""

    cells: Floats
    owner: Integers
    levels: tuple[_Level, ...]
    shape: tuple[int, ...]

    def windows(self, rows: Integers, columns: Integers) -> Floats:
        """The features of the windows with these top-left cells: (N, 512)."""
        shape = (WINDOW_CELLS, WINDOW_CELLS, self.cells.shape[2])
        every = sliding_window_view(self.cells, shape)[:, :, 0]
        gathered: Floats = every[rows, columns].reshape(len(rows), math.prod(shape))
        return gathered

    def poses(self, rows: Integers, columns: Integers) -> tuple[Points, Floats]:
        """The centers and eye distances, in the image, of faces that would fill these windows."""
        left, top, width, height = np.array(self.levels)[self.owner[rows, columns]].T
        across, down = self.shape[1] / width, self.shape[0] / height
        x = columns * CELL + WINDOW_POSE.center.real - left - _MARGIN
        y = rows * CELL + WINDOW_POSE.center.imag - top - _MARGIN
        return (x + 0.5) * across - 0.5 + 1j * ((y + 0.5) * down - 0.5), WINDOW_POSE.axis * across


@dataclass(frozen=True, eq=False)
class Proposer:
    """The two stages that score windows. Each passes scores above zero."""

    template: Floats
    template_bias: Floats
    classifier: Classifier

    def shortlist(self, sheet: Sheet) -> tuple[Integers, Integers]:
        """The rows and columns of the windows that the template lets through."""
        height, width, channels = sheet.cells.shape
        # One product scores every cell against every place in the template; a window's score
        # is then a sum of shifted planes.
        planes = self.template.reshape(-1, channels) @ sheet.cells.reshape(-1, channels).T
        planes = planes.reshape(WINDOW_CELLS, WINDOW_CELLS, height, width)
        rows, columns = sheet.owner.shape
        a, b, c, d = planes.strides
        shifted = np.lib.stride_tricks.as_strided(
            planes, (WINDOW_CELLS, WINDOW_CELLS, (rows - 1) * width + columns), (a + c, b + d, d)
        )
        found = np.flatnonzero(shifted.sum(axis=(0, 1)) > -self.template_bias)
        found = found[found % width < columns]
        found_rows, found_columns = np.divmod(found, width)
        inside = sheet.owner[found_rows, found_columns] >= 0
        return found_rows[inside], found_columns[inside]

    def propose(self, image: Pixels, smallest: float) -> list[SimilarityTransform]:
        """Poses worth aligning, best first, for faces from `smallest` pixels wide."""
        sheet = lay_out(image, smallest)
        if sheet is None:
            return []
        rows, columns = self.shortlist(sheet)
        scores = self.classifier.score(sheet.windows(rows, columns))
        passed = scores > 0
        centers, axes = sheet.poses(rows[passed], columns[passed])
        kept = suppress(centers, FACE_WIDTH * axes, scores[passed], reach=0.35, ratio=1.7)
        return list(map(SimilarityTransform, centers[kept].tolist(), axes[kept].tolist()))


def _cell_features(image: Pixels) -> Floats:
    """Edge strength in eight directions for each 4×4 cell: (H, W) to (H / 4, W / 4, 8)."""
    height, width = image.shape
    padded = cv2.copyMakeBorder(cv2.LUT(image, _TONE), 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    ahead = [padded[1 + y : 1 + y + height, 1 + x : 1 + x + width] for y, x in _DIRECTIONS]
    rises = np.empty((len(ahead), height, width), np.uint8)
    for index, rise in enumerate(rises):
        cv2.subtract(ahead[index], ahead[index - 4], rise)
    rises -= np.minimum(rises, rises.max(axis=0) >> 1)
    halved = cv2.pyrDown(rises.reshape(-1, width)).astype(np.float32)
    planes: Pixels = cv2.pyrDown(halved).reshape(len(ahead), height // CELL, width // CELL)
    planes /= cv2.blur(planes.sum(axis=0), (3, 3)) + np.float32(2)
    return np.ascontiguousarray(np.sqrt(planes).transpose(1, 2, 0))


def lay_out(image: Pixels, smallest: float) -> Sheet | None:
    """Describe every scale at which a face fits; None if the image is too small for one."""
    levels, owner = _plan(image.shape[0], image.shape[1], smallest)
    if not levels:
        return None
    sheet = np.zeros([(side + WINDOW_CELLS - 1) * CELL for side in owner.shape], np.uint8)
    source = image
    for left, top, width, height in levels:
        while source.shape[1] >= 2 * width:
            half = (source.shape[1] // 2, max(source.shape[0] // 2, 1))
            source = cv2.resize(source, half, interpolation=cv2.INTER_LINEAR)
        place = sheet[top : top + height + 2 * _MARGIN, left : left + width + 2 * _MARGIN]
        level = cv2.resize(source, (width, height), interpolation=cv2.INTER_LINEAR)
        cv2.copyMakeBorder(level, _MARGIN, _MARGIN, _MARGIN, _MARGIN, cv2.BORDER_REPLICATE, place)
    return Sheet(_cell_features(sheet), owner, levels, image.shape)


@lru_cache(maxsize=16)
def _plan(height: int, width: int, smallest: float) -> tuple[tuple[_Level, ...], Integers]:
    """Pack the pyramid's levels on shelves, and map each window to its level (or -1)."""
    window_face = FACE_WIDTH * abs(WINDOW_POSE.axis)
    zoom = window_face / (smallest * SCALE_STEP**0.3)
    levels: list[_Level] = []
    spans: list[tuple[int, int]] = []
    left = top = bottom = sheet_width = 0
    while min(height, width) * zoom >= 0.78 * window_face:
        size = round(width * zoom), round(height * zoom)
        across, down = (-(-(side + 2 * _MARGIN) // CELL) for side in size)
        if len(levels) < 2:
            sheet_width += across
        if left + across > sheet_width:
            left, top = 0, bottom
        levels.append(_Level(left * CELL, top * CELL, *size))
        spans.append((across - WINDOW_CELLS + 1, down - WINDOW_CELLS + 1))
        left, bottom = left + across, max(bottom, top + down)
        zoom /= SCALE_STEP
    owner = np.full(
        [max(side - WINDOW_CELLS + 1, 0) for side in (bottom, sheet_width)], -1, np.int8
    )
    for index, (level, (across, down)) in enumerate(zip(levels, spans, strict=True)):
        row, column = level.top // CELL, level.left // CELL
        owner[row : row + down, column : column + across] = index
    return tuple(levels), owner
