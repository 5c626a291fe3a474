"""Training data: labeled feature vectors, and how they change when a face is shifted a little."""

import cmath
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.detection.geometry import CropTemplate, SimilarityTransform, warp
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import FUNCTION, PIXELS, Features
from eigenfaces.parallel import map_batches
from eigenfaces.progress import track

_COPIES = 2
_MOST_COPIED = 1000
"""The copies of this many faces are enough to estimate their covariance."""


@dataclass(frozen=True, eq=False)
class Samples:
    """What a face space is fitted to.

    Attributes
    ----------
    features : Features
    vectors : (M, D) array
    labels : (M,) array
        Each face's person, numbered from 0.
    changes : (N, D) array or None
        The vector of an altered copy of a face, less that of the face. LDA adds their covariance
        to that within people, so it can learn from one photo a person.
    changed : (N,) array or None
        The face that each copy was made from.
    """

    features: Features
    vectors: Floats
    labels: Integers
    changes: Floats | None = None
    changed: Integers | None = None

    def take(self, chosen: Integers) -> "Samples":
        """Only these faces, with their people numbered from 0 again."""
        labels = np.unique(self.labels[chosen], return_inverse=True)[1]
        if self.changes is not None and self.changed is not None:
            places = np.full(len(self.vectors), -1)
            places[chosen] = np.arange(len(chosen))
            if (kept := places[self.changed] >= 0).any():
                changed = places[self.changed[kept]]
                return Samples(
                    self.features, self.vectors[chosen], labels, self.changes[kept], changed
                )
        return Samples(self.features, self.vectors[chosen], labels)


def make_samples(
    features: Features, faces: Sequence[Face], labels: Integers, *, augment: bool
) -> Samples:
    """Extract the faces' vectors; with `augment`, also those of slightly shifted copies."""
    vectors = extract_all(features, faces)
    if not augment:
        return Samples(features, vectors, labels)
    chosen = np.arange(0, len(faces), -(-len(faces) // _MOST_COPIED))
    copies = [copy for index in chosen.tolist() for copy in _shifted(faces[index])]
    changed = np.repeat(chosen, _COPIES)
    changes = extract_all(features, copies) - vectors[changed]
    return Samples(features, vectors, labels, changes, changed)


def extract_all(features: Features, faces: Sequence[Face]) -> Floats:
    """The vectors of many faces, on every core."""
    if features.kind in (PIXELS, FUNCTION):  # too quick to share out, or perhaps not thread-safe
        return features.vectors(faces)
    rows = track(map_batches(features.vectors, faces, 32), "Extracting features", len(faces))
    return np.fromiter(rows, np.dtype((np.float32, features.length)), len(faces))


def _shifted(face: Face) -> list[Face]:
    """Copies moved, rotated and scaled by about the error of framing or aligning a face.

    The same face always gives the same copies, so the order of enrolling makes no difference.
    """
    rng = np.random.default_rng(zlib.crc32(face.crop.tobytes()))
    height, width = face.crop.shape
    center = complex(width - 1, height - 1) / 2
    template = CropTemplate(width, height, SimilarityTransform(center, 1))
    pixels = 0.025 * width if face.landmarks is None else 1.5
    transforms = [
        SimilarityTransform(center + shift, cmath.exp(log_scale_and_angle))
        for shift, log_scale_and_angle in rng.normal(size=(_COPIES, 4)).view(complex)
        * (pixels, 0.04)
    ]
    return [face._replace(crop=warp(face.crop, each, template)) for each in transforms]
