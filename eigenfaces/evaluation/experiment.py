"""One method on one data set, through the product's own trainer and recognizer.

Each face is found, aligned and turned into a vector once, however many splits there are.
"""

from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.evaluation.dataset import Subjects
from eigenfaces.maths.lda import unit_length
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import look_like_faces
from eigenfaces.parallel import map_batches
from eigenfaces.recognition.match import STATUSES
from eigenfaces.recognition.method import FaceSpace, find_nearest, make_templates, project
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import Options, TrainingSettings
from eigenfaces.recognition.templates import Projection, TemplateIndex
from eigenfaces.recognition.trainer import Trainer

_CURVE_SIZES = (1, 2, 3, 5, 10, 20, 40, 80, 160)


class Answers(NamedTuple):
    """What a method says of P probes: the (P, people) distances, and one of the rest for each."""

    distances: Floats
    thresholds: Floats
    face_distances: Floats
    is_face: Flags
    named: Flags
    suggested: Flags


class Fitted(NamedTuple):
    """A method with one split's gallery enrolled. Its two functions take the probes' indices."""

    answer: Callable[[Integers], Answers]
    hits_by_components: Callable[[Integers], dict[int, Flags]]
    components: int
    description: str


class Experiment:
    """Images are referred to by their indices in the data set.

    Parameters
    ----------
    subjects : Subjects
    labels : (N,) array
        Each image's person.
    method : TrainingSettings or Model
        A method to train on each split, or a model to apply as it is.
    options : Options
    """

    def __init__(
        self,
        subjects: Subjects,
        labels: Integers,
        method: TrainingSettings | Model,
        options: Options,
    ) -> None:
        self.found, self.labels, self.options = subjects.found, labels, options
        faces, self._places = subjects.found_faces, subjects.places
        self._source: Trainer | Model
        if isinstance(method, Model):
            self._source = method
            self._faces: list[Face] = list(map_batches(method.space.features.prepare, faces, 32))
        else:
            self._source = Trainer(faces, labels[self.found], method)
            self._faces = list(self._source.faces)

    def fit(self, gallery: Integers) -> Fitted:
        """Train on these images, in all of which a face was found, and enroll them."""
        model = self.train(gallery)
        # The gallery and the probes are each needed twice, and projecting is a fifth of the work.
        recent = lru_cache(2)(lambda images: self.project(model, np.array(images, int)))

        def faces(images: Integers) -> Projection:
            return recent(tuple(images.tolist()))

        recognizer = self._enroll(model, gallery, faces(gallery))
        return Fitted(
            lambda probes: self._answer(recognizer, probes, faces(probes)),
            partial(self._hits_by_components, model.space, gallery, faces),
            model.space.size,
            model.space.features.kind,
        )

    def train(self, images: Integers) -> Model:
        """The method trained on the faces in these images, or the ready model."""
        if isinstance(self._source, Model):
            return self._source
        return self._source.train(self._places[images[self.found[images]]])[0]

    def enroll(self, model: Model, images: Integers) -> Recognizer:
        """A recognizer of the people in these images, in the order of their labels."""
        return self._enroll(model, images, self.project(model, images))

    def project(self, model: Model, images: Integers) -> Projection:
        """The faces in these images. The row of an image that is not `found` means nothing."""
        places = self._places[images]
        if isinstance(self._source, Model):
            return self._projected.take(places)
        return project(model.space, self._source.samples(model.space.features).vectors[places])

    def face_like(self, images: Integers) -> Flags:
        """Whether the detector's classifier takes each image's face for one."""
        return np.asarray(self._face_like[self._places[images]])

    def _enroll(self, model: Model, images: Integers, faces: Projection) -> Recognizer:
        people, labels = np.unique(self.labels[images], return_inverse=True)
        index = TemplateIndex(*make_templates(model.space, faces, labels))
        return Recognizer(model, [str(person) for person in people], index, self.options)

    def _answer(self, recognizer: Recognizer, probes: Integers, faces: Projection) -> Answers:
        decisions = recognizer.decide(faces, self.face_like(probes))
        statuses = np.array([STATUSES[reason] for reason in decisions.reasons])
        return Answers(
            recognizer.index.neighbors.distances(faces.weights),
            decisions.thresholds,
            faces.face_distances,
            is_face=statuses != "not_a_face",
            named=statuses == "known",
            suggested=recognizer.suggest(faces, decisions),
        )

    def _hits_by_components(
        self,
        space: FaceSpace,
        gallery: Integers,
        projected: Callable[[Integers], Projection],
        probes: Integers,
    ) -> dict[int, Flags]:
        """Whether each probe's own person is the nearest, with only so many leading weights."""
        people, labels = np.unique(self.labels[gallery], return_inverse=True)
        members, faces, hits = projected(gallery), projected(probes), {}

        def leading(projection: Projection, size: int) -> Projection:
            weights = projection.weights[:, :size]
            return projection._replace(
                weights=unit_length(weights) if space.unit_length else weights
            )

        for size in [*(size for size in _CURVE_SIZES if size < space.size), space.size]:
            index = TemplateIndex(*make_templates(space, leading(members, size), labels))
            nearest = find_nearest(index, leading(faces, size), 1).people[:, 0]
            hits[size] = (people[nearest] == self.labels[probes]) & self.found[probes]
        return hits

    @cached_property
    def _projected(self) -> Projection:
        assert isinstance(self._source, Model)
        return self._source.project_faces(self._faces)

    @cached_property
    def _face_like(self) -> Flags:
        return np.fromiter(map_batches(look_like_faces, self._faces, 32), bool)
