"""The one path from an image to its faces, shared by every command."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from eigenfaces.arrays import Flags
from eigenfaces.detection.detector import Detection, Detector, shipped_detector
from eigenfaces.detection.face_classifier import thumbnails
from eigenfaces.detection.geometry import Box, SimilarityTransform
from eigenfaces.errors import FaceError, ImageError, InvalidValueError, UnfitError
from eigenfaces.images.read import (
    NOTE_KEY,
    Photo,
    Source,
    digest_of,
    label_of,
    out_of_memory,
    read_photo,
)
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.pixels import resize_faces
from eigenfaces.parallel import map_batches
from eigenfaces.progress import track

LEAST_MIN_FACE = 20

_USUAL_MIN_FACE = 40
_SMALLEST_SHARE = 1 / 50
"""Of a large photo's shorter side: 60 px in 12 megapixels, as at the back of a large group."""
_SHARP_SHARE = 1 / 25
"""Few faces are smaller than this share, so a photo is first read as if none were. Galleries know
a photo by its pixels as first read, so this must not change."""
_SHARP_FACE = 56
"""Recognition gains little from a face wider than this, so a photo may be shrunk that far."""
_SHARP_CROP = 192
_MAX_PLACES = 40_000
"""The most faces of the smallest size that an image may have room for: it bounds the memory."""
_RIVAL = 0.75
"""A face at least this wide, against the largest, leaves the subject of a photo in doubt."""


class Subject(NamedTuple):
    """The face that a photo is of, the photo's hash, and how many smaller faces were left."""

    face: Face
    digest: bytes
    others: int = 0

    def to_png(self) -> bytes:
        """The crop, with a note from which `Normalizer.subject` restores this very face."""
        landmarks = self.face.landmarks
        points = None if landmarks is None else landmarks.view(np.float64).tolist()
        text = PngInfo()
        note = {"photo": self.digest.hex(), "crop": digest_of(self.face.crop).hex()}
        text.add_text(NOTE_KEY, json.dumps(note | {"landmarks": points}))
        Image.fromarray(self.face.crop).save(
            file := BytesIO(), "PNG", pnginfo=text, compress_level=1
        )
        return file.getvalue()


