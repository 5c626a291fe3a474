"""Face or not: the distance from a space of faces, and a model of what only looks close."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.hog import pooling_weights
from eigenfaces.detection.perceptron import Classifier
from eigenfaces.maths.pca import Subspace

_TONE = np.log(np.arange(256, dtype=np.float32) + 4)


@dataclass(frozen=True, eq=False)
class FaceTest:
    """Judges an aligned glimpse.

    Distance from face space alone lets through cats and wheels that lie near the space but not
    where faces do, so a classifier of faces against such near misses must agree.
    """

    space: Subspace
    limit: float
    classifier: Classifier

    def judge(self, features: Floats) -> tuple[float, float]:
        """The distance from face space, and a score that is above zero for a face."""
        distance = float(self.space.decompose(features)[1])
        return distance, self.classifier.score(features).item() if distance <= self.limit else -99.0


def thumbnails(small: Pixels) -> Floats:
    """Contrast and edge strength at half size, by which crops are judged without aligning them.

    (N, 56, 46) to (N, 952).
    """
    count, height, width = len(small), small.shape[1] // 2, small.shape[2] // 2
    level = cv2.LUT(cv2.resize(small.reshape(-1, 2 * width), (width, count * height)), _TONE)
    across, down = _filters(width), _filters(height)
    smooth = down.smooth @ (level @ across.smooth.T).reshape(count, height, width)
    upright = (np.abs(level @ across.slope.T) @ across.pool.T).reshape(count, height, -1)
    level = level.reshape(count, height, width)
    flat = np.abs(down.slope @ level).reshape(-1, width) @ across.pool.T
    edges = down.pool @ np.concatenate([upright, flat.reshape(count, height, -1)], axis=2)
    parts = (level - smooth).reshape(count, -1), edges.reshape(count, -1)
    rows = np.concatenate(parts, axis=1)
    size = np.abs(rows)
    size += parts[1].sum(axis=1, keepdims=True) / parts[1].shape[1] + np.float32(0.002)
    rows /= size
    return rows


class _Filters(NamedTuple):
    smooth: Floats
    slope: Floats
    pool: Floats


@cache
def _filters(length: int) -> _Filters:
    """One-dimensional filters as matrices, so that a batch takes a few products."""
    places = np.arange(length, dtype=np.float32)
    smooth = pooling_weights(length, places, 1.5)
    pool = pooling_weights(length, np.linspace(places[0], places[-1], length // 2), 1)
    slope = np.eye(length, k=1, dtype=np.float32) - np.eye(length, dtype=np.float32)
    slope[-1] = 0
    return _Filters(smooth / smooth.sum(axis=1, keepdims=True), slope, pool / np.float32(2.5))
