"""A small convolutional network, run with NumPy."""

from dataclasses import dataclass, field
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
        *hidden, last = self._folded
        for layer in hidden:
            maps = layer.convolve(maps)
            # NumPy is several times as fast along a whole row of pixels as along one's channels.
            rows = maps.reshape(-1, maps.shape[2] * maps.shape[3])
            np.maximum(rows, layer.floors(maps.shape[2]), out=rows)
        return last.convolve(maps) + last.biases

    def score(self, rows: Floats) -> Floats:
        """The one output of a fully connected network for each row: (N, C) to (N,)."""
        return self(rows[:, None, None]).ravel()

    @cached_property
    def _folded(self) -> list["_Layer"]:
        """The layers, with each one's biases carried into the next.

        As ``max(0, x + b) = max(-b, x) + b``, a hidden layer then needs one pass and not two.
        """
        layers: list[_Layer] = []
        rest = self.parameters.astype(np.float32)
        for size, stride, inputs, outputs in self.layers.tolist():
            kernels, biases, rest = np.split(rest, np.cumsum([size**2 * inputs * outputs, outputs]))
            kernels = kernels.reshape(-1, outputs)
            if layers:
                biases += np.tile(layers[-1].biases, size**2) @ kernels
            layers.append(_Layer(size, stride, kernels, biases))
        return layers


@dataclass(frozen=True, eq=False)
class _Layer:
    size: int
    stride: int
    kernels: Floats
    biases: Floats
    _floors: dict[int, Floats] = field(default_factory=dict)

    def convolve(self, maps: Floats) -> Floats:
        """The convolution alone, with no bias."""
        patches = _unroll(maps, self.size, self.stride) if self.size * self.stride > 1 else maps
        products = matmul(patches.reshape(-1, len(self.kernels)), self.kernels)
        return products.reshape(*patches.shape[:3], len(self.biases))

    def floors(self, columns: int) -> Floats:
        """The negated biases, repeated for a row of pixels."""
        if columns not in self._floors:
            self._floors[columns] = np.tile(-self.biases, columns)
        return self._floors[columns]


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
