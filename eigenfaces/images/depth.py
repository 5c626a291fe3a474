"""Images of more than eight bits a value."""

import re
from typing import IO

import cv2
import numpy as np
from PIL import Image

from eigenfaces.arrays import Pixels
from eigenfaces.errors import UnfitError

_TIFF_WIDTH, _TIFF_HEIGHT = 256, 257


def to_eight_bits(values: Pixels) -> Pixels:
    """Bring any numbers to 0 to 255, and an alpha channel on its own.

    Floats nearly all under 2 are taken as 0 to 1. Values over 255 are taken as 10, 12, 14, 16 or
    more bits, the fewest that hold them. Values far below zero stretch the range to fit.
    """
    if values.dtype == np.uint8:
        return values
    if values.shape[2:] == (4,):
        return np.dstack([to_eight_bits(values[..., :3]), to_eight_bits(values[..., 3])])
    low, high = float(values.min()), float(values.max())
    if not np.isfinite(low + high):
        raise UnfitError("it holds NaN or infinite values")
    level: Pixels = values.astype(np.float32)
    if low < -0.1 * abs(high):
        level = (level - low) * (255 / max(high - low, 1e-30)) + 0.5
    elif values.dtype.kind in "fb" and np.mean(level >= 2) < 0.01:
        level = level * 255 + 0.5
    elif high < 256 or (high < 280 and values.dtype.kind == "f"):
        level += 0.5
    else:
        bits = int(high).bit_length()
        level /= 2.0 ** (bits + bits % 2 - 8)
    return np.clip(level, 0, 255, out=level).astype(np.uint8)


def loses_depth(image: Image.Image) -> bool:
    """Whether Pillow would keep only the top byte of each color, or wrap unsigned values."""
    layouts = {"RGB": ";16|65535", "RGBA": ";16", "I": ";32N"}
    return (
        image.format in ("PNG", "TIFF", "PPM")
        and image.mode in layouts
        and re.search(layouts[image.mode], str(getattr(image, "tile", [None])[0][3])) is not None
    )


def tiff_size(file: IO[bytes]) -> tuple[int, int] | None:
    """The size in the header of a TIFF file, of whatever number type; None for another file."""
    file.seek(0)
    if file.read(4) not in (b"II*\0", b"MM\0*"):
        return None
    file.seek(0)
    (tags := Image.Exif()).load_from_fp(file)
    return stored_size(tags)


def stored_size(tags: Image.Exif) -> tuple[int, int]:
    """The width and height in a TIFF file's tags, before any orientation is applied."""
    return tags[_TIFF_WIDTH], tags[_TIFF_HEIGHT]


def decode_deep(file: IO[bytes]) -> Image.Image:
    """Decode with OpenCV, which keeps every bit, and bring the result to eight."""
    file.seek(0)
    values = cv2.imdecode(np.frombuffer(file.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise UnfitError("damaged, cut short, or of a number type that cannot be read")
    if values.ndim == 3:
        values = values[..., [2, 1, 0, 3][: values.shape[2]]]
    return Image.fromarray(to_eight_bits(values))
