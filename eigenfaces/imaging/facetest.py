"""Face or not: the distance from a space of faces, and a model of what only looks close."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.imaging.gradients import pooling_weights
from eigenfaces.maths.classifier import Classifier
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
    """Half-size contrast pictures, by which crops are judged unaligned: (N, H, W) to (N, HW/4)."""
    count, height, width = len(small), small.shape[1] // 2, small.shape[2] // 2
    level = cv2.LUT(cv2.resize(small.reshape(-1, 2 * width), (width, count * height)), _TONE)
    smooth = _smoothing(height) @ (level @ _smoothing(width).T).reshape(count, height, width)
    detail: Floats = level.reshape(count, -1) - smooth.reshape(count, -1)
    size = np.abs(detail)
    size += size.sum(axis=1, keepdims=True) / (height * width) + np.float32(0.002)
    detail /= size
    return detail


@cache
def _smoothing(length: int) -> Floats:
    bell = pooling_weights(length, np.arange(length, dtype=np.float32), 1.5)
    weights: Floats = bell / bell.sum(axis=1, keepdims=True)
    return weights
