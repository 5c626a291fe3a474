"""Histograms of oriented gradients (HOG): a descriptor of a face that hardly changes with light.

The steps are `log_level`, `orientation_maps`, `pool`, `unit_root` and `fold`. They follow Dalal and
Triggs (2005), with three departures: gradients are taken of the logarithm, contrast is normalized
at each pixel and not in blocks, and cells are Gaussian, as in DAISY (Tola, Lepetit and Fua, 2010).
scikit-image's `hog` offers none of these. Stored models depend on the exact output.
"""

from functools import cache

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.maths.products import matmul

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
    """Take ``log(level + 2)``, which turns a change in the light's strength into an offset.

    Parameters
    ----------
    image : (H, W) uint8 array
    band : float
        If not 0, apply a difference of Gaussians of widths `band` and twice that, which removes
        shading (Tan and Triggs, 2010).

    Returns
    -------
    (H, W) float32 array
    """
    level: Pixels = cv2.LUT(image, _LOGARITHM)
    return _blur(level, band) - _blur(level, 2 * band) if band else level


def orientation_maps(level: Floats, *, reach: float, floor: float, ridges: bool = False) -> Floats:
    """Split the gradient into eight directions, at unit local contrast.

    With g the gradient and d a direction, a map is ``max(0, g·d − |g| cos 45°) / (c + floor)``,
    where the local contrast c is a Gaussian average of |g|.

    Parameters
    ----------
    level : (H, W) array
        The output of `log_level`.
    reach : float
        The standard deviation of that Gaussian, in pixels.
    floor : float
        Contrast below this fades out, so that noise is not magnified.
    ridges : bool
        Whether to add four maps of second derivatives: dark and light lines, vertical and
        horizontal.

    Returns
    -------
    (8, H, W) array, or (12, H, W) with `ridges`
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
    channels = _CHANNELS if ridges else _CHANNELS[:ORIENTATIONS, :3]
    maps = matmul(channels, parts.reshape(len(parts), -1))
    cv2.threshold(maps, 0, 0, cv2.THRESH_TOZERO, maps)
    return maps.reshape(-1, *level.shape)


def pooling_weights(length: int, centers: Floats, sigma: float) -> Floats:
    """Make Gaussian windows along one side of an image.

    Parameters
    ----------
    length : int
        The side, in pixels.
    centers : (N,) array
    sigma : float

    Returns
    -------
    (N, length) array
        Each row is ``exp(−(x − center)² / 2σ²) / σ``.
    """
    offsets = (np.arange(length) - centers[:, None]).astype(np.float32) / np.float32(sigma)
    weights: Floats = np.exp(-0.5 * np.minimum(offsets**2, 40)) / np.float32(sigma)
    return weights


def pool(maps: Floats, rows: int, columns: int) -> Floats:
    """Sum orientation maps over a grid of overlapping Gaussian cells, one histogram a cell.

    Parameters
    ----------
    maps : (C, H, W) array
    rows, columns : int
        The size of the grid. A cell's standard deviation is half the spacing.

    Returns
    -------
    (C, rows, columns) array
    """
    across = matmul(maps.reshape(-1, maps.shape[2]), _grid(maps.shape[2], columns).T)
    return _grid(maps.shape[1], rows) @ across.reshape(len(maps), -1, columns)


def unit_root(pooled: Floats) -> Floats:
    """Normalize histograms h to ``sqrt(h / Σh)``, Dalal and Triggs's L1-sqrt norm.

    The result has the same shape and unit length, and no strong edge dominates it.
    """
    roots: Floats = np.sqrt(pooled / (pooled.sum() + np.float32(1e-12)))
    return roots


def fold(pooled: Floats, left: float) -> Floats:
    """Add the mirrored right half of a face's histograms to the left half.

    A face is nearly symmetric, so this evens out a turn of the head or a light from one side.

    Parameters
    ----------
    pooled : (12, rows, columns) array
    left : float
        The left half's share, from 0 to 1.

    Returns
    -------
    (12, rows, columns / 2) array
    """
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
