"""Gradient maps: a description of a face that hardly changes with the light."""

from functools import cache

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels

ORIENTATIONS = 8

_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 2)
_ANGLES = np.arange(ORIENTATIONS) * 2 * np.pi / ORIENTATIONS
# A channel is the gradient along its direction, less enough to vanish at the next direction.
_CHANNELS = np.array(
    [[np.cos(angle), np.sin(angle), -np.cos(_ANGLES[1]), 0, 0] for angle in _ANGLES]
    + [[0, 0, 0, 1, 0], [0, 0, 0, -1, 0], [0, 0, 0, 0, 1], [0, 0, 0, 0, -1]],
    np.float32,
)
_MIRRORED = np.array([4, 3, 2, 1, 0, 7, 6, 5, 8, 9, 10, 11])


def log_level(image: Pixels, band: float = 0) -> Floats:
    """The log of the grey level, which turns a change of light into an offset.

    With `band`, the difference of Gaussians of that width: light's slow changes drop out.
    """
    level: Pixels = cv2.LUT(image, _LOGARITHM)
    return _blur(level, band) - _blur(level, 2 * band) if band else level


def orientation_maps(level: Floats, *, reach: float, floor: float, ridges: bool = False) -> Floats:
    """Split gradients by direction, at unit local contrast: (H, W) to (8, H, W).

    `reach` is the radius over which contrast is measured; contrast under `floor` fades out.
    `ridges` adds four maps: dark and light lines, upright and level.
    """
    parts = np.empty((5 if ridges else 3, *level.shape), np.float32)
    cv2.Sobel(level, -1, 1, 0, parts[0], ksize=1)
    cv2.Sobel(level, -1, 0, 1, parts[1], ksize=1)
    # Not cv2.magnitude, whose last digit depends on where in memory the arrays lie.
    np.sqrt(parts[0] * parts[0] + parts[1] * parts[1], out=parts[2])
    if ridges:
        cv2.Sobel(level, -1, 2, 0, parts[3], ksize=3, scale=1 / 8)
        cv2.Sobel(level, -1, 0, 2, parts[4], ksize=3, scale=1 / 8)
    parts /= _blur(parts[2], reach) + np.float32(floor)
    maps = (_CHANNELS if ridges else _CHANNELS[:ORIENTATIONS, :3]) @ parts.reshape(len(parts), -1)
    cv2.threshold(maps, 0, 0, cv2.THRESH_TOZERO, maps)
    return maps.reshape(-1, *level.shape)


def pooling_weights(length: int, centers: Floats, sigma: float) -> Floats:
    """Gaussian windows along one side of an image: (len(centers), length)."""
    offsets = (np.arange(length) - centers[:, None]).astype(np.float32) / np.float32(sigma)
    weights: Floats = np.exp(-0.5 * np.minimum(offsets**2, 40)) / np.float32(sigma)
    return weights


def pool(maps: Floats, rows: int, columns: int) -> Floats:
    """Average maps over a grid of overlapping cells: (C, H, W) to (C, rows, columns)."""
    across = maps.reshape(-1, maps.shape[2]) @ _grid(maps.shape[2], columns).T
    return _grid(maps.shape[1], rows) @ across.reshape(len(maps), -1, columns)


def unit_root(pooled: Floats) -> Floats:
    """Take square roots, so that no strong edge rules, and scale to unit length."""
    roots: Floats = np.sqrt(pooled / (pooled.sum() + np.float32(1e-12)))
    return roots


def fold(pooled: Floats, left: float) -> Floats:
    """Mix the left half of some maps with the mirrored right: a turn or a side light evens out."""
    half = pooled.shape[2] // 2
    return 2**0.5 * (
        left * pooled[:, :, :half] + (1 - left) * pooled[_MIRRORED, :, : half - 1 : -1]
    )


@cache
def _grid(length: int, cells: int) -> Floats:
    step = length / cells
    return pooling_weights(length, (np.arange(cells) + 0.5) * step - 0.5, 0.5 * step)


def _blur(image: Pixels, sigma: float) -> Floats:
    kernel = _kernel(sigma)
    blurred: Pixels = cv2.sepFilter2D(image, -1, kernel, kernel)
    return blurred


@cache
def _kernel(sigma: float) -> Pixels:
    return cv2.getGaussianKernel(2 * round(2.6 * sigma) + 1, sigma, cv2.CV_32F)
