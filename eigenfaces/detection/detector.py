"""Face detection: propose windows, verify and align each, and suppress duplicates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.archive import read_archive, shipped
from eigenfaces.arrays import Pixels, Points
from eigenfaces.detection.convnet import ConvNet
from eigenfaces.detection.geometry import Mipmap, SimilarityTransform, warp
from eigenfaces.detection.landmarks import PATCH, regress
from eigenfaces.detection.suppression import overlap, suppress
from eigenfaces.detection.windows import QUARTER_TURNS, propose, propose_upright
from eigenfaces.parallel import batches

_PROPOSAL_THRESHOLD = -1.0
"""The log odds above which a window is verified. Lower takes longer, and finds few more."""
_TURNED_THRESHOLD = 0.5
"""The same for a face that is sideways or upside down. That is rarer, so it asks for more."""
_FACE_THRESHOLD = 2.5
"""The verifier's log odds above which a patch is a face. Under 0.5% of faceless tuning photos
reach it. A detection's score is its log odds less this."""
_HOPELESS = -4.0
"""A first score below this seldom rises above zero once the patch is aligned."""
_SURE = 3.0
"""A score that almost nothing but a well-aligned face reaches."""
_RUN = 32
"""A face seldom ranks below this many false proposals, and a large photo has hundreds."""
_SMOOTH = 3
"""The best proposals are cut as in training, since they align a portrait's subject. The rest, of
which most are dismissed, are cut from a mipmap in about a quarter of the time."""
_TURNED_TRIES = 2
"""The proposals verified at each quarter turn. The best face is enough to show a photo's turn."""
_STILL = 0.04
"""A face that moved less than this share of its width was aligned well enough in one pass."""
_CROP_FRAMINGS = (0.42, 0.55, 0.28, 0.19)
"""Eye distances to try in a ready crop, as shares of its width, from the usual to the loose."""
_UNDO_TURN = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


class Detection(NamedTuple):
    """An aligned place in an image.

    Attributes
    ----------
    landmarks : (5,) complex array
        The eyes, the nose and the mouth's corners, as in `MEAN_SHAPE`.
    transform : SimilarityTransform
        The fit to those landmarks, by which the face is aligned for recognition.
    head : SimilarityTransform
        The place and size of the head. It differs from `transform` for a face in profile.
    score : float
        The log odds of a face, less a threshold: it is a face if this is above zero.
    """

    landmarks: Points
    transform: SimilarityTransform
    head: SimilarityTransform
    score: float

    @classmethod
    def at(cls, landmarks: Points, score: float) -> "Detection":
        """The detection with these landmarks."""
        return cls(
            landmarks,
            SimilarityTransform.fit(landmarks),
            SimilarityTransform.fit_head(landmarks),
            score,
        )


