"""Training straight from images, with no gallery file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Unpack

from eigenfaces.errors import FaceError, ImageError, InvalidValueError, TooFewFacesError
from eigenfaces.images.read import Source
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.normalization.subject import Subject
from eigenfaces.recognition.model import fingerprints
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import (
    PRETRAINED,
    FeatureChoice,
    OptionKeywords,
    Options,
    TrainingSettings,
    default_method,
)
from eigenfaces.recognition.trainer import number_people, train_faces
from eigenfaces.text import clean_name


def train(
    images: Iterable[Source],
    names: Iterable[object],
    *,
    method: str | None = None,
    features: "FeatureChoice | None" = None,
    n_components: int | None = None,
    variance: float | None = None,
    size: tuple[int, int] | str | None = None,
    normalize: str | None = None,
    class_means: bool = False,
    on_error: Callable[[ImageError | FaceError], object] | None = None,
    **options: Unpack[OptionKeywords],
) -> Recognizer:
    """Train a method on some people's photos, and enroll those people.

    Parameters
    ----------
    images : paths or arrays
        Each shows one person.
    names : one for each image
    method : {"pretrained", "eigen", "fisher", "robust"}, optional
        By default ``pretrained``; or ``eigen``, if the features are given and are not a network.
    features, n_components, variance, size, normalize, class_means : optional
        See `TrainingSettings`.
    on_error : callable, optional
        It is given the error of each image that cannot be used, which is then left out.
    **options
        Any fields of `Options`. The recognizer keeps them. With a `face_threshold`, ready crops
        are trained on whatever they show.

    Returns
    -------
    Recognizer

    Raises
    ------
    ImageError, FaceError
        If an image cannot be read, or has no clear subject, and there is no `on_error`.

    Examples
    --------
    >>> orl = ef.load_orl()
    >>> recognizer = ef.train(orl.images[::2], orl.names[::2], method="eigen", cropped=True)
    >>> recognizer.identify(orl.images[13])[0].name
    's2'
    """
    chosen = Options().updated(**options)
    settings = TrainingSettings(
        method or default_method(features),
        *(n_components, variance, size, normalize, class_means, chosen.false_accept_rate, features),
    )
    sources, people = list(images), [clean_name(name) for name in names]
    if len(sources) != len(people):
        raise InvalidValueError(f"got {len(sources)} images but {len(people)} names: give one each")
    found = Normalizer(chosen.cropped, chosen.min_face).subjects(
        sources, check=chosen.face_threshold is None
    )
    subjects, kept = [], []
    for subject, name in zip(found, people, strict=True):
        if isinstance(subject, Subject):
            subjects.append(subject)
            kept.append(name)
        elif on_error is None:
            raise subject
        else:
            on_error(subject)
    return replace(train_subjects(subjects, kept, settings), options=chosen)


def train_subjects(
    subjects: Sequence[Subject], names: Sequence[str], settings: TrainingSettings
) -> Recognizer:
    """Train on faces that are already found. Their order and any repeats make no difference."""
    distinct = {(name, s.digest): s.face for name, s in zip(names, subjects, strict=True)}
    if not distinct:
        raise TooFewFacesError("there are no faces to train on: add some photos")
    keys = sorted(distinct)
    people, labels = number_people([name for name, _ in keys])
    model, index = train_faces([distinct[key] for key in keys], labels, settings)
    if settings.method != PRETRAINED:
        model = replace(model, seen=fingerprints(sorted(digest for _, digest in keys), people))
    return Recognizer(model, people, index)
