"""Telling an image's format by its first bytes.

Pillow's readers are called directly. `Image.open` would need two changes to the whole process: a
higher pixel limit for 200-megapixel photos, and a reader registered for HEIC.
"""

import pkgutil
import re
import struct
from contextlib import suppress
from typing import IO

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

IMAGE_ENDING = re.compile(
    r"\.(jpe?g|jfif|png|p[bgpn]m|gif|bmp|webp|tiff?|avif|hei[cf]|jp2)$", re.IGNORECASE
)


class Jpeg(JpegImageFile):
    """Pillow's reader, which would refuse a photo whose EXIF resolution has the wrong type."""

    def _read_dpi_from_exif(self) -> None:
        """The resolution is of no use here."""


_READERS = (
    (rb"\xff\xd8\xff", f"{__name__}:Jpeg"),
    (rb"\x89PNG", "PIL.PngImagePlugin:PngImageFile"),
    (rb"P[1-6fy]", "PIL.PpmImagePlugin:PpmImageFile"),
    (rb"GIF8", "PIL.GifImagePlugin:GifImageFile"),
    (rb"BM", "PIL.BmpImagePlugin:BmpImageFile"),
    (rb"RIFF....WEBP", "PIL.WebPImagePlugin:WebPImageFile"),
    (rb"II|MM", "PIL.TiffImagePlugin:TiffImageFile"),
    (rb"....ftyp(avi[fs]|mif1|msf1)", "PIL.AvifImagePlugin:AvifImageFile"),
    (rb"....ftyp(he[iv][cxms]|mif1|msf1)", "pillow_heif:HeifImageFile"),
    (rb"\xff\x4f\xff\x51|....jP  ", "PIL.Jpeg2KImagePlugin:Jpeg2KImageFile"),
)


def read_header(file: IO[bytes]) -> Image.Image | None:
    """The image in a file, not yet decoded; None if no reader takes it."""
    start = file.read(16)
    for signature, reader in _READERS:
        if re.match(signature, start, re.DOTALL):
            file.seek(0)
            with suppress(SyntaxError, IndexError, TypeError, struct.error):  # Pillow's "not mine"
                image: Image.Image = pkgutil.resolve_name(reader)(file)
                return image
    return None
