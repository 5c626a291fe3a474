"""Pictures as text, for a page or for JSON."""

from base64 import b64encode
from io import BytesIO

from PIL import Image

from eigenfaces.arrays import Pixels


def picture_address(pixels: Pixels, side: int = 400) -> str:
    """A picture as a JPEG in a ``data:`` address, shrunk to at most this side."""
    image = Image.fromarray(pixels)
    image.thumbnail((side, side))
    image.save(file := BytesIO(), "JPEG", quality=88)
    return f"data:image/jpeg;base64,{b64encode(file.getvalue()).decode()}"
