"""Faces followed through frames. Detection runs now and then; between, the aligner follows."""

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
from eigenfaces.recognition.recognizer import Recognizer, examine
from eigenfaces.video.track import Track

_DETECT_EVERY = 8
_REMEMBER_FOR = 30
_STILL_A_FACE = -10.0
"""A followed face may score lower in the face test than a new one, as when a hand crosses it."""
_SCENE_CHANGE = 12


@dataclass(frozen=True, eq=False)
class Sighting:
    """A face in one frame: its track's number and verdict, its crop, and its look."""

    track: int
    match: Match
    face: Face = field(repr=False)
    look: Floats = field(repr=False)


class Tracker:
    """Give `update` each frame in turn."""

    def __init__(self, *, min_face: int | None = None) -> None:
        self._normalizer = Normalizer(min_face=min_face)
        self._tracks: list[Track] = []
        self._numbers = count(1)
        self._until_detection = 0
        self._scene: Pixels = np.zeros((12, 16), np.uint8)

    def update(self, frame: Pixels, recognizer: Recognizer | None = None) -> list[Sighting]:
        """The faces in an RGB or grey frame, largest first; all unknown with no `recognizer`."""
        rgb = frame.dtype == np.uint8 and frame.shape[2:] == (3,)
        photo = self._normalizer.read(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) if rgb else frame)
        findings = self._locate(photo)
        faces = [cut_face(photo, found) for found in findings]
        models = {pretrained_model(), recognizer.model if recognizer else pretrained_model()}
        probes = {model: examine(model, faces) for model in models}
        for track in self._tracks:
            track.missed += 1
        sightings = []
        for index, (found, face) in enumerate(zip(findings, faces, strict=True)):
            look = probes[pretrained_model()].weights[index]
            if (owner := self._owner(found, look)) is None:
                continue
            owner.see(found.transform, look)
            match = Match("unknown", face_distance=face.face_distance, box=face.box)
            if recognizer is not None:
                match = owner.decide(recognizer, face, probes[recognizer.model].take([index]))
            sightings.append(Sighting(owner.number, match, face, look))
        self._tracks = [track for track in self._tracks if track.missed <= _REMEMBER_FOR]
        return sightings

    def _locate(self, photo: Photo) -> list[Detection]:
        """Follow the last frame's faces; search the whole frame when it is due or in doubt."""
        seen = [track.transform for track in self._tracks if not track.missed]
        followed = [shipped_detector().follow(photo.pixels, pose) for pose in seen]
        found = [each for each in followed if _in_view(each, photo)]
        scene = cv2.resize(photo.pixels, self._scene.shape[::-1])
        changed = cv2.absdiff(scene, self._scene).mean() > _SCENE_CHANGE
        self._until_detection -= 1
        if self._until_detection <= 0 or changed or sum(f.score > 0 for f in found) < len(seen):
            self._until_detection, self._scene = _DETECT_EVERY, scene
            found += self._normalizer.detect(photo, [each for each in found if each.score > 0])
        return distinct(found)

    def _owner(self, found: Detection, look: Floats) -> Track | None:
        """The nearby track that this face continues, or a new one if it is surely a face."""
        free = [
            t
            for t in self._tracks
            if t.missed and _within_reach(t.transform, found.transform, t.missed)
        ]
        best = max(free, key=lambda track: track.likeness(look), default=None)
        if best is not None and best.likeness(look) > 0:
            return best
        if found.score <= 0:
            return None
        self._tracks.append(Track(next(self._numbers), found.transform, look))
        return self._tracks[-1]


def _in_view(found: Detection, photo: Photo) -> bool:
    box = found.transform.box(photo.pixels.shape)
    return found.score > _STILL_A_FACE and min(box.width, box.height) >= LEAST_MIN_FACE


def _within_reach(before: SimilarityTransform, now: SimilarityTransform, frames: int) -> bool:
    return abs(now.center - before.center) < now.width * min(0.75 + 0.25 * frames, 2.5)
