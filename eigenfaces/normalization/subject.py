"""The one face that a photo is taken to be of, and how it travels in an exported file."""

import hashlib
import json
import math
from io import BytesIO
from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from eigenfaces.errors import FaceError
from eigenfaces.images.read import NOTE_KEY, Photo, digest_of
from eigenfaces.normalization.face import Face
from eigenfaces.text import counted

_RIVAL = 0.75
"""A face at least this wide, against the largest, leaves the subject of a photo in doubt."""
_MOST_LISTED = 12


class Subject(NamedTuple):
    """The face that a photo is of, the photo's hash, and how many smaller faces were left."""

    face: Face
    digest: bytes
    others: int = 0

    def to_png(self) -> bytes:
        """The crop, with a note from which `restore` restores this very face."""
        landmarks = self.face.landmarks
        points = None if landmarks is None else landmarks.view(np.float64).tolist()
        text = PngInfo()
        note = {"photo": self.digest.hex(), "crop": digest_of(self.face.crop).hex()}
        text.add_text(NOTE_KEY, json.dumps(note | {"landmarks": points}))
        Image.fromarray(self.face.crop).save(
            file := BytesIO(), "PNG", pnginfo=text, compress_level=1
        )
        return file.getvalue()


def choose_subject(
    faces: list[Face], photo: Photo, label: str, *, pick: int | None = None, central: bool = False
) -> Subject:
    """The face that is clearly the largest, or else the one with the number `pick`.

    Rivals are a `FaceError`, unless `central` lets the one nearest the middle win.
    """
    if not faces:
        raise FaceError(f"{label}: no face found", faces=0)
    if pick is not None:
        if pick > len(faces):
            raise FaceError(f"{label} has no face {pick}, only {_listed(faces)}", faces=len(faces))
        return each_as_subject(faces, photo)[pick - 1]
    rivals = _rivals(faces)
    if len(rivals) > 1 and not central:
        raise FaceError(
            f"{label}: {len(rivals)} faces of about the same size. It has {_listed(faces)}. "
            "Crop the photo to one person, or enroll one of them with --pick N",
            faces=len(rivals),
        )
    chosen = min(rivals, key=lambda face: _off_center(face, photo.shape))
    return Subject(chosen, digest_of(photo.pixels), len(faces) - 1)


def each_as_subject(faces: list[Face], photo: Photo) -> list[Subject]:
    """Every face, from left to right.

    A clear subject has its photo's digest, as if it had not been picked. Any other's takes in its
    box, so that two faces of one photo are never taken for a repeat.
    """
    digest, rivals = digest_of(photo.pixels), _rivals(faces)
    return [
        Subject(
            face,
            digest
            if len(rivals) == 1 and face is rivals[0]
            else hashlib.sha256(digest + str(tuple(face.box)).encode()).digest(),
        )
        for face in sorted(faces, key=lambda face: face.number or 0)
    ]


def restore(photo: Photo) -> Subject | None:
    """The face in an exported file, unless the picture or its note has been edited."""
    if photo.note is None:
        return None
    try:
        note = json.loads(photo.note)
        if note["crop"] != digest_of(photo.pixels).hex():
            return None
        points = note["landmarks"]
        landmarks = points and np.array(points, np.float64).reshape(10).view(np.complex128)
        return Subject(Face(photo.pixels, landmarks), bytes.fromhex(note["photo"]))
    except (ValueError, TypeError, KeyError):
        return None


def _rivals(faces: list[Face]) -> list[Face]:
    sizes = [max(face.box.width, face.box.height) for face in faces]
    return [face for face, size in zip(faces, sizes, strict=True) if size >= _RIVAL * sizes[0]]


def _off_center(face: Face, shape: tuple[int, ...]) -> float:
    x, y, width, height = face.box
    return math.hypot(2 * x + width - shape[1], 2 * y + height - shape[0])


def _listed(faces: list[Face]) -> str:
    shown = sorted(faces, key=lambda face: face.number or 0)[:_MOST_LISTED]
    listing = "; ".join(f"{face.number}: {face.box.words}" for face in shown)
    return f"{counted(len(faces), 'face')} ({listing}{'; …' * (len(faces) > len(shown))})"
