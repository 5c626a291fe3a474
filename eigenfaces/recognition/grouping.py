"""From unlabeled photos to groups of faces, one for each person."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.detection.geometry import Box
from eigenfaces.errors import ImageError, InvalidValueError
from eigenfaces.files import PathLike
from eigenfaces.images.folders import expand
from eigenfaces.images.read import Source, image_labels
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.normalization.subject import Subject
from eigenfaces.parallel import map_photos
from eigenfaces.progress import track
from eigenfaces.recognition.clustering import cluster
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import TrainingSettings
from eigenfaces.recognition.templates import Projection
from eigenfaces.recognition.trainer import ready_model

MAX_FACES = 100_000


@dataclass(frozen=True)
class GroupedFace:
    """A face, and the group that it falls in.

    Attributes
    ----------
    file : str
        The photo's path; for an array or bytes, ``image 0`` and so on.
    number : int
        Its number in that photo, from 1, left to right.
    box : Box
    group : str or None
        An enrolled person's name; or ``group-1`` and so on, largest first; None for a face alone.
    png : bytes or None
        With ``crops=True``, the aligned face as a PNG file that `Gallery.enroll` takes as it is.
    """

    file: str
    number: int
    box: Box
    group: str | None
    png: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class FoundFaces:
    """Faces that are already cut out of one photo. `group_under` takes them in its place."""

    name: str
    subjects: list[Subject]


class _Seen(NamedTuple):
    """What is kept of a face until all are clustered. `name` is the gallery's answer."""

    photo: int
    number: int
    box: Box
    png: bytes | None
    projection: Floats
    name: str | None


def group(
    images: Source | Iterable[Source],
    *,
    features: PathLike | None = None,
    min_face: int | None = None,
    crops: bool = False,
    on_error: Callable[[ImageError], object] | None = None,
) -> list[GroupedFace]:
    """Sort the faces in some photos by person. `Gallery.group` also names the people it knows.

    Two faces of one photo are never joined. In doubt, one person is split into several groups.

    Parameters
    ----------
    images : a folder or an image, or a list of them
    features : "sface" or path, optional
        A face network to use in place of the shipped model.
    min_face : int, optional
        The width in pixels of the smallest face to look for.
    crops : bool
        Whether to keep each face's picture.
    on_error : callable, optional
        It is given the error of each image that cannot be read, which otherwise is raised.

    Returns
    -------
    list of GroupedFace
        In the order of the photos, and from left to right in each.
    """
    model = ready_model(TrainingSettings(features=features))
    return group_under(model, None, images, min_face=min_face, crops=crops, on_error=on_error)


def group_under(
    model: Model,
    recognizer: Recognizer | None,
    images: Source | Iterable[Source | FoundFaces],
    *,
    min_face: int | None = None,
    crops: bool = False,
    on_error: Callable[[ImageError], object] | None = None,
) -> list[GroupedFace]:
    """`group` under a pretrained model, with names from a recognizer if there is one."""
    sources, normalizer = list(expand(images)), Normalizer(min_face=min_face)

    def see(photo: int) -> list[_Seen] | ImageError:
        source = sources[photo]
        try:
            subjects = (
                source.subjects
                if isinstance(source, FoundFaces)
                else normalizer.every_subject(source)
            )
        except ImageError as error:
            return error.detached()
        faces = [subject.face for subject in subjects]
        projection = model.project_faces(faces)
        names: list[str | None] = [None] * len(faces)
        if recognizer is not None and faces:
            same = recognizer.model.digest == model.digest
            probes = projection if same else recognizer.model.project_faces(faces)
            names = [
                m.name for m in recognizer.matches(faces, probes, np.ones(len(faces), bool), 1)
            ]
        return [
            _Seen(photo, number, each.face.box, each.to_png() if crops else None, row, name)
            for number, each, row, name in zip(count(1), subjects, projection.to_rows(), names)
        ]

    seen: list[_Seen] = []
    results = map_photos(lambda batch: list(map(see, batch)), range(len(sources)))
    for result in track(results, "Finding faces", len(sources)):
        if not isinstance(result, ImageError):
            seen += result
        elif on_error is None:
            raise result
        else:
            on_error(result)
        if len(seen) > MAX_FACES:
            raise InvalidValueError(f"over the limit of {MAX_FACES:,} faces: group fewer photos")
    if not seen:
        return []
    projections = Projection.from_rows(np.array([each.projection for each in seen]))
    labels = cluster(model, projections, np.array([each.photo for each in seen]))
    files = image_labels([each.name if isinstance(each, FoundFaces) else each for each in sources])
    titles = _titles(seen, labels, recognizer.names if recognizer else ())
    return [
        GroupedFace(files[each.photo], each.number, each.box, titles[label], each.png)
        for each, label in zip(seen, labels.tolist(), strict=True)
    ]


def _titles(seen: list[_Seen], labels: Integers, enrolled: Sequence[str]) -> dict[int, str | None]:
    """A cluster bears the name that at least half of its faces get, or else a number."""
    clusters: dict[int, list[_Seen]] = defaultdict(list)
    for face, label in zip(seen, labels.tolist(), strict=True):
        clusters[label].append(face)
    taken = {name.casefold() for name in enrolled}
    numbered = (title for n in count(1) if (title := f"group-{n}") not in taken)
    photos_of: dict[str, set[int]] = defaultdict(set)
    titles: dict[int, str | None] = {}
    for label, faces in sorted(clusters.items(), key=lambda item: -len(item[1])):
        votes, photos = Counter(f.name for f in faces if f.name), {face.photo for face in faces}
        name, times = votes.most_common(1)[0] if votes else ("", 0)
        if 2 * times >= len(faces) and photos.isdisjoint(photos_of[name]):
            photos_of[name] |= photos
            titles[label] = name
        else:
            titles[label] = next(numbered) if len(faces) > 1 else None
    return titles
