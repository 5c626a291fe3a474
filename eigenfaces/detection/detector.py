"""Face detection: propose windows, align each, and keep those that pass the face test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from eigenfaces.archive import read_archive, shipped
from eigenfaces.arrays import Pixels, Points
from eigenfaces.detection.face_classifier import FaceTest
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.detection.landmarks import Aligner
from eigenfaces.detection.perceptron import Classifier
from eigenfaces.detection.suppression import suppress
from eigenfaces.detection.windows import Proposer

_CROP_FRAMINGS = (0.38, 0.5, 0.28, 0.19)
"""Eye distances to try in a ready crop, as shares of its width, from the usual to the loose."""

_FINE_STAGE = 2
_SURE = 6.0
_BESIDE_A_CLEAR_FACE = 0.15
"""A photo that shows one face clearly shows real ones with at least this share of its score."""
_HOPELESS = -5.0


class Detection(NamedTuple):
    """An aligned place in an image. It is a face if its score is above zero."""

    landmarks: Points
    transform: SimilarityTransform
    face_distance: float
    score: float


@dataclass(frozen=True, eq=False)
class Detector:
    """The trained parts of the normalization stage."""

    proposer: Proposer
    aligner: Aligner
    test: FaceTest
    crop_test: Classifier

    def find(
        self, image: Pixels, smallest: float, known: Sequence[Detection] = ()
    ) -> list[Detection]:
        """Every face from about `smallest` pixels wide in a grey image, once, largest first.

        Those that are `known` already are not aligned again.
        """
        faces = list(known)
        for start in self.proposer.propose(image, smallest):
            sure = [face for face in faces if face.score > _SURE]
            if any(_covers(face.transform, start) for face in sure):
                continue
            if (found := self.examine(image, start)).score > 0:
                faces = distinct([*faces, found])
        least = _BESIDE_A_CLEAR_FACE * max((face.score for face in faces), default=0)
        return [face for face in faces if face.score > least]

    def examine(self, image: Pixels, start: SimilarityTransform) -> Detection:
        """Align whatever is near `start` and judge it; look twice unless it is hopeless."""
        found = self._look(image, start, 0)
        return self._look(image, found.transform, _FINE_STAGE) if found.score > _HOPELESS else found

    def follow(self, image: Pixels, before: SimilarityTransform) -> Detection:
        """`examine` for a face that has hardly moved, which the fine stages alone can find."""
        found = self._look(image, before, _FINE_STAGE)
        still = (
            found.score > _SURE
            and abs(found.transform.center - before.center) < 0.04 * before.width
        )
        return found if still else self.examine(image, before)

    def align_crop(self, image: Pixels, enough: float = _SURE) -> Detection:
        """Align an image that is one face already, however loosely it is framed.

        The search ends at the first score above `enough`.
        """
        height, width = image.shape
        tries = []
        for share in _CROP_FRAMINGS:
            eyes = share * min(width, height)
            tries.append(
                self.examine(
                    image, SimilarityTransform(complex(width, height + 0.6 * eyes) / 2, eyes)
                )
            )
            if tries[-1].score > enough:
                break
        else:
            tries += self.find(image, max(0.4 * min(width, height), 0.05 * max(width, height), 20))
        return max(tries, key=lambda found: found.score)

    def _look(self, image: Pixels, start: SimilarityTransform, first_stage: int) -> Detection:
        landmarks, features = self.aligner.refine(image, start, first_stage)
        return Detection(landmarks, SimilarityTransform.fit(landmarks), *self.test.judge(features))


def distinct(detections: Sequence[Detection]) -> list[Detection]:
    """The detections that survive non-maximum suppression, largest first."""
    kept = suppress(
        [each.transform.center for each in detections],
        [each.transform.width for each in detections],
        [each.score for each in detections],
    )
    return sorted((detections[index] for index in kept), key=lambda each: -each.transform.width)


def _covers(face: SimilarityTransform, other: SimilarityTransform) -> bool:
    return len(suppress([face.center, other.center], [face.width, other.width], [1, 0])) == 1


@cache
def shipped_detector() -> Detector:
    """The detector in ``models/``, read on first use."""
    return read_archive(Detector, shipped("detector.npz"), "the shipped face detector")
