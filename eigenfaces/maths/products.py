"""Matrix products for the work on one image of a batch."""

import math

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.parallel import blas_competes

_MAX_PRODUCTS = 2**18
"""The most multiplications that OpenBLAS does on one thread: 65,536 × its threshold of 4."""


def matmul(left: Floats, right: Floats) -> Floats:
    """``left @ right``, which keeps a worker's product on its thread: (M, K) and (K, N) to (M, N).

    A batch's images are shared out among the cores already, and BLAS's threads spin while they
    wait for one, which makes the batch several times slower. Their number belongs to the whole
    process, so a library cannot lower it. Instead a worker uses tiles too small to wake them.
    """
    if not blas_competes.get() or left.ndim != 2 or left.size * right.shape[1] <= _MAX_PRODUCTS:
        return left @ right
    (rows, depth), columns = left.shape, right.shape[1]
    area = max(_MAX_PRODUCTS // depth, 1)
    height = min(rows, max(math.isqrt(area), area // columns))
    product = np.empty((rows, columns), np.result_type(left, right))
    for down, tall in _runs(rows, height):
        for across, wide in _runs(columns, area // height):
            # Splitting an axis gives a view, so one call fills a whole grid of equal tiles.
            strips = left[down].reshape(-1, 1, tall, depth)
            tiles = product[down, across].reshape(len(strips), tall, -1, wide).swapaxes(1, 2)
            np.matmul(strips, right[:, across].reshape(depth, -1, wide).swapaxes(0, 1), out=tiles)
    return product


def _runs(length: int, step: int) -> list[tuple[slice, int]]:
    """The part of an axis that whole steps cover and the rest, each with its tiles' size."""
    whole = length - length % step
    parts = (slice(0, whole), step), (slice(whole, length), length - whole)
    return [(part, size) for part, size in parts if part.stop > part.start]
