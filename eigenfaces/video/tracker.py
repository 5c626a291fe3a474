"""Faces followed through frames. Detection runs now and then; between, the verifier follows."""

from dataclasses import dataclass, field
from itertools import count

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.detector import Detection, distinct, shipped_detector
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.images.read import Photo
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import LEAST_MIN_FACE, Normalizer, cut_face
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.model import pretrained_model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.video.projector import Projector
from eigenfaces.video.track import Track

_DETECT_EVERY = 8
"""A newcomer is noticed within about a quarter of a second."""
_DETECT_AFTER = 1 / 3
"""Where frames are few, a search is due after this many seconds."""
_REMEMBER_FOR = 30
"""A face that is lost for up to about a second keeps its track."""
_STILL_A_FACE = -3.0
"""A followed face may score lower in the face test than a new one, as when a hand crosses it."""
_SCENE_CHANGE = 12
"""A mean change of this many grey levels is a cut, or someone coming in, and not noise."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """A face in one frame.

    Attributes
    ----------
    track : int
        The same number for as long as one face is followed.
    match : Match
        The verdict of the track's frames so far.
    face : Face
    embedding : (K,) array
        The face's weights under the shipped model.
    """

    track: int
    match: Match
    face: Face = field(repr=False)
    embedding: Floats = field(repr=False)


class Tracker:
    """Follows faces through a video. Give `update` each frame in turn.

    Parameters
    ----------
    min_face : int, optional
        The width in pixels of the smallest face to look for.
    """

    def __init__(self, *, min_face: int | None = None) -> None:
        self._normalizer = Normalizer(min_face=min_face)
        self._tracks: list[Track] = []
        self._numbers = count(1)
        self._embedder, self._projector = Projector(), Projector()
        self._until_detection, self._detected_at = 0, 0.0
        self._scene: Pixels = np.zeros((12, 16), np.uint8)

    def update(
        self, frame: Pixels, recognizer: Recognizer | None = None, *, seconds: float = 0
    ) -> list[Sighting]:
        """The faces in an RGB or grey frame, largest first; all unknown with no `recognizer`.

        Given `Video.seconds`, it notices a newcomer promptly at a low frame rate too.
        """
        rgb = frame.dtype == np.uint8 and frame.shape[2:] == (3,)
        photo = self._normalizer.read(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if rgb else frame)
        detections = self._locate(photo, seconds)
        faces = [cut_face(photo, found) for found in detections]
        embeddings = probes = self._embedder.project(pretrained_model(), faces)
        if recognizer is not None and recognizer.model.space is not pretrained_model().space:
            probes = self._projector.project(recognizer.model, faces)
        for track in self._tracks:
            track.missed += 1
        continued, sightings = self._associate(detections, embeddings.weights), []
        for place, (found, face) in enumerate(zip(detections, faces, strict=True)):
            embedding = embeddings.weights[place]
            if place not in continued:
                if found.score <= 0:  # only a sure face starts a track
                    continue
                continued[place] = Track(next(self._numbers), found.head, embedding)
                self._tracks.append(continued[place])
            track = continued[place]
            track.extend(found.head, embedding)
            match = Match("unknown", box=face.box, reason="nobody_enrolled")
            if recognizer is not None:
                match = track.decide(recognizer, face, probes.take([place]))
            sightings.append(Sighting(track.number, match, face, embedding))
        self._tracks = [track for track in self._tracks if track.missed <= _REMEMBER_FOR]
        return sightings

    def _locate(self, photo: Photo, seconds: float) -> list[Detection]:
        """Follow the last frame's faces; search the whole frame when it is due or in doubt."""
        seen = [track.transform for track in self._tracks if not track.missed]
        followed = [shipped_detector().follow(photo.pixels, pose) for pose in seen]
        found = [each for each in followed if _in_view(each, photo)]
        scene = cv2.resize(photo.pixels, self._scene.shape[::-1])
        changed = cv2.absdiff(scene, self._scene).mean() > _SCENE_CHANGE
        self._until_detection -= 1
        due = self._until_detection <= 0 or seconds - self._detected_at > _DETECT_AFTER
        if due or changed or sum(f.score > 0 for f in found) < len(seen):
            self._until_detection, self._detected_at, self._scene = _DETECT_EVERY, seconds, scene
            found += self._normalizer.detect(photo, [each for each in found if each.score > 0])
        return distinct(found)

    def _associate(self, detections: list[Detection], embeddings: Floats) -> dict[int, Track]:
        """The track that each face continues: the one-to-one assignment of greatest similarity."""
        scores = np.zeros((len(detections), len(self._tracks)))
        for row, column in np.ndindex(scores.shape):
            track = self._tracks[column]
            if _within_reach(track.transform, detections[row].head, track.missed):
                scores[row, column] = max(track.similarity(embeddings[row]), 0)
        rows, columns = np.nonzero(scores)
        if len(set(rows)) < len(rows) or len(set(columns)) < len(columns):  # some are rivals
            from scipy.optimize import linear_sum_assignment

            rows, columns = linear_sum_assignment(scores, maximize=True)
        pairs = zip(rows.tolist(), columns.tolist(), strict=True)
        return {row: self._tracks[column] for row, column in pairs if scores[row, column] > 0}


def _in_view(found: Detection, photo: Photo) -> bool:
    box = found.head.box(photo.pixels.shape)
    return found.score > _STILL_A_FACE and min(box.width, box.height) >= LEAST_MIN_FACE


def _within_reach(before: SimilarityTransform, now: SimilarityTransform, frames: int) -> bool:
    return abs(now.center - before.center) < now.width * min(0.75 + 0.25 * frames, 2.5)
