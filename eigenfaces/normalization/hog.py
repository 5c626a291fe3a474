"""HOG features: histograms of oriented gradients (Dalal and Triggs, 2005), which ignore the light.

They depart from the paper in four ways. Gradients are taken of the log of the grey level and
divided by the local contrast (Tan and Triggs, 2010). Four channels of line strength join the eight
orientations. Square roots replace block normalization. And the right half of the face is mirrored
and added to the left. They are computed nine times as fast as by `skimage.feature.hog`.

Stored models name a descriptor, so its numbers must never change: add a new name instead.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.geometry import MEAN_SHAPE, CropTemplate, SimilarityTransform
from eigenfaces.detection.hog import fold, log_level, orientation_maps, pool, unit_root
from eigenfaces.normalization.face import CROP, Face

_NO_SECOND_MAP: Any = None


@dataclass(frozen=True)
class Region:
    """A part of the face, and how its histograms are taken.

    Attributes
    ----------
    template : CropTemplate
        What is cut out of an aligned face. A face with no landmarks is only resized to its size.
    grid : (int, int)
        The rows and columns of cells.
    reach, floor : float
        Gradients are divided by their mean size within a Gaussian of σ = `reach` pixels, plus
        `floor`, under which contrast counts as noise.
    band : float
        The σ, in pixels, of a difference-of-Gaussians filter that comes first; 0 for none.
    warped : bool
        Whether each landmark is pulled to its mean position, which undoes some of a head's turn.
    weight : float
        The length of this region's part of the vector.
    """

    template: CropTemplate
    grid: tuple[int, int]
    reach: float
    floor: float
    band: float = 0
    warped: bool = False
    weight: float = 1

    def cut(self, face: Face) -> Pixels:
        """This region of a face, as a grey picture."""
        picture = face.resample(self.template)
        if not self.warped or face.landmarks is None:
            return picture
        positions, basis = self._interpolation
        shifts = (
            CROP.transform.to_face(face.landmarks) - MEAN_SHAPE
        ) * self.template.transform.axis
        sources = positions + basis @ shifts.astype(np.complex64).view(np.float32).reshape(5, 2)
        return cv2.remap(
            picture,
            sources.reshape(*picture.shape, 2),
            _NO_SECOND_MAP,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )

    def channels(self, face: Face) -> Floats:
        """Eight orientations and four kinds of line, at every pixel: (12, height, width)."""
        level = log_level(self.cut(face), self.band)
        return orientation_maps(level, reach=self.reach, floor=self.floor, ridges=True)

    def vector(self, face: Face, left_weight: float) -> Floats:
        """Average the channels over the grid, take square roots, and add the mirrored right half
        to the left. `left_weight` is the left half's share, from 0 to 1.
        """
        histograms = unit_root(pool(self.channels(face), *self.grid))
        return self.weight * fold(histograms, left_weight).ravel()

    @cached_property
    def _interpolation(self) -> tuple[Floats, Floats]:
        """Each pixel's position, and the weights that spread five landmarks' shifts over them all.

        This is Gaussian radial basis interpolation, solved once for all faces. SciPy's
        `RBFInterpolator` gives the same, but importing it doubles the time of a command.
        """
        y, x = np.indices((self.template.height, self.template.width), np.float32).reshape(2, -1)
        points = np.concatenate([MEAN_SHAPE, self.template.transform.to_face(x + 1j * y)])
        kernel = np.exp(-(np.abs(points[:, None] - MEAN_SHAPE) ** 2) / 0.6)
        basis = kernel[5:] @ np.linalg.inv(kernel[:5] + 0.02 * np.eye(5))
        return np.stack([x, y], axis=1), basis.astype(np.float32)


def _template(width: int, height: int, center: complex, eye_distance: float) -> CropTemplate:
    return CropTemplate(width, height, SimilarityTransform(center, eye_distance))


# The outer regions weigh less, since hair changes, and strangers share it.
_INNER = Region(_template(76, 92, 37.5 + 45.5j, 40), (15, 12), 4.8, 0.02, warped=True)
_DETAIL = Region(_template(58, 67, 28.5 + 33j, 28), (16, 14), 2, 1e-3, band=0.6, weight=1.2)
_OUTLINE = Region(_template(30, 36, 14.5 + 19j, 11), (12, 10), 2, 0.02, weight=0.6)
_HEAD = Region(_template(50, 59, 24.5 + 32.2j, 16), (12, 10), 2, 0.01, weight=0.4)
_FINE = Region(CropTemplate(84, 96, CROP.transform), (48, 42), 2, 1e-4, band=0.85)
_SHARP = replace(_FINE, band=0.6)
_COARSE = Region(CropTemplate(42, 48, CROP.transform), (10, 10), 8, 0.02)

HOG, FINE_HOG, COARSE_HOG, MIXED_HOG = "hog", "fine hog", "coarse hog", "mixed hog"
SHARP_HOG = "sharp hog"
DESCRIPTORS: dict[str, tuple[Region, ...]] = {
    HOG: (_INNER, _DETAIL, _OUTLINE, _HEAD),
    FINE_HOG: (_FINE,),
    COARSE_HOG: (_COARSE,),
    MIXED_HOG: (_SHARP, _COARSE),
    SHARP_HOG: (_SHARP,),
}
"""The first is for faces with landmarks. Without them, the fine grid withstands any light but
needs crops that line up, and the coarse grid forgives pose. The last is the fine grid of
format-1 models, which lets through more of the noise in shadows."""


def hog_vectors(faces: Sequence[Face], descriptor: str) -> Floats:
    """Each face as one row of float32."""
    rows = np.empty((len(faces), hog_length(descriptor)), np.float32)
    for face, row in zip(faces, rows, strict=True):
        left_weight = _left_weight(face)
        np.concatenate(
            [part.vector(face, left_weight) for part in DESCRIPTORS[descriptor]], out=row
        )
    return rows


def hog_length(descriptor: str) -> int:
    """The length of a descriptor's vectors: twelve channels for half of the cells."""
    return sum(6 * math.prod(region.grid) for region in DESCRIPTORS[descriptor])


def _left_weight(face: Face) -> float:
    """A turned head shows one side better: the one that its nose points away from."""
    if face.landmarks is None:
        return 0.5
    nose_offset = (face.landmarks[2].real - CROP.transform.center.real) / abs(CROP.transform.axis)
    return 0.5 + 0.5 * math.tanh(2.5 * nose_offset)
