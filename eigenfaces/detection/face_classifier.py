"""The features by which a ready crop is judged to be a face, without aligning it."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.hog import pooling_weights

_TONE = np.log(np.arange(256, dtype=np.float32) + 4)


def thumbnails(small: Pixels) -> Floats:
    """Describe crops at half size by their local contrast and the strength of their edges.

    The log of the grey level, less its Gaussian blur, gives 28×23 numbers. The sizes of its
    horizontal and vertical differences, pooled, give 14×11 each. Every number x becomes
    ``x / (|x| + mean edge strength)``, so that neither faint nor harsh light matters.

    Parameters
    ----------
    small : (N, 56, 46) uint8 array

    Returns
    -------
    (N, 952) float32 array
        The input of `Detector.crop_test`.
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
