"""The one recognizer: it runs the method on images, and gives a `Match` for each face."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple, Self, Unpack

import numpy as np

from eigenfaces.arrays import Flags, Floats
from eigenfaces.errors import ImageError, InvalidValueError
from eigenfaces.files import PathLike
from eigenfaces.images.folders import expand
from eigenfaces.images.read import Source
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import PIXELS
from eigenfaces.normalization.normalizer import Normalizer, look_like_faces
from eigenfaces.parallel import batches, map_photos
from eigenfaces.recognition.match import NO_FACE, STATUSES, Candidate, Match, Reason
from eigenfaces.recognition.method import decide, find_nearest, normalize, project
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.settings import DEFAULT_TOP, OptionKeywords, Options
from eigenfaces.recognition.templates import Nearest, Projection, TemplateIndex


class Decisions(NamedTuple):
    """For each probe: the nearest people, its threshold, and why it gets no name (or None)."""

    nearest: Nearest
    thresholds: Floats
    reasons: list[Reason | None]


@dataclass(frozen=True, eq=False)
class Recognizer:
    """A model and the people enrolled under it. `train` and `Gallery.recognizer` make one.

    Attributes
    ----------
    model : Model
    names : sequence of str
        The people, in the index's order.
    index : TemplateIndex
    options : Options
        How faces are taken from images and judged, unless a call says otherwise.
    """

    model: Model
    names: Sequence[str] = field(repr=False)
    index: TemplateIndex = field(repr=False)
    options: Options = field(default_factory=Options)

    def with_options(self, **options: Unpack[OptionKeywords]) -> Self:
        """The same people and model, with some `Options` changed."""
        updated = self.options.updated(**options)
        return self if updated is self.options else replace(self, options=updated)

    @cached_property
    def normalizer(self) -> Normalizer:
        """How faces are taken from images."""
        return Normalizer(self.options.cropped, self.options.min_face)

    @property
    def false_accept_rate(self) -> float:
        """The share of strangers' faces that may get a name."""
        return self.options.false_accept_rate or self.model.false_accept_rate

    @property
    def face_threshold(self) -> float:
        """The distance from face space beyond which an image is not a face."""
        given = self.options.face_threshold
        return self.model.face_threshold if given is None else float(given)

    def identify(
        self, image: Source, *, top: int = DEFAULT_TOP, **options: Unpack[OptionKeywords]
    ) -> list[Match]:
        """Name the faces in one image.

        Parameters
        ----------
        image : path or array
        top : int
            How many of the nearest people each match lists.
        **options
            Any fields of `Options`, for this call only.

        Returns
        -------
        list of Match
            One a face, largest first; one ``not_a_face`` match if there is none.

        Raises
        ------
        ImageError
            If the image cannot be read.
        """
        recognizer = self.with_options(**options)
        return recognizer.identify_faces(recognizer.normalizer.faces(image), top=top) or [NO_FACE]

    def identify_many(
        self,
        images: Iterable[Source] | PathLike,
        *,
        top: int = DEFAULT_TOP,
        **options: Unpack[OptionKeywords],
    ) -> Iterator[list[Match]]:
        """`identify` for each image, or each in a folder: in order, on every core, streamed.

        An image that cannot be read gives one ``error`` match.
        """
        recognizer = self.with_options(**options)

        def work(batch: list[Source]) -> list[list[Match]]:
            found: list[list[Face]] = []
            errors: dict[int, Match] = {}
            for place, image in enumerate(batch):
                try:
                    found.append(recognizer.normalizer.faces(image))
                except ImageError as error:
                    found.append([])
                    errors[place] = Match("error", error=str(error), reason="unreadable")
            matches = iter(recognizer.identify_faces(list(chain(*found)), top=top))
            return [
                list(islice(matches, len(faces))) or [errors.get(place, NO_FACE)]
                for place, faces in enumerate(found)
            ]

        images = expand(images) if isinstance(images, str | os.PathLike) else images
        features = self.model.space.features
        if features.kind == PIXELS and not features.aligned:  # too quick to gain from threads
            return chain.from_iterable(map(work, batches(images, 200)))
        return map_photos(work, images)

    def identify_faces(self, faces: Sequence[Face], *, top: int = DEFAULT_TOP) -> list[Match]:
        """One match for each face that is already cut out."""
        if not faces:
            return []
        space = self.model.space
        faces = space.features.prepare(faces)
        probes = project(space, normalize(space.features, faces))
        return self.matches(faces, probes, look_like_faces(faces), top)

    def matches(
        self, faces: Sequence[Face], probes: Projection, face_like: Flags, top: int
    ) -> list[Match]:
        """The decisions on projected faces, as one `Match` each."""
        if top < 1:
            raise InvalidValueError(f"top must be at least 1, not {top}")
        nearest, thresholds, reasons = decisions = self.decide(probes, face_like, top)
        suggested = self.suggest(probes, decisions).tolist()
        people, distances = nearest.people[:, :top].tolist(), nearest.distances[:, :top].tolist()
        face_distances, face_threshold = probes.face_distances.tolist(), self.face_threshold
        name_of, matches = self.names.__getitem__, []
        for place, (threshold, reason) in enumerate(zip(thresholds.tolist(), reasons, strict=True)):
            candidates = tuple(map(Candidate, map(name_of, people[place]), distances[place]))
            matches.append(
                Match(
                    status=STATUSES[reason],
                    name=None if reason else candidates[0].name,
                    distance=candidates[0].distance,
                    threshold=threshold,
                    face_distance=face_distances[place],
                    face_threshold=face_threshold,
                    box=faces[place].box,
                    candidates=candidates,
                    reason=reason,
                    number=faces[place].number,
                    suggestion=candidates[0].name if suggested[place] else None,
                )
            )
        return matches

    def decide(self, probes: Projection, face_like: Flags, top: int = 1) -> Decisions:
        """Search for projected faces, and apply the thresholds: the user's, or else the model's.

        A threshold that the user gives is applied exactly, with no margin and no second test.
        """
        rule, count = self.model.rule, len(face_like)
        nearest = find_nearest(self.index, probes, max(top, 2))  # the second may tie
        distances, ambiguous = nearest.distances[:, 0], np.zeros(count, bool)
        if self.options.threshold is not None:
            thresholds = np.full(count, float(self.options.threshold))
        else:
            thresholds = rule.thresholds(probes, nearest, self.index, self.false_accept_rate)
            if self.index.people > 1:
                ambiguous = nearest.distances[:, 1] - distances <= rule.margin * thresholds
        reasons = map(
            decide,
            probes.face_distances.tolist(),
            [self.face_threshold] * count,
            face_like.tolist() if self.options.face_threshold is None else [True] * count,
            distances.tolist(),
            thresholds.tolist(),
            ambiguous.tolist(),
        )
        return Decisions(nearest, thresholds, list(reasons))

    def suggest(self, probes: Projection, decisions: Decisions) -> Flags:
        """Which probes are too far to name, but would be named at the rule's suggestion rate.

        A threshold that the user gives is the only test, so it brings no suggestions.
        """
        rule, nearest = self.model.rule, decisions.nearest
        suggested = np.array([each == "far_from_everyone" for each in decisions.reasons], bool)
        if rule.suggestion_rate is None or self.options.threshold is not None:
            suggested[:] = False
        elif suggested.any():
            limits = rule.thresholds(probes, nearest, self.index, rule.suggestion_rate)
            suggested &= nearest.distances[:, 0] <= limits
        return suggested
