"""Landmarks by cascaded regression: look at the face, correct the guess, look again."""

from dataclasses import dataclass

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels, Points
from eigenfaces.detection.geometry import MEAN_SHAPE, CropTemplate, SimilarityTransform, warp
from eigenfaces.detection.hog import orientation_maps, pool, unit_root

GLIMPSE = CropTemplate(48, 48, SimilarityTransform(23.5 + 24.5j, 17))
SURROUNDINGS = CropTemplate(88, 88, SimilarityTransform(43.5 + 43.5j, 19))

_TONE = np.log(np.arange(256, dtype=np.float32) + 8)


def sketch(view: Pixels) -> Floats:
    """Coarse gradient maps of a small picture, as one unit vector."""
    level: Pixels = cv2.LUT(view, _TONE)
    maps = orientation_maps(level, reach=3, floor=0.01)
    return unit_root(pool(maps, 12, 12)).ravel()


def glimpse(image: Pixels, pose: SimilarityTransform) -> Floats:
    """The sketch of whatever lies at `pose`: what the aligner and the face test look at."""
    return sketch(warp(image, pose, GLIMPSE))


@dataclass(frozen=True, eq=False)
class Aligner:
    """One linear map a stage, from a glimpse to five landmarks in face coordinates.

    Attributes
    ----------
    weights : (stages, 10, features) array
    offsets : (stages, 10) array
    """

    weights: Floats
    offsets: Floats

    def step(self, stage: int, features: Floats, pose: SimilarityTransform) -> Points:
        """The landmarks that one stage reads from the glimpse taken at `pose`."""
        shift = (self.weights[stage] @ features + self.offsets[stage]).view(np.complex64)
        return pose.to_image(MEAN_SHAPE + shift)

    def refine(
        self, image: Pixels, start: SimilarityTransform, first_stage: int = 0
    ) -> tuple[Points, Floats]:
        """Find the landmarks near `start`; also return the last glimpse, for the face test."""
        patch = warp(image, start, SURROUNDINGS)
        pose = SURROUNDINGS.transform
        for stage in range(first_stage, len(self.weights)):
            features = glimpse(patch, pose)
            landmarks = self.step(stage, features, pose)
            pose = SimilarityTransform.fit(landmarks)
        return start.to_image(SURROUNDINGS.transform.to_face(landmarks)), features
