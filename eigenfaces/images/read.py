"""A file or an array, however it was saved, becomes upright 8-bit grey."""

import hashlib
import io
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from eigenfaces.arrays import Pixels
from eigenfaces.errors import ImageError, UnfitError
from eigenfaces.files import PathLike
from eigenfaces.images.depth import decode_deep, loses_depth, stored_size, tiff_size, to_eight_bits
from eigenfaces.images.formats import read_header

MAX_PIXELS = 260_000_000
MAX_STREAM_BYTES = 2**28
NOTE_KEY = "eigenfaces"

_NAMELESS = "the image"
_TO_UPRIGHT: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What undoes each EXIF orientation."""


class DeadEnd(NamedTuple):
    """A path that a search of folders could not follow. Reading it raises the reason."""

    path: str
    reason: str


@dataclass(frozen=True)
class Encoded:
    """The bytes of an image file, and what to call it."""

    name: str
    content: bytes = field(repr=False)


Source: TypeAlias = PathLike | Pixels | Image.Image | bytes | IO[bytes] | Encoded | DeadEnd


class Photo(NamedTuple):
    """An upright image, `zoom` times smaller than its full `shape` (height, width).

    `note` is the text that `export` leaves in its PNG files.
    """

    pixels: Pixels
    shape: tuple[int, ...]
    zoom: int = 1
    note: str | None = None


def label_of(source: Source) -> str:
    """What to call a source in records and messages: a path as it was typed."""
    if isinstance(source, DeadEnd):
        return source.path
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fspath(name) if isinstance(name, str | os.PathLike) else _NAMELESS


def image_labels(sources: Sequence[Source], noun: str = "image") -> list[str]:
    """What to call each of several images: `label_of`, or for a nameless one its index."""
    labels = enumerate(map(label_of, sources))
    return [f"{noun} {index}" if label == _NAMELESS else label for index, label in labels]


def in_memory(source: Source) -> Source:
    """Bytes or an open file as `Encoded`, which can be read more than once; any other as it is."""
    if isinstance(source, bytes | bytearray | memoryview):
        return Encoded(_NAMELESS, bytes(source))
    if (read := getattr(source, "read", None)) is None:
        return source
    with _explained(source):
        if isinstance(source, io.IOBase) and source.seekable():
            source.seek(0)
        content = read(MAX_STREAM_BYTES + 1)
        if not isinstance(content, bytes):
            raise UnfitError("the file must be opened in binary mode")
        if len(content) > MAX_STREAM_BYTES:
            raise UnfitError(f"over the limit of {MAX_STREAM_BYTES >> 20} MiB for a stream")
    return Encoded(label_of(source), content)


def digest_of(pixels: Pixels) -> bytes:
    """A hash that is equal for the same picture under any file name or lossless format."""
    return hashlib.sha256(str(pixels.shape).encode() + pixels.tobytes()).digest()


def power_of_two(most: float) -> int:
    """The greatest power of two up to `most`, and at least 1: a zoom for `read_photo`."""
    return 1 << max(int(most).bit_length() - 1, 0)


def read_photo(
    source: Source, zoom_for: Callable[[int, int], int] = lambda *_: 1, *, color: bool = False
) -> Photo:
    """Read an image as grey, or as RGB.

    `zoom_for` gets the shorter and longer side, and returns the power of two to shrink by.
    Arrays are (H, W) grey, (H, W, 3) RGB or (H, W, 4) RGBA; see `to_eight_bits` for the range.
    """
    if isinstance(source, DeadEnd):
        raise ImageError(f"{source.path}: {source.reason}")
    if isinstance(source, np.ndarray):
        pixels = _checked_array(source)
        if pixels.ndim == 2 and not color and zoom_for(*sorted(pixels.shape)) == 1:
            return Photo(np.ascontiguousarray(pixels), pixels.shape)
        source = Image.fromarray(pixels)
    if isinstance(source, Image.Image):
        with _explained(source):
            return _decode(source.copy(), zoom_for, color)
    if not isinstance(file := in_memory(source), str | os.PathLike | Encoded):
        raise ImageError(
            f"an image must be a path, an array, bytes or an open file, not {type(file).__name__}"
        )
    with open_image(file) as image:
        return _decode(image, zoom_for, color)


@contextmanager
def open_image(source: PathLike | Encoded) -> Iterator[Image.Image]:
    """Open a file by its content, whatever its name; any failure within is an `ImageError`."""
    # Given a path, Pillow maps uncompressed TIFF files and then turns them wrongly.
    with _explained(source), _open(source) as file:
        if not file.read(1):
            raise UnfitError("the file is empty")
        file.seek(0)
        image = _identify(file)
        _check_size(*image.size)
        if loses_depth(image):
            exif = image.info.get("exif")
            image = decode_deep(file)
            image.info["exif"] = exif or b""
        yield image


def _open(source: PathLike | Encoded) -> IO[bytes]:
    if isinstance(source, Encoded):
        return io.BytesIO(source.content)
    if not stat.S_ISREG(mode := Path(source).stat().st_mode):
        raise UnfitError("it is a folder" if stat.S_ISDIR(mode) else "not a file")
    return Path(source).open("rb")


@contextmanager
def out_of_memory(source: Source) -> Iterator[None]:
    """Blame a lack of memory within on this image, as an `ImageError`, so that a batch goes on."""
    try:
        yield
    except (MemoryError, cv2.error) as error:
        if isinstance(error, cv2.error) and not re.search("Insufficient mem|bad.alloc", str(error)):
            raise
        raise ImageError(f"{label_of(source)}: {_reason(MemoryError())}") from None


def _identify(file: IO[bytes]) -> Image.Image:
    if (image := read_header(file)) is not None:
        return image
    if (size := tiff_size(file)) is None:
        raise UnidentifiedImageError
    _check_size(*size)
    return decode_deep(file)


def _checked_array(array: Pixels) -> Pixels:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.shape[2:] not in ((), (3,), (4,)) or array.ndim < 2 or array.dtype.kind not in "biuf":
        raise ImageError(
            "an image array must be numbers of shape (H, W), (H, W, 3) or (H, W, 4), "
            f"not {array.dtype} of shape {array.shape}"
        )
    if array.dtype == np.uint8 and 0 < array.size <= MAX_PIXELS:
        return array
    with _explained(array):
        _check_size(*array.shape[:2])
        return to_eight_bits(array)


def _check_size(one: int, other: int) -> None:
    if one * other > MAX_PIXELS:
        raise Image.DecompressionBombError(f"over the limit of {MAX_PIXELS // 10**6} megapixels")
    if one * other == 0:
        raise UnfitError("it has no pixels")


def _decode(image: Image.Image, zoom_for: Callable[[int, int], int], color: bool) -> Photo:
    _check_size(*image.size)
    short, long = sorted(image.size)
    zoom = zoom_for(short, long)
    mode = "RGB" if color else "L"
    if image.format == "JPEG":  # HEIC would answer with a thumbnail, of any size
        image.draft(mode, (max(image.width // zoom, 1), max(image.height // zoom, 1)))
    elif image.format == "TIFF":  # it applies Pillow's own pixel limit unless it is given memory
        image.im = Image.new(image.mode, stored_size(image.getexif()), None).im
    image.load()
    turn = _turn_to_upright(image)
    note: Any = image.info.get(NOTE_KEY)
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(to_eight_bits(np.asarray(image)))
    elif image.mode == "LAB":
        image = image.convert("RGB")
    elif image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new(mode, image.size, "white")
        image.paste(layer.convert(mode), mask=layer.getchannel("A"))
    if image.mode != mode:
        image = image.convert(mode)
    if turn is not None:
        image = image.transpose(turn)
    shape = (long, short) if image.height > image.width else (short, long)
    left = zoom // round(long / max(image.size))
    return Photo(np.asarray(image.reduce(left) if left > 1 else image), shape, zoom, note)


def _turn_to_upright(image: Image.Image) -> Image.Transpose | None:
    """Faulty metadata costs no picture. `exif_transpose` would rewrite, and fail on, any tag."""
    with suppress(Exception):
        return _TO_UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation))
    return None


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # decoders raise nearly every kind on a damaged file
        raise ImageError(f"{label_of(source)}: {_reason(error)}") from error


def _reason(error: Exception) -> str:
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return f"{str(error).partition(',')[0]}: shrink it first"
    if isinstance(error, MemoryError):
        return "too large for the memory that is free: shrink it first"
    if isinstance(error, UnidentifiedImageError):
        return "not an image, or not in a format that can be read"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    detail = " ".join(str(error).split())
    return detail if isinstance(error, UnfitError) else f"damaged or cut short ({detail})"
