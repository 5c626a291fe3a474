"""The one trainer: labeled faces become a model, and are enrolled under it."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.errors import InvalidValueError, TooFewFacesError
from eigenfaces.maths.lda import intraclass_correlation
from eigenfaces.maths.pca import check_size_request
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import NETWORK, PIXELS, Features, Function
from eigenfaces.normalization.hog import COARSE_HOG, FINE_HOG, HOG, MIXED_HOG
from eigenfaces.normalization.network import Network, read_network
from eigenfaces.normalization.pixels import DEFAULT_SIZE
from eigenfaces.parallel import map_each
from eigenfaces.recognition.method import fit_face_space, make_templates, project
from eigenfaces.recognition.model import Model, fit_pixel_basis, pretrained_model
from eigenfaces.recognition.network_model import network_model
from eigenfaces.recognition.samples import Samples, make_samples
from eigenfaces.recognition.settings import METHODS, PRETRAINED, SFACE, TrainingSettings
from eigenfaces.recognition.templates import TemplateIndex
from eigenfaces.recognition.thresholds import fit_spacing_rule

_MIN_PEOPLE = 2


class Trainer:
    """Trains on all of some faces or on any subset, and extracts their features only once.

    Parameters
    ----------
    faces : sequence of Face
        All are aligned if any has landmarks, or if the features are a network's.
    labels : (M,) array
        Each face's person, as a number.
    settings : TrainingSettings
        For one of the methods that are fitted: ``eigen``, ``fisher`` or ``robust``.
    """

    def __init__(self, faces: Sequence[Face], labels: Integers, settings: TrainingSettings) -> None:
        aligned = settings.kind == NETWORK or any(face.landmarks is not None for face in faces)
        self.faces = list(map_each(Face.aligned, faces)) if aligned else faces
        self._labels, self._settings = labels, settings
        self._features = _features_of(settings, aligned, self.faces)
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
        """Those of the settings. For HOG on ready crops, the data chooses the grid.

        The fine grid serves if each person's photos agree in it at least half as well as in the
        coarse one. With one photo a person that cannot be told, and both are used.
        """
        if self._features.kind != HOG or self._features.aligned:
            return self._features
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
        return self._features.pictures(self.faces).reshape(len(self.faces), -1)


def train_faces(
    faces: Sequence[Face], labels: Integers, settings: TrainingSettings
) -> tuple[Model, TemplateIndex]:
    """Train any method on faces whose people are numbered from 0, and enroll them."""
    if settings.method != PRETRAINED:
        return Trainer(faces, labels, settings).train(np.arange(len(faces)))
    model = ready_model(settings)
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
        if space.unit_length and settings.n_components == 1:
            raise InvalidValueError("one direction cannot tell people apart: keep more components")
        raise same_picture
    return with_rate(Model(settings.method, space, rule), settings), index


def ready_model(settings: TrainingSettings) -> Model:
    """The model of the ``pretrained`` method: the shipped one, or that of the settings' network."""
    if settings.kind != NETWORK:
        return with_rate(pretrained_model(), settings)
    return with_rate(network_model(network_of(settings)), settings)


def network_of(settings: TrainingSettings) -> Network:
    """The network that the settings name, downloaded or read if need be."""
    if isinstance(settings.features, Network):
        return settings.features
    if settings.features == SFACE:
        from eigenfaces import download

        return read_network(download.SFACE.fetch())
    assert isinstance(settings.features, str | os.PathLike)
    return read_network(settings.features)


def with_rate(model: Model, settings: TrainingSettings) -> Model:
    """The model, with the settings' false-accept rate as its default if they have one."""
    rate = settings.false_accept_rate
    return model if rate is None else replace(model, false_accept_rate=rate)


def number_people(names: Sequence[str]) -> tuple[list[str], Integers]:
    """The distinct names in order of appearance, and each given name's place among them."""
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return list(places), np.array([places[name] for name in names], np.intp)


def _features_of(settings: TrainingSettings, aligned: bool, faces: Sequence[Face]) -> Features:
    size = settings.sides or DEFAULT_SIZE
    features = Features(settings.kind, aligned, *size, settings.normalize or "stretch")
    if settings.kind == NETWORK:
        return replace(features, network=network_of(settings))
    if callable(settings.features):
        length = np.size(settings.features(features.pictures(faces[:1])[0]))
        return replace(features, function=Function(settings.features, length))
    return features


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
