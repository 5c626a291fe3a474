"""The kinds of array that the package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool]
Integers: TypeAlias = NDArray[np.integer[Any]]
Points: TypeAlias = NDArray[np.complexfloating[Any, Any]]
"""Image positions as ``x + yj``, so that a turn with a zoom is one multiplication."""
Pixels: TypeAlias = NDArray[Any]
"""An 8-bit image: (height, width) grey, or (height, width, 3) RGB."""


def to_pixels(levels: NDArray[Any]) -> Pixels:
    """Round levels, and clip them to 0 to 255."""
    pixels: Pixels = np.clip(levels + 0.5, 0, 255).astype(np.uint8)
    return pixels
