"""The one trainer: labeled faces become a model, and are enrolled under it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.errors import InvalidValueError, TooFewFacesError
from eigenfaces.maths.lda import intraclass_correlation
from eigenfaces.maths.pca import Subspace, check_size_request
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import PIXELS, Features
from eigenfaces.normalization.hog import COARSE_HOG, FINE_HOG, HOG, MIXED_HOG
from eigenfaces.normalization.pixels import DEFAULT_SIZE
from eigenfaces.parallel import map_each
from eigenfaces.recognition.method import fit_face_space, make_templates, project
from eigenfaces.recognition.model import Model, pretrained_model
from eigenfaces.recognition.samples import Samples, make_samples
from eigenfaces.recognition.settings import METHODS, PRETRAINED, TrainingSettings
from eigenfaces.recognition.templates import TemplateIndex
from eigenfaces.recognition.thresholds import fit_spacing_rule

_MIN_PEOPLE = 2


class Trainer:
    """Trains on all of some faces or on any subset, and extracts their features only once.

    Parameters
    ----------
    faces : sequence of Face
        If any has landmarks, all are aligned. Otherwise they are taken as they are.
    labels : (M,) array
        Each face's person, as a number.
    settings : TrainingSettings
        For one of the methods that are fitted: ``eigen``, ``fisher`` or ``robust``.
    """

    def __init__(self, faces: Sequence[Face], labels: Integers, settings: TrainingSettings) -> None:
        self._aligned = any(face.landmarks is not None for face in faces)
        self.faces = list(map_each(Face.aligned, faces)) if self._aligned else faces
        self._labels, self._settings = labels, settings
        self._samples: dict[Features, Samples] = {}

    def train(self, chosen: Integers) -> tuple[Model, TemplateIndex]:
        """Fit the face space and thresholds to the faces with these indices, and enroll them."""
        _check_enough(self._labels[chosen], self._settings)
        samples = self.samples(self.choose_features(chosen)).take(chosen)
        model, index = train_on_samples(samples, self._settings)
        if samples.features.kind == PIXELS:
            return model, index
        basis = fit_pixel_basis(model.space.subspace, samples.vectors, self._pixels[chosen])
        return replace(model, pixel_basis=basis), index

    def samples(self, features: Features) -> Samples:
        """All the faces as one kind of features."""
        if features not in self._samples:
            # Only LDA uses shifted copies. The fine grid is chosen for crops that line up, and
            # learning to ignore shifts would cost it the very edges that withstand hard light.
            lda = METHODS[self._settings.method].shrinkage is not None
            augment = lda and features.kind != FINE_HOG
            self._samples[features] = make_samples(
                features, self.faces, self._labels, augment=augment
            )
        return self._samples[features]

    def choose_features(self, chosen: Integers) -> Features:
        """Pixels or HOG, as the method says. For HOG on ready crops, the data chooses the grid.

        The fine grid serves if each person's photos agree in it at least half as well as in the
        coarse one. With one photo a person that cannot be told, and both are used.
        """
        settings = self._settings
        if METHODS[settings.method].pixels:
            size = settings.sides or DEFAULT_SIZE
            return Features(PIXELS, self._aligned, *size, settings.normalize or "stretch")
        if self._aligned:
            return Features(HOG, True)
        people, labels = np.unique(self._labels[chosen], return_inverse=True)
        if len(people) == len(chosen):
            return Features(MIXED_HOG, False)
        grids = Features(FINE_HOG, False), Features(COARSE_HOG, False)
        fine, coarse = (
            intraclass_correlation(self.samples(grid).vectors[chosen], labels) for grid in grids
        )
        return grids[0] if 2 * fine > coarse else grids[1]

    @cached_property
    def _pixels(self) -> Floats:
        return Features(PIXELS, self._aligned).vectors(self.faces)


def train_faces(
    faces: Sequence[Face], labels: Integers, settings: TrainingSettings
) -> tuple[Model, TemplateIndex]:
    """Train any method on faces whose people are numbered from 0, and enroll them."""
    if settings.method != PRETRAINED:
        return Trainer(faces, labels, settings).train(np.arange(len(faces)))
    model = with_rate(pretrained_model(), settings)
    templates = make_templates(model.space, model.project_faces(faces), labels)
    return model, TemplateIndex(*templates)


def train_on_samples(samples: Samples, settings: TrainingSettings) -> tuple[Model, TemplateIndex]:
    """Fit the face space, enroll the samples in it, and set the thresholds from their spacing."""
    same_picture = TooFewFacesError(
        f"{settings.method} cannot be trained on copies of one picture: "
        "add different photos of each person"
    )
    try:
        space = fit_face_space(samples, settings)
    except InvalidValueError as error:
        raise same_picture from error
    faces = project(space, samples.vectors)
    index = TemplateIndex(*make_templates(space, faces, samples.labels))
    rule = fit_spacing_rule(settings.method, space, index, samples, faces)
    if rule.spacing <= 1e-4 * np.abs(faces.weights).max():
        raise same_picture
    return with_rate(Model(settings.method, space, rule), settings), index


def with_rate(model: Model, settings: TrainingSettings) -> Model:
    """The model, with the settings' false-accept rate as its default if they have one."""
    rate = settings.false_accept_rate
    return model if rate is None else replace(model, false_accept_rate=rate)


def fit_pixel_basis(subspace: Subspace, vectors: Floats, pixels: Floats) -> Floats:
    """The mean picture and, by least squares, the change of picture along each eigenvector.

    The weights are uncorrelated, so each slope is a covariance divided by an eigenvalue.
    """
    mean = pixels.mean(axis=0)
    scaled = subspace.project(vectors) / (subspace.variances * (len(vectors) - 1))
    return np.vstack([mean, scaled.T @ (pixels - mean)]).astype(np.float32)


def number_people(names: Sequence[str]) -> tuple[list[str], Integers]:
    """The distinct names in order of appearance, and each given name's place among them."""
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return list(places), np.array([places[name] for name in names], np.intp)


def _check_enough(labels: Integers, settings: TrainingSettings) -> None:
    people = len(np.unique(labels))
    instead = "or use the pretrained method, which works from one photo"
    if people < _MIN_PEOPLE:
        raise TooFewFacesError(
            f"{settings.method} needs at least {_MIN_PEOPLE} people to learn how faces differ, "
            f"but has {people}: add {_MIN_PEOPLE - people} more, {instead}"
        )
    if settings.method == "fisher" and people == len(labels):
        raise TooFewFacesError(
            f"fisher needs to see how a person varies: add a second photo of someone, {instead}"
        )
    check_size_request(settings.n_components, settings.variance, len(labels) - 1)
