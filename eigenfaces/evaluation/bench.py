"""One method on one set of faces: the product's trainer and face test, with each face described
only once however many splits there are.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenfaces.arrays import Flags, Integers
from eigenfaces.errors import TooFewFacesError
from eigenfaces.evaluation.dataset import Subjects
from eigenfaces.normalization.features import pictures
from eigenfaces.normalization.normalizer import judge_crops
from eigenfaces.parallel import map_batches
from eigenfaces.recognition.calibration import calibrate
from eigenfaces.recognition.methods import METHODS, Recipe
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.recognizer import Probes, examine
from eigenfaces.recognition.space import Samples, fit_space
from eigenfaces.recognition.thresholds import Thresholds
from eigenfaces.recognition.training import check_enough, choose_description, make_samples

_COMPACT_UP_TO = 1500


@dataclass(frozen=True, eq=False)
class Projection:
    """Every image of a data set under one fitted model. With no face, it is infinitely far."""

    probes: Probes
    thresholds: Thresholds
    description: str


class Bench:
    """Trains `recipe` on each split, or applies a ready `model`."""

    def __init__(
        self, subjects: Subjects, labels: Integers, recipe: Recipe, model: Model | None
    ) -> None:
        self.method = METHODS[model.method if model else recipe.method]
        self.found = subjects.found
        self.labels = labels
        self._recipe, self._model = recipe, model
        self._faces = [face for face in subjects.faces if face is not None]
        if not self._faces:
            raise TooFewFacesError("no face was found in any image: try --cropped")
        self._places = np.cumsum(self.found) - 1
        self._aligned = any(face.landmarks is not None for face in self._faces)
        self._described: dict[str, Samples] = {}
        self._calibrated: tuple[tuple[bytes, str], Thresholds] | None = None

    def project(self, training: Integers, calibration: Integers) -> Projection:
        """Fit on some images and calibrate on some, then project them all."""
        if self._model is not None:
            return self._ready
        rows, spare = (self._places[part[self.found[part]]] for part in (training, calibration))
        labels = self.labels[self.found][rows]
        check_enough(labels, self._recipe)
        description = choose_description(
            self._recipe, self._aligned, labels, lambda kind: self._samples(kind).take(rows)
        )
        samples = self._samples(description)
        if self._calibrated is None or self._calibrated[0] != (spare.tobytes(), description):
            check_enough(samples.labels[spare], Recipe(self._recipe.method))
            thresholds = calibrate(samples.take(spare), self._recipe)[0]
            self._calibrated = (spare.tobytes(), description), thresholds
        thresholds = self._calibrated[1]
        space = fit_space(samples.take(rows), self._recipe)
        weights, distances, novelties = space.decompose(samples.rows)
        if self._aligned:
            distances = np.array([face.face_distance for face in self._faces])
            is_face = np.ones(len(distances), bool)
        else:
            is_face = np.where(distances <= thresholds.face_limit, *self._crop_verdicts)
        probes = Probes(weights, novelties, distances, is_face)
        return Projection(self._spread(probes), thresholds, description)

    def _samples(self, description: str) -> Samples:
        if description not in self._described:
            faces = [face.aligned() for face in self._faces] if self._aligned else self._faces
            samples = make_samples(faces, self.labels[self.found], self._recipe, description)
            small = len(faces) <= _COMPACT_UP_TO
            self._described[description] = samples.compact() if small else samples
        return self._described[description]

    @cached_property
    def _crop_verdicts(self) -> tuple[Flags, Flags]:
        """The face test's verdict on each crop were it near the face space, and were it far."""

        def verdicts(near: bool) -> Flags:
            judged = map_batches(
                lambda some: judge_crops(some, pictures(some), near), self._faces, 32
            )
            return np.fromiter(judged, bool)

        return verdicts(True), verdicts(False)

    @cached_property
    def _ready(self) -> Projection:
        model = self._model
        assert model is not None
        parts = list(map_batches(lambda some: [examine(model, some)], self._faces, 32))
        probes = Probes._make(map(np.concatenate, zip(*parts, strict=True)))
        return Projection(self._spread(probes), model.thresholds, model.description)

    def _spread(self, probes: Probes) -> Probes:
        """One row for each face becomes one for each image."""
        spread = probes.take(self._places)
        spread.face_distances[~self.found] = np.inf
        spread.is_face[~self.found] = False
        return spread
