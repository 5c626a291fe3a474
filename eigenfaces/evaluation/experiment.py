"""One method on one data set, through the product's own trainer and recognizer.

Each face is found, aligned and turned into a vector once, however many splits there are.
"""

from functools import cached_property

import numpy as np

from eigenfaces.arrays import Flags, Integers
from eigenfaces.errors import TooFewFacesError
from eigenfaces.evaluation.dataset import Subjects
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import look_like_faces
from eigenfaces.parallel import map_batches
from eigenfaces.recognition.method import make_templates, project
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import Options, TrainingSettings
from eigenfaces.recognition.templates import Projection, TemplateIndex
from eigenfaces.recognition.trainer import Trainer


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
        faces = [face for face in subjects.faces if face is not None]
        if not faces:
            raise TooFewFacesError("no face was found in any image: try --cropped")
        self._places = np.maximum(np.cumsum(self.found) - 1, 0)
        self._source: Trainer | Model
        if isinstance(method, Model):
            self._source = method
            self._faces: list[Face] = list(map_batches(method.space.features.prepare, faces, 32))
        else:
            self._source = Trainer(faces, labels[self.found], method)
            self._faces = list(self._source.faces)

    def train(self, images: Integers) -> Model:
        """The method trained on the faces in these images, or the ready model."""
        if isinstance(self._source, Model):
            return self._source
        return self._source.train(self._places[images[self.found[images]]])[0]

    def enroll(self, model: Model, images: Integers) -> Recognizer:
        """A recognizer of the people in these images, in the order of their labels."""
        people, labels = np.unique(self.labels[images], return_inverse=True)
        index = TemplateIndex(*make_templates(model.space, self.project(model, images), labels))
        return Recognizer(model, [str(person) for person in people], index, self.options)

    def project(self, model: Model, images: Integers) -> Projection:
        """The faces in these images. The row of an image that is not `found` means nothing."""
        places = self._places[images]
        if isinstance(self._source, Model):
            return self._projected.take(places)
        return project(model.space, self._source.samples(model.space.features).vectors[places])

    def face_like(self, images: Integers) -> Flags:
        """Whether the detector's classifier takes each image's face for one."""
        return np.asarray(self._face_like[self._places[images]])

    @cached_property
    def _projected(self) -> Projection:
        assert isinstance(self._source, Model)
        return self._source.project_faces(self._faces)

    @cached_property
    def _face_like(self) -> Flags:
        return np.fromiter(map_batches(look_like_faces, self._faces, 32), bool)