@dataclass(frozen=True, eq=False)
class Detector:
    """A cascade of two convolutional networks, and a quick test for ready crops.

    Attributes
    ----------
    proposer : ConvNet
        Scores sliding windows; see `propose`.
    verifier : ConvNet
        Scores a proposal and places its landmarks; see `regress`.
    crop_test : ConvNet
        Scores the `thumbnails` of crops. Above zero, a crop is a face with no need to align it.
    """

    proposer: ConvNet
    verifier: ConvNet
    crop_test: ConvNet

    def find(
        self, image: Pixels, smallest: float, known: Sequence[Detection] = ()
    ) -> list[Detection]:
        """Find every face in an image, whichever way up it is.

        If a face is sideways or upside down, the image is turned and searched again. It then
        gives the very faces that it would have given upright.

        Parameters
        ----------
        image : (H, W) uint8 array
        smallest : float
            The width in pixels of the smallest face to look for. Some smaller ones are found too.
        known : sequence of Detection
            Faces found already, which are not aligned again.

        Returns
        -------
        list of Detection
            Each face once, largest first, in the coordinates of `image`.
        """
        thresholds = _PROPOSAL_THRESHOLD, *3 * [_TURNED_THRESHOLD]
        upright, *others = propose(self.proposer, image, smallest, thresholds)
        mipmap = Mipmap(image)
        faces = distinct([*known, *self._verify(mipmap, _uncovered(upright, known))])
        for turn, starts in enumerate(others, 1):
            if self._verify(mipmap, _uncovered(starts, faces)[:_TURNED_TRIES], smooth=0):
                faces = distinct([*faces, *self._find_turned(image, smallest, turn)])
        return faces

    def examine(self, image: Pixels, start: SimilarityTransform) -> Detection:
        """Align and score whatever lies near `start`, be it a face or not."""
        (found,) = self._regress([warp(image, start, PATCH)], [start])
        return self._refine(image, [found.head])[0] if found.score > _HOPELESS else found

    def follow(self, image: Pixels, before: SimilarityTransform) -> Detection:
        """Like `examine`, but quicker for a face that has hardly moved since the last frame."""
        (found,) = self._refine(image, [before])
        if abs(found.head.center - before.center) > _STILL * before.width:
            (found,) = self._refine(image, [found.head])
        return found

    def align_crop(self, image: Pixels, enough: float = _SURE) -> Detection:
        """Align an image that is one face already, however loosely it is framed.

        Parameters
        ----------
        image : (H, W) uint8 array
        enough : float
            The search over framings ends at the first score above this.

        Returns
        -------
        Detection
            The best that was tried, which need not be a face.
        """
        height, width = image.shape
        tries = []
        for share in _CROP_FRAMINGS:
            tries.append(self.examine(image, _framed(image, share)))
            if tries[-1].score > enough:
                break
        else:
            tries += self.find(image, max(0.4 * min(width, height), 0.05 * max(width, height), 20))
        return max(tries, key=lambda found: found.score)

    def show_faces(self, crops: Sequence[Pixels]) -> list[bool]:
        """Whether ready crops are faces. One that is surely so at first sight is not aligned."""
        starts = [_framed(crop, _CROP_FRAMINGS[0]) for crop in crops]
        firsts = self._regress(list(map(warp, crops, starts, repeat(PATCH))), starts)
        return [
            first.score > _SURE / 2 or self.align_crop(crop, enough=0).score > 0
            for crop, first in zip(crops, firsts, strict=True)
        ]

    def _verify(
        self, mipmap: Mipmap, starts: Sequence[SimilarityTransform], smooth: int = _SMOOTH
    ) -> list[Detection]:
        """Align and score proposals, best first, until a whole run of them holds no face."""
        faces: list[Detection] = []
        for run in batches(starts, _RUN):
            patches = [warp(mipmap.image, start, PATCH) for start in run[:smooth]]
            patches += [mipmap.warp(start, PATCH) for start in run[smooth:]]
            rough = distinct(self._regress(patches, run, above=_HOPELESS))
            fine = self._refine(mipmap.image, [each.head for each in rough])
            if not any(each.score > 0 for each in fine):
                break
            faces += [each for each in fine if each.score > 0]
            smooth = 0
        return faces

    def _refine(self, image: Pixels, starts: Sequence[SimilarityTransform]) -> list[Detection]:
        """The careful pass of the verifier, on smooth patches and their mirror images."""
        return self._regress([warp(image, start, PATCH) for start in starts], starts, mirror=True)

    def _regress(
        self,
        patches: Sequence[Pixels],
        starts: Sequence[SimilarityTransform],
        *,
        mirror: bool = False,
        above: float = -np.inf,
    ) -> list[Detection]:
        """One pass of the verifier. Only the detections that score `above` a limit are given."""
        if not starts:
            return []
        landmarks, log_odds = regress(self.verifier, patches, starts, mirror=mirror)
        scores = enumerate((log_odds - _FACE_THRESHOLD).tolist())
        return [Detection.at(landmarks[place], score) for place, score in scores if score > above]

    def _find_turned(self, image: Pixels, smallest: float, turn: int) -> list[Detection]:
        """The faces that are upright once `turn` clockwise quarter turns have been undone."""
        view = cv2.rotate(image, _UNDO_TURN[turn])
        starts = propose_upright(self.proposer, view, smallest, _PROPOSAL_THRESHOLD)
        middle, view_middle = (complex(a.shape[1] - 1, len(a) - 1) / 2 for a in (image, view))
        return [
            Detection.at((face.landmarks - view_middle) * QUARTER_TURNS[turn] + middle, face.score)
            for face in self._verify(Mipmap(view), starts)
        ]


def distinct(detections: Sequence[Detection]) -> list[Detection]:
    """The detections that survive non-maximum suppression, largest first."""
    kept = suppress(
        [each.head.center for each in detections],
        [each.head.width for each in detections],
        [each.score for each in detections],
    )
    return sorted((detections[index] for index in kept), key=lambda each: -each.head.width)


def _framed(crop: Pixels, share: float) -> SimilarityTransform:
    """Where a face lies in a ready crop, if its eye distance is this share of the shorter side."""
    height, width = crop.shape
    eyes = share * min(width, height)
    return SimilarityTransform(complex(width, height + 0.6 * eyes) / 2, eyes)


def _uncovered(
    starts: Sequence[SimilarityTransform], faces: Sequence[Detection]
) -> list[SimilarityTransform]:
    """The starts that are not at the place and size of a sure face."""
    sure = [face.head for face in faces if face.score > _SURE]
    if not (sure and starts):
        return list(starts)
    centers, widths = np.array([(start.center, start.width) for start in starts]).T
    covered = np.zeros(len(starts), bool)
    for face in sure:
        covered |= overlap(face.center, face.width, centers, widths.real, ratio=2)
    return [start for start, hidden in zip(starts, covered, strict=True) if not hidden]


@cache
def shipped_detector() -> Detector:
    """The detector in ``models/``, read on first use."""
    return read_archive(Detector, shipped("detector.npz"), "the shipped face detector")
