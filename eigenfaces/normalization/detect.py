"""Listing the faces in an image, with no gallery."""

from dataclasses import dataclass, field

from eigenfaces.detection.geometry import Box
from eigenfaces.images.read import Source
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer


@dataclass(frozen=True)
class DetectedFace:
    """A face in an image. A model's `project`, `normalize` and `reconstruct` take it.

    Attributes
    ----------
    number : int
        From 1, left to right.
    box : Box
    landmarks : five (x, y) pairs
        The eyes, the nose and the mouth's corners in the image; of each pair, the left one first.
    face : Face
        The aligned crop.
    """

    number: int
    box: Box
    landmarks: tuple[tuple[float, float], ...]
    face: Face = field(repr=False, compare=False)


def detect(image: Source, *, min_face: int | None = None) -> list[DetectedFace]:
    """Find every face in an image.

    Parameters
    ----------
    image : path, array, bytes or open file
    min_face : int, optional
        The width in pixels of the smallest face to look for.

    Returns
    -------
    list of DetectedFace
        From left to right; empty if there is none.

    Raises
    ------
    ImageError
        If the image cannot be read.
    """
    found = []
    for face in Normalizer(min_face=min_face).faces(image):
        assert face.number is not None
        assert face.image_landmarks is not None
        points = tuple((round(p.real, 1), round(p.imag, 1)) for p in face.image_landmarks.tolist())
        found.append(DetectedFace(face.number, face.box, points, face))
    return sorted(found, key=lambda each: each.number)
