"""The last step of normalization: a face becomes a vector."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.geometry import MEAN_SHAPE, CropTemplate, SimilarityTransform, warp
from eigenfaces.detection.hog import fold, log_level, orientation_maps, pool, unit_root
from eigenfaces.normalization.face import CROP, Face

PICTURE = CropTemplate(46, 56, SimilarityTransform(22.5 + 31j, 21))
"""The one size of the pixel methods: half of ORL's 92×112, which loses them no accuracy."""


@dataclass(frozen=True)
class View:
    """One look at a face through gradient maps.

    Attributes
    ----------
    frame : CropTemplate
        What is cut out of an aligned face. A face taken as it is only gets the frame's size.
    grid : (int, int)
        The rows and columns of cells over which the maps are pooled.
    reach, floor, band : float
        See `orientation_maps` and `log_level`.
    bent : bool
        Whether each landmark is pulled to its usual place, which undoes some of a head's turn.
    weight : float
        The length of its part of the vector. Hair counts for less: it changes, and is shared.
    """

    frame: CropTemplate
    grid: tuple[int, int]
    reach: float
    floor: float
    band: float = 0
    bent: bool = False
    weight: float = 1

    def cut(self, face: Face) -> Pixels:
        """The part of the face that this view looks at."""
        view = _cut(face, self.frame)
        if not self.bent or face.landmarks is None:
            return view
        places, pulls = self._bending
        moves = (CROP.transform.to_face(face.landmarks) - MEAN_SHAPE) * self.frame.transform.axis
        sources = places + pulls @ moves.astype(np.complex64).view(np.float32).reshape(5, 2)
        sources = sources.reshape(*view.shape, 2)
        return cv2.remap(view, sources, _NO_MAP, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def maps(self, face: Face) -> Floats:
        """Twelve maps of edges and lines at unit local contrast: (12, height, width)."""
        level = log_level(self.cut(face), self.band)
        return orientation_maps(level, reach=self.reach, floor=self.floor, ridges=True)

    def vector(self, face: Face, left: float) -> Floats:
        """The maps pooled, rooted and folded, with this share from the left half."""
        return self.weight * fold(unit_root(pool(self.maps(face), *self.grid)), left).ravel()

    @cached_property
    def _bending(self) -> tuple[Floats, Floats]:
        """Each pixel's place, and how far it follows each landmark (Gaussian interpolation)."""
        y, x = np.indices((self.frame.height, self.frame.width), np.float32).reshape(2, -1)
        points = np.concatenate([MEAN_SHAPE, self.frame.transform.to_face(x + 1j * y)])
        kernel = np.exp(-(np.abs(points[:, None] - MEAN_SHAPE) ** 2) / 0.6)
        pulls = kernel[5:] @ np.linalg.inv(kernel[:5] + 0.02 * np.eye(5))
        return np.stack([x, y], axis=1), pulls.astype(np.float32)


_NO_MAP: Any = None
_INNER = View(
    CropTemplate(76, 92, SimilarityTransform(37.5 + 45.5j, 40)),
    (15, 12),
    reach=4.8,
    floor=0.02,
    bent=True,
)
_DETAIL = View(
    CropTemplate(58, 67, SimilarityTransform(28.5 + 33j, 28)),
    (16, 14),
    reach=2,
    floor=1e-3,
    band=0.6,
    weight=1.2,
)
_SHAPE = View(
    CropTemplate(30, 36, SimilarityTransform(14.5 + 19j, 11)),
    (12, 10),
    reach=2,
    floor=0.02,
    weight=0.6,
)
_HEAD = View(
    CropTemplate(50, 59, SimilarityTransform(24.5 + 32.2j, 16)),
    (12, 10),
    reach=2,
    floor=0.01,
    weight=0.4,
)
_FINE = View(CropTemplate(84, 96, CROP.transform), (48, 42), reach=2, floor=1e-4, band=0.6)
_COARSE = View(CropTemplate(42, 48, CROP.transform), (10, 10), reach=8, floor=0.02)

PIXELS = "pixels"
ALIGNED = "aligned gradients"
VIEWS: dict[str, tuple[View, ...]] = {
    PIXELS: (),
    ALIGNED: (_INNER, _DETAIL, _SHAPE, _HEAD),
    "fine gradients": (_FINE,),
    "coarse gradients": (_COARSE,),
    "mixed gradients": (_FINE, _COARSE),
}
"""The descriptions of a face, by the name that a model file stores."""


def describe(faces: Sequence[Face], description: str) -> Floats:
    """Each face as one row of float32."""
    if description == PIXELS:
        return pixel_rows(pictures(faces))
    rows = np.empty((len(faces), dimensions(description)), np.float32)
    for face, row in zip(faces, rows, strict=True):
        left = _left_share(face)
        np.concatenate([view.vector(face, left) for view in VIEWS[description]], out=row)
    return rows


def dimensions(description: str) -> int:
    """The length of a description's vectors."""
    cells = sum(6 * view.grid[0] * view.grid[1] for view in VIEWS[description])
    return cells or PICTURE.width * PICTURE.height


def pictures(faces: Sequence[Face]) -> Pixels:
    """The faces at one size and center: (N, 56, 46)."""
    small = np.empty((len(faces), PICTURE.height, PICTURE.width), np.uint8)
    for index, face in enumerate(faces):
        small[index] = _cut(face, PICTURE)
    return small


def pixel_rows(small: Pixels) -> Floats:
    """Stretch each picture so that its darkest pixel is 0 and its brightest 1: (N, 2576)."""
    flat = small.reshape(len(small), PICTURE.width * PICTURE.height)
    lifted = flat - flat.min(axis=1, keepdims=True)
    rows: Floats = lifted.astype(np.float32)
    rows *= np.float32(1) / np.maximum(lifted.max(axis=1, keepdims=True), 1)
    return rows


def _left_share(face: Face) -> float:
    """A turned head shows one side better: the one that its nose points away from."""
    if face.landmarks is None:
        return 0.5
    turn = (face.landmarks[2].real - CROP.transform.center.real) * 1.25 / abs(CROP.transform.axis)
    return 0.5 + 0.5 * math.tanh(2 * turn)


def _cut(face: Face, frame: CropTemplate) -> Pixels:
    if face.landmarks is None:
        return cv2.resize(face.crop, (frame.width, frame.height), interpolation=cv2.INTER_AREA)
    return warp(face.crop, CROP.transform, frame)
