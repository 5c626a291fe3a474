"""A small convolutional network, run with NumPy."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Integers, Pixels
from eigenfaces.maths.products import matmul

_LOG_LEVEL = np.log(np.arange(256, dtype=np.float32) + 6) - np.float32(4.5)
"""The logarithm turns a change of exposure into an offset. The 6 keeps the noise of the darkest
levels from ruling, and the 4.5 centers the result."""


def log_levels(images: Pixels) -> Floats:
    """The networks' input: ``log(level + 6) − 4.5`` for 8-bit images of any shape."""
    levels: Pixels = cv2.LUT(images.reshape(-1, images.shape[-1]), _LOG_LEVEL)
    return levels.reshape(images.shape)


@dataclass(frozen=True, eq=False)
class ConvNet:
    """Convolutions without padding, with a rectifier ``max(0, x)`` after all but the last.

    A fully connected layer is a convolution whose kernel covers its whole input.

    Attributes
    ----------
    layers : (L, 4) array
        Each layer's kernel size, stride, and numbers of input and output channels.
    parameters : (P,) array
        Layer by layer: the kernels, as (row, column, input, output), and then the biases.
    """

    layers: Integers
    parameters: Floats

    def __call__(self, inputs: Floats) -> Floats:
        """Run the network on a batch.

        Each layer is one matrix product of the unrolled patches with the kernels (Chellapilla,
        Puri and Simard, 2006).

        Parameters
        ----------
        inputs : (N, H, W, C) float32 array

        Returns
        -------
        (N, rows, columns, outputs) array
        """
        maps = np.ascontiguousarray(inputs, np.float32)
        for depth, (size, stride, kernels, biases) in enumerate(self._unpacked):
            patches = _unroll(maps, size, stride) if size > 1 else maps
            products = matmul(patches.reshape(-1, len(kernels)), kernels)
            products += biases
            if depth < len(self.layers) - 1 and products.size:  # 8 times as fast as `np.maximum`
                cv2.threshold(products, 0, 0, cv2.THRESH_TOZERO, products)
            maps = products.reshape(*patches.shape[:3], len(biases))
        return maps

    def score(self, rows: Floats) -> Floats:
        """The one output of a fully connected network for each row: (N, C) to (N,)."""
        return self(rows[:, None, None]).ravel()

    @cached_property
    def _unpacked(self) -> list[tuple[int, int, Floats, Floats]]:
        unpacked, rest = [], self.parameters.astype(np.float32)
        for size, stride, inputs, outputs in self.layers.tolist():
            kernels, biases, rest = np.split(rest, np.cumsum([size**2 * inputs * outputs, outputs]))
            unpacked.append((size, stride, kernels.reshape(-1, outputs), biases))
        return unpacked


def _unroll(maps: Floats, size: int, stride: int) -> Floats:
    """Copy out every square patch: (N, H, W, C) to (N, rows, columns, size · size · C).

    Each row of a patch is copied as one opaque item, and not number by number.
    """
    count, height, width, channels = maps.shape
    pixel = channels * maps.itemsize
    row = width * pixel
    shape = count, (height - size) // stride + 1, (width - size) // stride + 1, size
    strides = height * row, stride * row, stride * pixel, row
    patches = np.ndarray(shape, f"V{size * pixel}", maps, strides=strides)
    return np.ascontiguousarray(patches).view(np.float32)
