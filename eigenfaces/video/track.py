"""One face over time: whether it is still the same person, and whose name it has earned."""

from collections import Counter
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.methods import DEFAULT_TOP
from eigenfaces.recognition.recognizer import Probes, Recognizer
from eigenfaces.recognition.roster import Roster
from eigenfaces.recognition.space import unit_length

_LIKE_LAST = 0.5
_LIKE_MEAN = 0.33
_FRAMES_TO_NAME = 3


class Track:
    """A face's place and look. A look is its unit weights under the shipped model."""

    def __init__(self, number: int, pose: SimilarityTransform, look: Floats) -> None:
        self.number, self.transform = number, pose
        self.missed = 0
        self._last_look = look
        self._looks = np.zeros(len(look))
        self._name: str | None = None
        self._roster: Roster | None = None
        self._weights: Floats = np.zeros(0)
        self._novelties = 0.0
        self._votes: Counter[str | None] = Counter()

    def likeness(self, look: Floats) -> float:
        """Above zero if this look continues the track.

        The last frame exposes a cut; the mean of all exposes a slow slide onto another face.
        """
        last, mean = float(look @ self._last_look), float(look @ unit_length(self._looks))
        return min(max(last, mean) - _LIKE_LAST, mean - _LIKE_MEAN)

    def see(self, pose: SimilarityTransform, look: Floats) -> None:
        """Continue with a new frame."""
        self.transform, self.missed, self._last_look = pose, 0, look
        self._looks += look

    def decide(self, recognizer: Recognizer, face: Face, probe: Probes) -> Match:
        """The verdict of all the frames so far, given this frame's one probe.

        A name is earned when the mean of the frames passes the threshold, and so do most frames
        on their own: staying longer gives a stranger no further chances. It lasts while the mean
        passes, so a bad frame does not make it flicker.
        """
        if recognizer.roster is not self._roster:
            self._roster, self._weights = recognizer.roster, np.zeros(probe.weights.shape)
            self._novelties = 0.0
            self._votes.clear()
        self._weights += probe.weights
        self._novelties += probe.novelties.item()
        frames = self._votes.total() + 1
        unit = recognizer.model.space.unit
        probes = probe.take([0, 0])._replace(is_face=np.ones(2, bool))
        probes.weights[1:] = unit_length(self._weights) if unit else self._weights / frames
        probes.novelties[1] = self._novelties / frames
        now, overall = recognizer.decide([face, face], probes, top=DEFAULT_TOP)
        self._votes[now.name] += 1
        earned = frames >= _FRAMES_TO_NAME and 2 * self._votes[overall.name] > frames
        self._name = overall.name if earned or overall.name == self._name else None
        return overall if self._name else replace(overall, status="unknown", name=None)
