"""One face over time: whether it is still the same person, and whose name it has earned."""

from collections import Counter
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.maths.lda import unit_length
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import DEFAULT_TOP
from eigenfaces.recognition.templates import Projection, TemplateIndex

_MIN_RECENT_COSINE = 0.5
"""Successive frames of one face lie above this cosine, and two people's faces seldom do."""
_MIN_MEAN_COSINE = 0.28
"""One face stays above this cosine with its track's mean: the sample clips' most turned head comes
to 0.33. Nine in ten faces of other people lie below it."""
FRAMES_TO_NAME = 3
"""The fewest frames in which a majority can outvote one bad frame."""


class Track:
    """A face's position and appearance. Its embedding is its weights under the shipped model."""

    def __init__(self, number: int, transform: SimilarityTransform, embedding: Floats) -> None:
        self.number, self.transform = number, transform
        self.missed = 0
        self._last_embedding = embedding
        self._embedding_sum = np.zeros(len(embedding))
        self._name: str | None = None
        self._index: TemplateIndex | None = None
        self._projection_sum: Floats = np.zeros(0)
        self._votes: Counter[str | None] = Counter()

    def similarity(self, embedding: Floats) -> float:
        """Above zero if a face with this embedding continues the track.

        The last frame exposes a cut; the mean of all exposes a slow slide onto another face.
        """
        last = float(embedding @ self._last_embedding)
        mean = float(embedding @ unit_length(self._embedding_sum))
        return min(max(last, mean) - _MIN_RECENT_COSINE, mean - _MIN_MEAN_COSINE)

    def extend(self, transform: SimilarityTransform, embedding: Floats) -> None:
        """Continue with a new frame."""
        self.transform, self.missed, self._last_embedding = transform, 0, embedding
        self._embedding_sum += embedding

    def decide(self, recognizer: Recognizer, face: Face, probe: Projection) -> Match:
        """The verdict of all the frames so far, given this frame's one face.

        A name is earned when the mean of the frames passes the threshold, and so do most frames
        on their own: staying longer gives a stranger no further chances. It lasts while the mean
        passes, so a bad frame does not make it flicker. A threshold that the user gives is applied
        to the mean alone.
        """
        row = probe.to_rows()
        if recognizer.index is not self._index:  # the gallery has changed
            self._index, self._projection_sum = recognizer.index, np.zeros(row.shape)
            self._votes.clear()
        self._projection_sum += row
        frames = self._votes.total() + 1
        both = Projection.from_rows(np.vstack([row, self._projection_sum / frames], dtype="f4"))
        if recognizer.model.space.unit_length:
            both = both._replace(weights=unit_length(both.weights))
        now, overall = recognizer.matches([face, face], both, np.ones(2, bool), DEFAULT_TOP)
        self._votes[now.name] += 1
        earned = frames >= FRAMES_TO_NAME and 2 * self._votes[overall.name] > frames
        if earned or overall.name in (None, self._name) or recognizer.options.threshold is not None:
            self._name = overall.name
            return overall
        self._name = None
        suggestion = overall.name if recognizer.model.rule.suggestion_rate else None
        return replace(
            overall, status="unknown", name=None, reason="too_few_frames", suggestion=suggestion
        )
