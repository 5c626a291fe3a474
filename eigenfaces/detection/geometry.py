"""Where a face is: landmarks, similarity transforms, boxes, and the warp that cuts a face out.

A point is the complex number ``x + yj``, with y downward and pixel centers at whole numbers. A
rotation with a change of scale is then one multiplication.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.arrays import Pixels, Points

MEAN_SHAPE: Points = np.array([-0.5 - 0.53j, 0.5 - 0.53j, 0.06j, -0.43 + 0.5j, 0.43 + 0.5j])
"""Eyes, nose and mouth corners of an upright face, in eye distances from their centroid."""

FACE_WIDTH = 2.2
"""The width of a face from cheek to cheek, in eye distances."""

_LONG_FACE = 1.07
"""From eyes to mouth, in eye distances, a little over the mean shape's 1.03."""

_SHAPE_DUAL = MEAN_SHAPE.conj() / np.sum(np.abs(MEAN_SHAPE) ** 2)


class Box(NamedTuple):
    """A rectangle in pixels: its top-left corner and its size."""

    x: int
    y: int
    width: int
    height: int

    @property
    def words(self) -> str:
        """The box as ``width×height at x,y``."""
        return f"{self.width}×{self.height} at {self.x},{self.y}"


class SimilarityTransform(NamedTuple):
    """The map ``z ↦ axis · z + center`` from face coordinates, those of `MEAN_SHAPE`, to an image.

    Attributes
    ----------
    center : complex
        The centroid of the face's five landmarks.
    axis : complex
        The step from the eye on the left to the other: its length is the scale, and its angle the
        tilt.
    """

    center: complex
    axis: complex

    @classmethod
    def fit(cls, landmarks: Points) -> "SimilarityTransform":
        """Fit the mean shape m to landmarks z by least squares (Procrustes analysis).

        As m is centered, ``center = mean(z)`` and ``axis = Σ z·conj(m) / Σ |m|²`` (Dryden and
        Mardia, "Statistical Shape Analysis", 1998).

        Parameters
        ----------
        landmarks : (5,) complex array

        Returns
        -------
        SimilarityTransform
        """
        return cls(complex(landmarks.sum()) / 5, complex(landmarks @ _SHAPE_DUAL))

    @classmethod
    def fit_head(cls, landmarks: Points) -> "SimilarityTransform":
        """Like `fit`, but frame the head, however far it is turned to one side.

        In profile the landmarks crowd together at the front of the head. So the scale is at least
        that which the distance from eyes to mouth implies, and the center moves away from the nose
        by as much as the nose is off center.
        """
        center, axis = cls.fit(landmarks)
        left_eye, right_eye, nose, left_corner, right_corner = landmarks.tolist()
        least = abs(left_corner + right_corner - left_eye - right_eye) / 2 / _LONG_FACE
        yaw = ((nose - center) / axis).real
        return cls(center - yaw * axis, axis * max(least / abs(axis), 1))

    @property
    def width(self) -> float:
        """The width of the face in pixels."""
        return FACE_WIDTH * abs(self.axis)

    def to_image(self, points: Points) -> Points:
        """Map points from face coordinates to the image."""
        return points * self.axis + self.center

    def to_face(self, points: Points) -> Points:
        """Map points from the image to face coordinates."""
        return (points - self.center) / self.axis

    def box(self, shape: tuple[int, ...]) -> Box:
        """The bounding box from forehead to chin, clipped to an image of this (height, width)."""
        middle = self.center - 0.1j * self.axis
        across, down = self.width / 2, 1.25 * self.width / 2
        if abs(self.axis.imag) > abs(self.axis.real):  # the face lies on its side
            across, down = down, across
        left, right = (min(max(middle.real + d, 0), shape[1]) for d in (-across, across))
        top, bottom = (min(max(middle.imag + d, 0), shape[0]) for d in (-down, down))
        return Box(int(left), int(top), int(right) - int(left), int(bottom) - int(top))


class CropTemplate(NamedTuple):
    """A standard crop of a face.

    Attributes
    ----------
    width, height : int
        The crop's size in pixels.
    transform : SimilarityTransform
        Where the face lies in it.
    """

    width: int
    height: int
    transform: SimilarityTransform


def warp(image: Pixels, transform: SimilarityTransform, template: CropTemplate) -> Pixels:
    """Cut a face out of an image, by bilinear interpolation without aliasing.

    Parameters
    ----------
    image : (H, W) array
        Its edge is repeated where the crop reaches beyond it.
    transform : SimilarityTransform
        Where the face lies in the image.
    template : CropTemplate
        The crop's size, and where the face is to lie in it.

    Returns
    -------
    (template.height, template.width) array
    """
    origin, step = _sampling_grid(transform, template)
    if abs(step) > 1.25:
        image, origin, step = _smooth_region(image, origin, step, template)
    return _sample(image, origin, step, template)


class Mipmap:
    """An image and its halvings, from which many rough crops are cut quickly (Williams, 1983)."""

    def __init__(self, image: Pixels) -> None:
        self.image, self._levels = image, [image]

    def warp(self, transform: SimilarityTransform, template: CropTemplate) -> Pixels:
        """Like `warp`, from the level whose pixels are nearest in size to those of the crop."""
        origin, step = _sampling_grid(transform, template)
        levels, depth = self._levels, 0
        while abs(step) > 1.6 and min(levels[depth].shape) > 1:
            origin, step, depth = (origin - 0.5 - 0.5j) / 2, step / 2, depth + 1
            if depth == len(levels):
                levels.append(halve(levels[-1]))
        return _sample(levels[depth], origin, step, template)


def halve(image: Pixels) -> Pixels:
    """Average each square of four pixels."""
    return cv2.resize(image, None, None, 0.5, 0.5, cv2.INTER_LINEAR)


def _sampling_grid(
    transform: SimilarityTransform, template: CropTemplate
) -> tuple[complex, complex]:
    """Where in the image the crop's first pixel lies, and the step to the next in its row."""
    step = transform.axis / template.transform.axis
    return transform.center - template.transform.center * step, step


def _sample(image: Pixels, origin: complex, step: complex, template: CropTemplate) -> Pixels:
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    return cv2.warpAffine(
        image,
        matrix,
        (template.width, template.height),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _smooth_region(
    image: Pixels, origin: complex, step: complex, template: CropTemplate
) -> tuple[Pixels, complex, complex]:
    """Low-pass filter the region that is about to shrink; return it with its origin and step."""
    corners = [
        origin + step * complex(x, y)
        for x in (-2, template.width + 2)
        for y in (-2, template.height + 2)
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
