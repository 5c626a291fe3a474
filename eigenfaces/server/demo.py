"""The gallery of ``serve --demo``, and the photos to try on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.arrays import Pixels
from eigenfaces.evaluation.orl import load_orl
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.images.read import Encoded

_PEOPLE, _PHOTOS = 12, 5


class Demo(NamedTuple):
    """Photos that are not enrolled, by file name, and whom to credit for them."""

    samples: dict[str, Pixels]
    credit: str


@contextmanager
def demo_gallery() -> Iterator[tuple[Gallery, Demo]]:
    """A temporary gallery of ORL people, with new photos of them, of strangers and of a cup."""
    from skimage.data import coffee

    orl = load_orl()
    photos = orl.images.reshape(40, 10, *orl.images.shape[1:])
    first, second, third = photos[_PEOPLE + 1 : _PEOPLE + 4]
    together = [[photos[0, 7], first[8], photos[6, 9]], [photos[7, 6], photos[9, 9], second[8]]]
    samples = {"six people.jpg": np.block(together)}
    samples |= {f"new photo of s{n + 1}.jpg": photos[n, -1] for n in range(1, 6)}
    strangers = [*first[:3], *second[:3], third[0]]
    samples |= {f"stranger {n}.jpg": photo for n, photo in enumerate(strangers, 1)}
    samples["a cup of coffee.jpg"] = coffee()[20:356, 150:426]
    with TemporaryDirectory(prefix="eigenfaces-demo-") as folder:
        gallery = Gallery(Path(folder, "demo.db"))
        gallery.enroll_people({f"s{n + 1}": _as_files(photos[n, :_PHOTOS]) for n in range(_PEOPLE)})
        yield gallery, Demo(samples, orl.credit or "")


def _as_files(photos: Pixels) -> list[Encoded]:
    """One person's photos under ORL's own file names, which the gallery then shows."""
    files = (cv2.imencode(".pgm", photo)[1].tobytes() for photo in photos)
    return [Encoded(f"{number}.pgm", file) for number, file in enumerate(files, 1)]
