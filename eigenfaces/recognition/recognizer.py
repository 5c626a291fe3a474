"""The one recognizer: project a probe, find the nearest people, apply both thresholds."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.errors import ImageError, InvalidValueError
from eigenfaces.files import PathLike
from eigenfaces.images.folders import expand
from eigenfaces.images.read import Source
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import PIXELS, describe, pictures, pixel_rows
from eigenfaces.normalization.normalizer import Normalizer, judge_crops
from eigenfaces.parallel import batches, map_batches
from eigenfaces.recognition.match import Candidate, Match, Status
from eigenfaces.recognition.methods import DEFAULT_FALSE_ACCEPT_RATE, DEFAULT_TOP
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.roster import Nearest, Roster
from eigenfaces.recognition.thresholds import Thresholds, check_rate


class Probes(NamedTuple):
    """Faces as a model sees them: (N, K) weights, and three (N,) arrays."""

    weights: Floats
    novelties: Floats
    face_distances: Floats
    is_face: Flags

    def take(self, chosen: Integers | list[int]) -> "Probes":
        """Only these faces."""
        return Probes._make(part[chosen] for part in self)


def examine(model: Model, faces: Sequence[Face]) -> Probes:
    """Project faces and apply the face test."""
    faces = [model.prepare(face) for face in faces]
    if model.aligned:
        rows = describe(faces, model.description)
        if model.space.gain:
            weights, _, novelties = model.space.decompose(rows)
        else:
            weights, novelties = model.space.weights(rows), np.zeros(len(rows))
        distances = np.array([face.face_distance for face in faces])
        return Probes(weights, novelties, distances, np.array([face.is_face for face in faces]))
    small = pictures(faces)
    rows = pixel_rows(small) if model.description == PIXELS else describe(faces, model.description)
    weights, distances, novelties = model.space.decompose(rows)
    near = distances <= model.thresholds.face_limit
    return Probes(weights, novelties, distances, judge_crops(faces, small, near))


class Verdicts(NamedTuple):
    """For each probe: the nearest people, the threshold, and whether the nearest is named."""

    nearest: Nearest
    thresholds: Floats
    known: Flags


def judge(
    probes: Probes, roster: Roster, thresholds: Thresholds, rate: float, top: int
) -> Verdicts:
    """Search the roster for each probe, and apply both thresholds."""
    nearest = roster.search(probes.weights, probes.novelties, top)
    limits = thresholds.known(nearest, rate)
    return Verdicts(nearest, limits, (nearest.distances[:, 0] < limits) & probes.is_face)


@dataclass(frozen=True, eq=False)
class Recognizer:
    """A model and the people enrolled under it.

    Attributes
    ----------
    model : Model
    names : sequence of str
        The people, in the roster's order.
    roster : Roster
    normalizer : Normalizer
        How faces are taken from the images to identify.
    false_accept_rate : float
        The share of strangers' faces that may get a name.
    """

    model: Model = field(repr=False)
    names: Sequence[str] = field(repr=False)
    roster: Roster = field(repr=False)
    normalizer: Normalizer = field(default_factory=Normalizer)
    false_accept_rate: float = DEFAULT_FALSE_ACCEPT_RATE

    def __post_init__(self) -> None:
        check_rate(self.false_accept_rate)

    def identify(
        self, image: Source, *, top: int = DEFAULT_TOP, cropped: bool | None = None
    ) -> list[Match]:
        """One match a face, largest first; one ``not_a_face`` match if there is none.

        `cropped` defaults to what the recognizer was made with. Raises `ImageError`.
        """
        faces = self._normalizer(cropped).faces(image)
        return self.identify_faces(faces, top=top) or [Match("not_a_face")]

    def identify_many(
        self,
        images: Iterable[Source] | PathLike,
        *,
        top: int = DEFAULT_TOP,
        cropped: bool | None = None,
    ) -> Iterator[list[Match]]:
        """`identify` for each image, or each in a folder: in order, on every core, streamed.

        An image that cannot be read gives one ``error`` match.
        """
        normalizer = self._normalizer(cropped)

        def work(batch: list[Source]) -> list[list[Match]]:
            found: list[list[Face]] = []
            errors: dict[int, Match] = {}
            for index, image in enumerate(batch):
                try:
                    found.append(normalizer.faces(image))
                except ImageError as error:
                    found.append([])
                    errors[index] = Match("error", error=str(error))
            matches = iter(self.identify_faces([f for faces in found for f in faces], top=top))
            return [
                list(islice(matches, len(faces))) or [errors.get(index) or Match("not_a_face")]
                for index, faces in enumerate(found)
            ]

        images = expand(images) if isinstance(images, str | os.PathLike) else images
        if self.model.description == PIXELS and not self.model.aligned:  # too quick for threads
            return chain.from_iterable(map(work, batches(images, 200)))
        return map_batches(work, images, 4)

    def identify_faces(self, faces: Sequence[Face], *, top: int = DEFAULT_TOP) -> list[Match]:
        """One match for each face that is already cut out."""
        return self.decide(faces, examine(self.model, faces), top=top) if faces else []

    def decide(self, faces: Sequence[Face], probes: Probes, *, top: int) -> list[Match]:
        """The matches of faces that `examine` has projected."""
        if top < 1:
            raise InvalidValueError(f"top must be at least 1, not {top}")
        rate = self.false_accept_rate
        nearest, limits, named = judge(probes, self.roster, self.model.thresholds, rate, top)
        people, distances = nearest.people[:, :top].tolist(), nearest.distances[:, :top].tolist()
        is_face, face_distances = probes.is_face.tolist(), probes.face_distances.tolist()
        name_of = self.names.__getitem__
        matches = []
        for index, (limit, known) in enumerate(zip(limits.tolist(), named.tolist(), strict=True)):
            candidates = tuple(map(Candidate, map(name_of, people[index]), distances[index]))
            unnamed: Status = "unknown" if is_face[index] else "not_a_face"
            matches.append(
                Match(
                    "known" if known else unnamed,
                    candidates[0].name if known else None,
                    candidates[0].distance,
                    limit,
                    face_distances[index],
                    faces[index].box,
                    candidates,
                )
            )
        return matches

    def _normalizer(self, cropped: bool | None) -> Normalizer:
        return self.normalizer if cropped is None else Normalizer(cropped, self.normalizer.min_face)
