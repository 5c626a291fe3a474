"""Pixel features: every face at one size and center, with its brightness and contrast evened."""

import math
from collections.abc import Sequence

import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.geometry import CropTemplate, SimilarityTransform
from eigenfaces.normalization.face import Face

DEFAULT_SIZE = (46, 56)
"""Width and height: half of ORL's 92×112, which costs the pixel methods no accuracy."""


def picture_template(size: tuple[int, int] = DEFAULT_SIZE) -> CropTemplate:
    """Where an aligned face lies in a picture of this size: framed as ORL's are."""
    width, height = size
    center = complex(width / 2 - 0.5, height * 0.5625 - 0.5)
    eye_distance = 21 * math.sqrt(width * height / math.prod(DEFAULT_SIZE))
    return CropTemplate(width, height, SimilarityTransform(center, eye_distance))


def resize_faces(faces: Sequence[Face], size: tuple[int, int] = DEFAULT_SIZE) -> Pixels:
    """The faces as (N, height, width) grey pictures."""
    template = picture_template(size)
    pictures = np.empty((len(faces), template.height, template.width), np.uint8)
    for index, face in enumerate(faces):
        pictures[index] = face.resample(template)
    return pictures


def normalize_contrast(pictures: Pixels, contrast: str) -> Floats:
    """Bring 8-bit pictures, (N, height, width), to levels from 0 to 1.

    ``"none"`` divides by 255. ``"stretch"`` makes each picture's darkest pixel 0 and its brightest
    1, for a whole batch at once, which is 15 times as fast as scikit-image's `rescale_intensity`.
    ``"equalize"`` flattens each picture's histogram.
    """
    if contrast == "none":
        return pictures / np.float32(255)
    if contrast == "equalize":
        from skimage.exposure import equalize_hist

        return np.array([equalize_hist(picture) for picture in pictures], np.float32)
    lifted = pictures - pictures.min(axis=(1, 2), keepdims=True)
    levels: Floats = lifted.astype(np.float32)
    levels *= np.float32(1) / np.maximum(lifted.max(axis=(1, 2), keepdims=True), 1)
    return levels
