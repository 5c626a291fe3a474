"""The one path from an image to its faces, shared by every command."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenfaces.arrays import Flags
from eigenfaces.detection.detector import Detection, shipped_detector
from eigenfaces.detection.face_classifier import thumbnails
from eigenfaces.detection.geometry import Box, SimilarityTransform
from eigenfaces.errors import FaceError, ImageError, InvalidValueError, UnfitError
from eigenfaces.images.read import (
    Photo,
    Source,
    in_memory,
    label_of,
    out_of_memory,
    power_of_two,
    read_photo,
)
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.pixels import resize_faces
from eigenfaces.normalization.subject import Subject, choose_subject, each_as_subject, restore
from eigenfaces.parallel import map_batches, map_photos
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
    """

    cropped: bool = False
    min_face: int | None = None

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
        source = in_memory(source)
        return self._faces(source, self.read(source))

    def detect(self, photo: Photo, known: Sequence[Detection] = ()) -> list[Detection]:
        """Where the faces are, in the pixels of an image that `read` gave."""
        smallest = self._smallest(*sorted(photo.shape)) / photo.zoom
        return shipped_detector().find(photo.pixels, smallest, known)

    def subject(self, source: Source, *, pick: int | None = None, central: bool = False) -> Subject:
        """The face that an image is of; see `choose_subject`. An exported face is kept as it is."""
        source = in_memory(source)
        photo, usual = self._read_both(source)
        if pick in (None, 1) and (restored := restore(usual)):
            return restored
        faces = self._faces(source, photo)
        return choose_subject(faces, usual, label_of(source), pick=pick, central=central)

    def every_subject(self, source: Source) -> list[Subject]:
        """Every face in an image, from left to right, ready to be enrolled."""
        source = in_memory(source)
        photo, usual = self._read_both(source)
        return each_as_subject(self._faces(source, photo), usual)

    def subjects(
        self,
        sources: Sequence[Source | Subject],
        *,
        check: bool = True,
        pick: int | None = None,
        central: bool = False,
    ) -> Iterable[Subject | ImageError | FaceError]:
        """Each image's `subject`, or the error that says why it has none, on every core.

        With `check`, a ready crop that does not look like a face is an error too.
        """

        def attempt(source: Source | Subject) -> Subject | ImageError | FaceError:
            try:
                return (
                    source
                    if isinstance(source, Subject)
                    else self.subject(source, pick=pick, central=central)
                )
            except (ImageError, FaceError) as error:
                return error.detached()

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

        results = map_batches(work, sources, 200) if self.cropped else map_photos(work, sources)
        return track(results, "Finding faces", len(sources))

    def _read_both(self, source: Source) -> tuple[Photo, Photo]:
        """The image as `read` gives it, and as read by default, by which galleries know it."""
        photo = self.read(source)
        usual_zoom = _USUAL._photo_zoom(*sorted(photo.shape))
        return photo, photo if photo.zoom == usual_zoom else _USUAL.read(source)

    def _faces(self, source: Source, photo: Photo) -> list[Face]:
        """Every face, largest first, numbered from left to right."""
        if self.cropped:
            return [Face(photo.pixels, box=Box(0, 0, photo.shape[1], photo.shape[0]), number=1)]
        with out_of_memory(source):
            faces = self._cut_faces(source, photo)
        centers = [
            (2 * face.box.x + face.box.width, face.box.y, place) for place, face in enumerate(faces)
        ]
        for number, (*_, place) in enumerate(sorted(centers), 1):
            faces[place] = faces[place]._replace(number=number)
        return faces

    def _cut_faces(self, source: Source, photo: Photo) -> list[Face]:
        """Cut out the faces. For those that `read` left too small, read the image again, finer."""
        faces, finer = [], None
        for found in self.detect(photo):
            if photo.zoom == 1 or found.head.width >= _SHARP_FACE:
                faces.append(cut_face(photo, found))
                continue
            finer = finer or read_photo(source, lambda *_: photo.zoom // 2)
            start = SimilarityTransform(2 * found.head.center + 0.5 + 0.5j, 2 * found.head.axis)
            again = shipped_detector().follow(finer.pixels, start)
            faces.append(cut_face(finer, again) if again.score > 0 else cut_face(photo, found))
        return faces

    def _photo_zoom(self, short: int, long: int) -> int:
        return power_of_two(self._smallest(short, long, _SHARP_SHARE) / _SHARP_FACE)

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
    if not verdicts.all():
        doubted = np.flatnonzero(~verdicts).tolist()
        verdicts[doubted] = detector.show_faces([faces[place].crop for place in doubted])
    return verdicts


def cut_face(photo: Photo, found: Detection) -> Face:
    """Cut a detection out of a photo, with its box and landmarks in the full-size image."""
    full = SimilarityTransform(
        (found.head.center + 0.5 + 0.5j) * photo.zoom, found.head.axis * photo.zoom
    )
    face = Face.cut(photo.pixels, found, full.box(photo.shape))
    return face._replace(image_landmarks=(found.landmarks + 0.5 + 0.5j) * photo.zoom - 0.5 - 0.5j)


def _crop_zoom(short: int, long: int) -> int:
    return power_of_two(max(short, long / 2) / _SHARP_CROP)
