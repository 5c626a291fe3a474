"""Training and verifying straight from images, with no gallery file."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Integers
from eigenfaces.errors import FaceError, InvalidValueError, TooFewFacesError
from eigenfaces.files import PathLike
from eigenfaces.images.read import Source
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer, Subject
from eigenfaces.parallel import map_each
from eigenfaces.recognition.match import Verification
from eigenfaces.recognition.methods import DEFAULT_FALSE_ACCEPT_RATE, METHODS, PRETRAINED, Recipe
from eigenfaces.recognition.model import Model, fingerprints, pretrained_model, reuse
from eigenfaces.recognition.recognizer import Recognizer, examine
from eigenfaces.recognition.roster import Roster, one_to_one
from eigenfaces.recognition.thresholds import check_rate
from eigenfaces.recognition.training import train_model
from eigenfaces.text import clean_name


def train(
    images: Iterable[Source],
    names: Iterable[object],
    *,
    method: str = PRETRAINED,
    n_components: int | None = None,
    variance: float | None = None,
    cropped: bool = False,
    min_face: int | None = None,
    false_accept_rate: float = DEFAULT_FALSE_ACCEPT_RATE,
) -> Recognizer:
    """Train a method on some people's photos, and enroll those people.

    Parameters
    ----------
    images : paths or arrays
        Each shows one person; an image that does not is a `FaceError`.
    names : one for each image
    method : {"pretrained", "eigen", "fisher", "robust"}
    n_components, variance : optional
        How many eigenfaces to keep: a count, or a share of the variance.
    cropped, min_face, false_accept_rate
        As on the command line. The recognizer keeps them.
    """
    recipe = Recipe(method, n_components, variance)
    normalizer = Normalizer(cropped, min_face)
    sources, people = list(images), [clean_name(name) for name in names]
    if len(sources) != len(people):
        raise InvalidValueError(f"got {len(sources)} images but {len(people)} names: give one each")
    subjects = list((map if cropped else map_each)(normalizer.subject, sources))
    trained = train_subjects(subjects, people, recipe)
    return replace(trained, normalizer=normalizer, false_accept_rate=false_accept_rate)


def train_subjects(subjects: Sequence[Subject], names: Sequence[str], recipe: Recipe) -> Recognizer:
    """Train on faces that are already found. Their order and any repeats make no difference."""
    distinct = {(name, s.digest): s.face for name, s in zip(names, subjects, strict=True)}
    if not distinct:
        raise TooFewFacesError("there are no faces to train on: add some photos")
    keys = sorted(distinct)
    people, labels = number_people([name for name, _ in keys])
    model, weights = train_model([distinct[key] for key in keys], labels, recipe)
    if model.seen is None:
        model = replace(model, seen=fingerprints(sorted(digest for _, digest in keys)))
    return Recognizer(model, people, Roster.of(METHODS[model.method], weights, labels))


def number_people(names: Sequence[str]) -> tuple[list[str], Integers]:
    """The distinct names in order of appearance, and each given name's place among them."""
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    return list(places), np.array([places[name] for name in names], np.intp)


def verify(
    first: Source,
    second: Source,
    *,
    model: Model | PathLike | None = None,
    cropped: bool = False,
    min_face: int | None = None,
    false_accept_rate: float = DEFAULT_FALSE_ACCEPT_RATE,
) -> Verification:
    """Whether two photos show one person, as if only the first were enrolled.

    Each photo's subject is its clearly largest face; rivals are a `FaceError`.
    """
    check_rate(false_accept_rate)
    normalizer = Normalizer(cropped, min_face)
    model = pretrained_model() if model is None else reuse(model)
    faces: list[Face] = []
    for source in (first, second):
        try:
            faces.append(normalizer.subject(source).face)
        except FaceError as error:
            if error.faces:
                raise
    if len(faces) < 2 or not all((probes := examine(model, faces)).is_face):
        return Verification("not_a_face")
    nearest = one_to_one(
        probes.weights[:1], probes.weights[1:], probes.novelties[1:], unit=model.space.unit
    )
    distance = nearest.distances.item()
    threshold = model.thresholds.known(nearest, false_accept_rate).item()
    return Verification("same" if distance < threshold else "different", distance, threshold)
