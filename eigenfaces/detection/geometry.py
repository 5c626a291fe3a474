"""Where a face is: landmarks, poses, boxes, and the warp that cuts a face out."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.arrays import Pixels, Points

MEAN_SHAPE: Points = np.array([-0.5 - 0.53j, 0.5 - 0.53j, 0.06j, -0.43 + 0.5j, 0.43 + 0.5j])
"""Eyes, nose and mouth corners of an upright face, in eye distances from their center."""

FACE_WIDTH = 2.2
"""The width of a face from cheek to cheek, in eye distances."""

_SHAPE_DUAL = MEAN_SHAPE.conj() / np.sum(np.abs(MEAN_SHAPE) ** 2)


class Box(NamedTuple):
    """A rectangle in pixels."""

    x: int
    y: int
    width: int
    height: int


class SimilarityTransform(NamedTuple):
    """A face's center in an image, and the step from its left eye to its right."""

    center: complex
    axis: complex

    @classmethod
    def fit(cls, landmarks: Points) -> "SimilarityTransform":
        """The pose that lays the mean shape nearest to five landmarks."""
        return cls(complex(landmarks.sum()) / 5, complex(landmarks @ _SHAPE_DUAL))

    @property
    def width(self) -> float:
        """The width of the face in pixels."""
        return FACE_WIDTH * abs(self.axis)

    def to_image(self, points: Points) -> Points:
        """Carry points from face coordinates into the image."""
        return points * self.axis + self.center

    def to_face(self, points: Points) -> Points:
        """Carry points from the image into face coordinates."""
        return (points - self.center) / self.axis

    def overlaps(self, other: "SimilarityTransform") -> bool:
        """Whether the two are too close to be different faces."""
        return abs(self.center - other.center) < 0.5 * max(self.width, other.width)

    def box(self, shape: tuple[int, ...]) -> Box:
        """The face from brow to chin, cut to an image of this shape."""
        middle = self.center - 0.1j * self.axis
        reach = self.width / 2
        left, right = (min(max(middle.real + d, 0), shape[1]) for d in (-reach, reach))
        top, bottom = (min(max(middle.imag + 1.25 * d, 0), shape[0]) for d in (-reach, reach))
        return Box(int(left), int(top), int(right) - int(left), int(bottom) - int(top))


class CropTemplate(NamedTuple):
    """A standard picture of a face: its size, and the face's pose within it."""

    width: int
    height: int
    transform: SimilarityTransform


def warp(image: Pixels, pose: SimilarityTransform, frame: CropTemplate) -> Pixels:
    """Resample the face at `pose` into `frame`, repeating the image's edge beyond it."""
    step = pose.axis / frame.transform.axis
    origin = pose.center - frame.transform.center * step
    if abs(step) > 1.25:
        image, origin, step = _smooth_region(image, origin, step, frame)
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    return cv2.warpAffine(
        image,
        matrix,
        (frame.width, frame.height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _smooth_region(
    image: Pixels, origin: complex, step: complex, frame: CropTemplate
) -> tuple[Pixels, complex, complex]:
    """Blur away, around the face only, the detail that shrinking would alias."""
    corners = [
        origin + step * complex(x, y) for x in (-2, frame.width + 2) for y in (-2, frame.height + 2)
    ]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    left = min(max(int(min(xs)), 0), image.shape[1] - 1)
    top = min(max(int(min(ys)), 0), image.shape[0] - 1)
    region = image[top : max(int(max(ys)), top) + 1, left : max(int(max(xs)), left) + 1]
    origin -= complex(left, top)
    sharpness = 0.25  # the variance of a pixel's own blur, in its own pixels
    while abs(step) >= 2:
        region, origin, step = cv2.pyrDown(region), origin / 2, step / 2
        sharpness = (sharpness + 1) / 4
    missing = 0.25 * abs(step) ** 2 - sharpness
    if missing > 0.1:
        region = cv2.GaussianBlur(region, (5, 5), math.sqrt(missing))
    return region, origin, step
