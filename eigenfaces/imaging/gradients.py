"""Gradient maps: a description of a face that hardly changes with the light."""

from functools import cache

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels

ORIENTATIONS = 8

_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 2)
_ANGLES = np.arange(ORIENTATIONS) * 2 * np.pi / ORIENTATIONS
# A channel is the gradient along its direction, less enough to vanish at the next direction.
_CHANNELS = np.stack(
    [np.cos(_ANGLES), np.sin(_ANGLES), np.full(ORIENTATIONS, -np.cos(_ANGLES[1]))], axis=1
).astype(np.float32)


def band_pass(image: Pixels, sigma: float) -> Floats:
    """The difference of Gaussians of the log grey level: light's slow changes drop out."""
    level = cv2.LUT(image, _LOGARITHM)
    detail: Floats = _blur(level, sigma) - _blur(level, 2 * sigma)
    return detail


def orientation_maps(detail: Floats, *, reach: float = 2, floor: float = 1e-4) -> Floats:
    """Split gradients by direction, at unit local contrast: (H, W) to (8, H, W).

    `reach` is the radius over which contrast is measured; contrast under `floor` fades out.
    """
    parts = np.empty((3, *detail.shape), np.float32)
    cv2.Sobel(detail, -1, 1, 0, parts[0], ksize=1)
    cv2.Sobel(detail, -1, 0, 1, parts[1], ksize=1)
    cv2.magnitude(parts[0], parts[1], parts[2])
    parts /= _blur(parts[2], reach) + np.float32(floor)
    maps = _CHANNELS @ parts.reshape(3, -1)
    cv2.threshold(maps, 0, 0, cv2.THRESH_TOZERO, maps)
    return maps.reshape(ORIENTATIONS, *detail.shape)


def pooling_weights(length: int, centers: Floats, sigma: float) -> Floats:
    """Gaussian windows along one side of an image: (len(centers), length)."""
    offsets = (np.arange(length) - centers[:, None]).astype(np.float32) / np.float32(sigma)
    weights: Floats = np.exp(-0.5 * np.minimum(offsets**2, 40)) / np.float32(sigma)
    return weights


def pool(maps: Floats, step: int) -> Floats:
    """Average maps over a grid of `step` pixels: (8, H, W) to (8, H / step, W / step)."""
    return _grid(maps.shape[1], step) @ maps @ _grid(maps.shape[2], step).T


def unit_root(pooled: Floats) -> Floats:
    """Flatten, take square roots so that no strong edge rules, and scale to unit length."""
    flat = pooled.ravel()
    vector: Floats = np.sqrt(flat / (flat.sum() + np.float32(1e-12)))
    return vector


@cache
def _grid(length: int, step: int) -> Floats:
    return pooling_weights(length, np.arange(length // step) * step + (step - 1) / 2, 0.5 * step)


def _blur(image: Pixels, sigma: float) -> Floats:
    kernel = _kernel(sigma)
    blurred: Pixels = cv2.sepFilter2D(image, -1, kernel, kernel)
    return blurred


@cache
def _kernel(sigma: float) -> Pixels:
    return cv2.getGaussianKernel(2 * round(2.6 * sigma) + 1, sigma, cv2.CV_32F)
