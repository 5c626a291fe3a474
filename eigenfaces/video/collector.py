"""Choosing sharp, varied views of one person from a stream of frames."""

from collections.abc import Sequence

import cv2
import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.images.read import digest_of
from eigenfaces.maths.lda import unit_length
from eigenfaces.normalization.subject import Subject
from eigenfaces.video.tracker import Sighting

WANTED_VIEWS = 8
LEAST_VIEWS = 3
SAME_PERSON = 0.45
"""Embeddings with a cosine below this may show two people."""

_WINDOW = 6
"""The sharpest of this many frames is considered: five times a second."""
_BLURRED = 0.4
"""A view with less than this share of the best recent sharpness is blurred by motion."""
_SAME_VIEW = 0.9
"""A view adds nothing if its embedding's cosine with an earlier one is above this."""
_PATIENCE = 3


class Collector:
    """Keeps the sharpest of every few frames, if it differs from the views it has.

    Someone who holds still is not kept waiting: after a few refusals a like view will do.
    """

    def __init__(self) -> None:
        self.views: list[Subject] = []
        self.advice = "look at the camera"
        self._embeddings: list[Floats] = []
        self._window: list[tuple[float, Sighting]] = []
        self._sharpest = 0.0
        self._refusals = 0

    @property
    def done(self) -> bool:
        """Whether there are views enough."""
        return len(self.views) >= WANTED_VIEWS

    def offer(self, sightings: Sequence[Sighting]) -> None:
        """Consider one frame's faces."""
        if len(sightings) != 1:
            self.advice = "only one face, please" if sightings else "look at the camera"
            return
        (sighting,) = sightings
        if (
            self._embeddings
            and sighting.embedding @ unit_length(np.sum(self._embeddings, axis=0)) < SAME_PERSON
        ):
            self.advice = "look at the camera (the same person, please)"
            return
        self.advice = "turn your head a little"
        if sighting.face.is_face:
            features = sighting.face.crop[50:125, 48:112]
            sharpness = cv2.Laplacian(features, cv2.CV_32F).var() / (features.var() + 1)
            self._window.append((float(sharpness), sighting))
        if len(self._window) == _WINDOW:
            self.flush()

    def flush(self) -> None:
        """Consider the latest frames now, however few they are."""
        if self._window:
            self._consider(*max(self._window, key=lambda pair: pair[0]))
            self._window.clear()

    def _consider(self, sharpness: float, sighting: Sighting) -> None:
        self._sharpest = max(0.97 * self._sharpest, sharpness)
        if sharpness < _BLURRED * self._sharpest:
            return
        repeats = any(sighting.embedding @ each > _SAME_VIEW for each in self._embeddings)
        self._refusals = (self._refusals + 1) % _PATIENCE if repeats else 0
        if not self._refusals:
            self._embeddings.append(sighting.embedding)
            self.views.append(Subject(sighting.face, digest_of(sighting.face.crop)))