@dataclass(frozen=True)
class Normalizer:
    """How faces are taken from images.

    Attributes
    ----------
    cropped : bool
        Each image is one face already: nothing is detected.
    min_face : int or None
        The width in pixels of the smallest face to look for. The default is 40, or a 50th of
        the shorter side if that is more.
    detector : Detector or None
        A detector to use in place of the shipped one.
    """

    cropped: bool = False
    min_face: int | None = None
    detector: Detector | None = None

    def __post_init__(self) -> None:
        if self.min_face is not None and not self.min_face >= LEAST_MIN_FACE:
            raise InvalidValueError(
                f"the smallest face must be at least {LEAST_MIN_FACE} px, not {self.min_face}"
            )

    def read(self, source: Source) -> Photo:
        """The image, as small as its faces allow."""
        return read_photo(source, _crop_zoom if self.cropped else self._photo_zoom)

    def faces(self, source: Source) -> list[Face]:
        """Every face in an image, largest first."""
        with out_of_memory(source):
            return self._faces(source, self.read(source))

    def detect(self, photo: Photo, known: Sequence[Detection] = ()) -> list[Detection]:
        """Where the faces are, in the pixels of an image that `read` gave."""
        smallest = self._smallest(*sorted(photo.shape)) / photo.zoom
        return (self.detector or shipped_detector()).find(photo.pixels, smallest, known)

    def subject(self, source: Source, *, central: bool = False) -> Subject:
        """The face that is clearly the largest.

        Rivals are a `FaceError`, unless `central` lets the one nearest the middle win.
        """
        photo = self.read(source)
        # A photo is known by its pixels as they are read by default, whatever the options.
        usual_zoom = _USUAL._photo_zoom(*sorted(photo.shape))
        usual = photo if photo.zoom == usual_zoom else _USUAL.read(source)
        if restored := _restore(usual):
            return restored
        with out_of_memory(source):
            faces = self._faces(source, photo)
        if not faces:
            raise FaceError(f"{label_of(source)}: no face found", faces=0)
        rivals = [face for face in faces if _size(face) >= _RIVAL * _size(faces[0])]
        if len(rivals) > 1 and not central:
            raise FaceError(
                f"{label_of(source)}: {len(rivals)} faces of about the same size; "
                "crop the photo to one person",
                faces=len(rivals),
            )
        chosen = min(rivals, key=lambda face: _off_center(face.box, photo.shape))
        return Subject(chosen, digest_of(usual.pixels), len(faces) - 1)

    def subjects(
        self, sources: Sequence[Source | Subject], *, check: bool = True, central: bool = False
    ) -> Iterable[Subject | ImageError | FaceError]:
        """Each image's `subject`, or the error that says why it has none, on every core.

        With `check`, a ready crop that does not look like a face is an error too.
        """

        def attempt(source: Source | Subject) -> Subject | ImageError | FaceError:
            try:
                return (
                    source if isinstance(source, Subject) else self.subject(source, central=central)
                )
            except (ImageError, FaceError) as error:
                return error.with_traceback(None)  # a traceback would keep the whole photo

        def work(batch: list[Source | Subject]) -> list[Subject | ImageError | FaceError]:
            found = [attempt(source) for source in batch]
            # A face with no box comes from an export, and was checked when it was first enrolled.
            unchecked = {
                place: each.face
                for place, each in enumerate(found)
                if check and self.cropped and isinstance(each, Subject) and each.face.box.width
            }
            for place, verdict in zip(
                unchecked, look_like_faces([*unchecked.values()]), strict=True
            ):
                if not verdict:
                    found[place] = FaceError(f"{label_of(batch[place])}: not a face")  # type: ignore[arg-type]
            return found

        results = map_batches(work, sources, 200 if self.cropped else 2)
        return track(results, "Finding faces", len(sources))

    def _faces(self, source: Source, photo: Photo) -> list[Face]:
        """Cut out the faces. For those that `read` left too small, read the image again, finer."""
        if self.cropped:
            return [Face(photo.pixels, None, Box(0, 0, photo.shape[1], photo.shape[0]))]
        faces, finer = [], None
        for found in self.detect(photo):
            if photo.zoom == 1 or found.head.width >= _SHARP_FACE:
                faces.append(cut_face(photo, found))
                continue
            finer = finer or read_photo(source, lambda *_: photo.zoom // 2)
            start = SimilarityTransform(2 * found.head.center + 0.5 + 0.5j, 2 * found.head.axis)
            again = (self.detector or shipped_detector()).follow(finer.pixels, start)
            faces.append(cut_face(finer, again) if again.score > 0 else cut_face(photo, found))
        return faces

    def _photo_zoom(self, short: int, long: int) -> int:
        return _power_of_two(self._smallest(short, long, _SHARP_SHARE) / _SHARP_FACE)

    def _smallest(self, short: int, long: int, share: float = _SMALLEST_SHARE) -> float:
        least = math.ceil(math.sqrt(short * long / _MAX_PLACES))
        if self.min_face is not None and self.min_face < least:
            raise UnfitError(f"in an image this large, the smallest face is {least} px or more")
        return self.min_face or max(_USUAL_MIN_FACE, short * share, least)


_USUAL = Normalizer()


def look_like_faces(faces: Sequence[Face]) -> Flags:
    """Whether the detector takes each for a face, and not for a flat field, a blob or noise.

    An aligned face has its verdict already. A ready crop goes to a quick classifier of thumbnails,
    and is aligned for the detector's own classifier only if that one doubts it.
    """
    if not faces or faces[0].landmarks is not None:
        return np.array([face.is_face for face in faces], bool)
    detector = shipped_detector()
    verdicts = detector.crop_test.score(thumbnails(resize_faces(faces))) > 0
    for index in np.flatnonzero(~verdicts).tolist():
        verdicts[index] = detector.align_crop(faces[index].crop, enough=0).score > 0
    return verdicts


def cut_face(photo: Photo, found: Detection) -> Face:
    """Cut a finding out of a photo, with its box in the full-size image."""
    full = SimilarityTransform(
        (found.head.center + 0.5 + 0.5j) * photo.zoom, found.head.axis * photo.zoom
    )
    return Face.cut(photo.pixels, found, full.box(photo.shape))


def _size(face: Face) -> int:
    return max(face.box.width, face.box.height)


def _off_center(box: Box, shape: tuple[int, ...]) -> float:
    return math.hypot(2 * box.x + box.width - shape[1], 2 * box.y + box.height - shape[0])


def _crop_zoom(short: int, long: int) -> int:
    return _power_of_two(max(short, long / 2) / _SHARP_CROP)


def _power_of_two(most: float) -> int:
    return 1 << max(int(most).bit_length() - 1, 0)


def _restore(photo: Photo) -> Subject | None:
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
