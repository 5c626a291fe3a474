"""Projecting the faces of successive frames, without repeating the work for one that is still."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.detection.geometry import halve
from eigenfaces.maths.lda import unit_length
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.templates import Projection

_SAME_FACE = 0.9
"""Thumbnails that correlate above this are taken for one face, whose count of frames goes on. The
most alike two people of ORL and Caltech come to 0.904."""
_UNCHANGED = 0.97
"""Only above this are weights reused, since they then hardly differ."""
_SETTLING = 8
"""A face's first frames are all projected, since they decide how soon it is named."""
_EVERY = 6
"""After that, at least one frame in this many is."""
_INNER_FACE = np.s_[48:128, 48:112]
"""The part of an aligned crop from the brows to the chin."""


class _View(NamedTuple):
    """A face as it was when last projected, and for how many frames it has been in sight."""

    thumbnail: Floats
    row: Floats
    frames: int


class Projector:
    """`Model.project_faces` for the frames of a video. Give `project` each frame's faces."""

    def __init__(self) -> None:
        self._views: list[_View] = []
        self._model: Model | None = None

    def project(self, model: Model, faces: Sequence[Face]) -> Projection:
        """The faces' projections. A face that has not changed may get that of a recent frame."""
        before, self._model = self._views if model is self._model else [], model
        self._views = [_update(before, face, model) for face in faces]
        rows = np.array([view.row for view in self._views], np.float32)
        return Projection.from_rows(rows.reshape(-1, model.space.row_length))


def _update(before: Sequence[_View], face: Face, model: Model) -> _View:
    levels = halve(face.crop[_INNER_FACE]).astype(np.float32).ravel()
    thumbnail = unit_length(levels - levels.mean())
    correlations = [float(view.thumbnail @ thumbnail) for view in before]
    best, frames = max(correlations, default=0), 0
    if best > _SAME_FACE:
        same = before[correlations.index(best)]
        frames = same.frames + 1
        if best > _UNCHANGED and frames >= _SETTLING and frames % _EVERY:
            return same._replace(frames=frames)
    return _View(thumbnail, model.project_faces([face]).to_rows()[0], frames)
