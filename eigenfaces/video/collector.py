"""Choosing sharp, varied views of one person from a stream of frames."""

from collections.abc import Sequence

import cv2
import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.images.read import digest_of
from eigenfaces.normalization.normalizer import Subject
from eigenfaces.recognition.space import unit_length
from eigenfaces.video.tracker import Sighting

WANTED_VIEWS = 8
LEAST_VIEWS = 3

_WINDOW = 6
_BLURRED = 0.4
_SAME_VIEW = 0.9
_SAME_PERSON = 0.45
_PATIENCE = 3


class Collector:
    """Keeps the sharpest of every few frames, if it differs from the views it has.

    Someone who holds still is not kept waiting: after a few refusals a like view will do.
    """

    def __init__(self) -> None:
        self.views: list[Subject] = []
        self.advice = "look at the camera"
        self._looks: list[Floats] = []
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
        if self._looks and sighting.look @ unit_length(np.sum(self._looks, axis=0)) < _SAME_PERSON:
            self.advice = "look at the camera (the same person, please)"
            return
        self.advice = "turn your head a little"
        if sighting.face.is_face:
            features = sighting.face.crop[50:125, 48:112]
            sharpness = cv2.Laplacian(features, cv2.CV_32F).var() / (features.var() + 1)
            self._window.append((float(sharpness), sighting))
        if len(self._window) == _WINDOW:
            self._consider(*max(self._window, key=lambda pair: pair[0]))
            self._window.clear()

    def _consider(self, sharpness: float, sighting: Sighting) -> None:
        self._sharpest = max(0.97 * self._sharpest, sharpness)
        if sharpness < _BLURRED * self._sharpest:
            return
        repeats = any(sighting.look @ look > _SAME_VIEW for look in self._looks)
        self._refusals = (self._refusals + 1) % _PATIENCE if repeats else 0
        if not self._refusals:
            self._looks.append(sighting.look)
            self.views.append(Subject(sighting.face, digest_of(sighting.face.crop)))
