"""From a data set and a protocol to results."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Unpack

import numpy as np

from eigenfaces import __version__
from eigenfaces.arrays import Integers
from eigenfaces.errors import DatasetError, InvalidValueError, TooFewFacesError
from eigenfaces.evaluation.dataset import Dataset, Subjects, find_subjects
from eigenfaces.evaluation.experiment import Experiment
from eigenfaces.evaluation.identification import Identification
from eigenfaces.evaluation.pairs import read_pairs
from eigenfaces.evaluation.protocols import Protocol, Split, make_splits
from eigenfaces.evaluation.result import Evaluation, Result
from eigenfaces.evaluation.scores import Score, ScoreWriter
from eigenfaces.evaluation.verification import run_pairs
from eigenfaces.files import PathLike
from eigenfaces.images.folders import expand
from eigenfaces.images.read import label_of
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.model import Model, fingerprints, reuse
from eigenfaces.recognition.settings import (
    DEFAULT_FALSE_ACCEPT_RATE,
    METHODS,
    PRETRAINED,
    FeatureChoice,
    OptionKeywords,
    Options,
    TrainingKeywords,
    TrainingSettings,
    kind_of,
)
from eigenfaces.recognition.trainer import ready_model
from eigenfaces.text import counted

MAX_LEAVE_ONE_OUT = 1500

_UNREADABLE = -2


def evaluate(
    data: Dataset | PathLike = "orl",
    *,
    protocol: str | None = None,
    methods: Sequence[str] = (),
    repeats: int = 20,
    seed: int = 0,
    enrolled: int | None = None,
    probes: PathLike | None = None,
    non_faces: PathLike | None = None,
    shuffle_labels: bool = False,
    n_components: int | None = None,
    variance: float | None = None,
    size: tuple[int, int] | str | None = None,
    normalize: str | None = None,
    class_means: bool = False,
    features: "FeatureChoice | None" = None,
    model: Model | PathLike | None = None,
    scores: Callable[[Iterable[Score]], object] | None = None,
    **options: Unpack[OptionKeywords],
) -> Evaluation:
    """Measure methods on a data set, as ``eigenfaces evaluate`` does.

    Parameters
    ----------
    data : "orl", a folder that holds one folder a person, or a Dataset
    protocol : str, optional
        ``first:N``, ``random:N``, ``leave-one-out``, ``open-set:N`` or ``pairs:FILE``; by default
        ``random:5``.
    methods : sequence of str
        By default all four, or only `model`.
    repeats, seed : int
        How many random splits to draw, and from what seed.
    enrolled : int, optional
        How many people each split enrolls.
    probes : folder, optional
        In place of a protocol: enroll all of `data`, and probe with these people.
    non_faces : folder, optional
        Pictures with no face, to try on the first split.
    shuffle_labels : bool
        A control, which must score at chance.
    features, n_components, variance, size, normalize, class_means : optional
        See `TrainingSettings`. Each applies to the methods that take it.
    model : Model or path, optional
        A trained face space to measure as it is.
    scores : callable, optional
        It is given every comparison that is made, in batches.
    **options
        Any fields of `Options`.

    Returns
    -------
    Evaluation
    """
    chosen = Options().updated(**options)
    if probes is not None and protocol is not None:
        raise InvalidValueError("a folder of probes is a protocol of its own: give only one")
    if repeats < 1 or seed < 0:
        raise InvalidValueError("the repeats must be 1 or more, and the seed 0 or more")
    title = "probes" if probes is not None else protocol or "random:5"
    plan = Protocol("probes") if probes is not None else Protocol.parse(title)
    if enrolled is not None and not plan.photos:
        raise InvalidValueError("--enrolled goes with first:N, random:N or open-set:N")
    model = None if model is None else reuse(model)
    training = TrainingKeywords(
        n_components=n_components,
        variance=variance,
        size=size,
        normalize=normalize,
        class_means=class_means,
        features=features,
    )
    candidates = _candidates(methods, model, training)
    dataset = _load(data)
    given = len(dataset.files)
    dataset = _extended(dataset, probes, non_faces)
    if shuffle_labels:
        faces = sum(map(bool, dataset.names))
        names = np.random.default_rng([seed, 1]).permutation(dataset.names[:faces]).tolist()
        dataset = replace(dataset, names=names + dataset.names[faces:])
    folds = read_pairs(plan.file, dataset) if plan.kind == "pairs" else None
    if plan.kind == "leave-one-out" and given > MAX_LEAVE_ONE_OUT:
        raise DatasetError(
            f"leave-one-out refits for every image and takes up to {MAX_LEAVE_ONE_OUT}, "
            f"not {given}: use random:N"
        )

    @cache
    def subjects_of(as_crops: bool) -> Subjects:
        return find_subjects(dataset, Normalizer(as_crops, chosen.min_face))

    def run(method: TrainingSettings | Model, as_crops: bool) -> Result:
        subjects = subjects_of(as_crops)
        started = time.perf_counter()
        labels = dataset.labels.copy()
        labels[list(subjects.errors)] = _UNREADABLE
        experiment = Experiment(subjects, labels, method, chosen)
        writer = ScoreWriter(scores, dataset, method.method) if scores else None
        result = Result(method.method, title, cropped=as_crops)
        ready = method if isinstance(method, Model) else None
        if folds is not None:
            result = run_pairs(experiment, folds, result, writer)
            warnings = _leak(ready, subjects, dataset, np.unique(folds))
        else:
            splits = _splits(plan, labels, given, repeats, seed, enrolled)
            result = Identification(experiment, writer).run(splits, result, dataset.people)
            tested = np.unique(np.concatenate([split.probes for split in splits]))
            warnings = _leak(ready, subjects, dataset, tested) + _twins(subjects, dataset, splits)
            warnings += _left_out(plan, labels)
        digest, seconds = subjects.digest(dataset.names), time.perf_counter() - started
        return replace(result, data_digest=digest, seconds=seconds, warnings=warnings)

    results, skipped = [], []
    for method in candidates:
        aligns = isinstance(method, Model) and method.space.features.aligned
        as_crops = chosen.cropped or (dataset.cropped and not aligns)
        try:
            results.append(run(method, as_crops))
        except TooFewFacesError as error:
            if methods or isinstance(method, Model):
                raise
            skipped.append(f"{method.method} is left out: {error}")
    errors = list(subjects_of(as_crops).errors.values())
    settings: dict[str, object] = {
        "repeats": repeats,
        "enrolled": enrolled,
        "components": n_components,
        "variance": variance,
        "size": size,
        "normalize": normalize,
        "class_means": class_means,
        "features": features and getattr(features, "__name__", str(features)),
        "model": model and model.digest,
        "min_face": chosen.min_face,
        "false_accept_rate": chosen.false_accept_rate or DEFAULT_FALSE_ACCEPT_RATE,
        "threshold": chosen.threshold,
        "face_threshold": chosen.face_threshold,
        "shuffle_labels": shuffle_labels,
    }
    return Evaluation(dataset, results, seed, settings, __version__, errors, skipped)


def _candidates(
    methods: Sequence[str], model: Model | None, training: TrainingKeywords
) -> list[TrainingSettings | Model]:
    """Settings to train with, or a ready model, for each row of the results."""
    asked = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    features = training.get("features")
    network = features is not None and kind_of(features) == "network"
    usual = list(METHODS) if features is None else [PRETRAINED] if network else list(METHODS)[:-1]
    names = [TrainingSettings(name).method for name in asked or ([] if model else usual)]
    # The method that takes the most settings refuses any that all the methods would ignore.
    TrainingSettings(min(names, key=list(METHODS).index, default=PRETRAINED), **training)
    without_size = training | {"size": None, "normalize": None}
    candidates: list[TrainingSettings | Model] = []
    for name in names:
        if name == PRETRAINED:
            candidates.append(ready_model(TrainingSettings(features=features if network else None)))
        else:
            takes_size = TrainingSettings(name, features=features).takes_size
            candidates.append(TrainingSettings(name, **(training if takes_size else without_size)))
    return [*candidates, model] if model else candidates


def _load(data: Dataset | PathLike) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if data == "orl":
        from eigenfaces.evaluation.orl import load_orl

        return load_orl()
    return Dataset.from_folder(data)


def _extended(dataset: Dataset, probes: PathLike | None, non_faces: PathLike | None) -> Dataset:
    if probes is not None:
        dataset = dataset.joined(Dataset.from_folder(probes))
    if non_faces is not None:
        images = list(expand(non_faces))
        dataset = dataset.joined(Dataset("", [*map(label_of, images)], [""] * len(images), images))
    return dataset


def _splits(
    plan: Protocol, labels: Integers, given: int, repeats: int, seed: int, enrolled: int | None
) -> list[Split]:
    if plan.kind != "probes":
        return make_splits(plan, labels, repeats, seed, enrolled)
    usable = np.flatnonzero(labels >= 0)
    gallery, probes = usable[usable < given], usable[usable >= given]
    if not len(probes):
        raise DatasetError("none of the probes can be read")
    return [Split(gallery, probes)]


def _leak(model: Model | None, subjects: Subjects, dataset: Dataset, tested: Integers) -> list[str]:
    if model is None or model.seen is None:
        return []
    tested = np.array([index for index in tested if index not in subjects.errors], int)
    photos = np.isin(fingerprints(subjects.digests[index] for index in tested), model.seen)
    named = np.isin(fingerprints([], (dataset.names[index] for index in tested)), model.seen)
    if not (people := len(np.unique(dataset.labels[tested[photos | named]]))):
        return []
    return [f"{model.method} was trained on {people} of these people: its figures are too good"]


def _twins(subjects: Subjects, dataset: Dataset, splits: Sequence[Split]) -> list[str]:
    kinds = np.unique([digest.hex() for digest in subjects.digests], return_inverse=True)[1]
    twins = np.unique(
        np.concatenate([s.probes[np.isin(kinds[s.probes], kinds[s.gallery])] for s in splits])
    )
    if not len(twins):
        return []
    example = dataset.files[twins[0]]
    return [f"identical to an enrolled image: {counted(len(twins), 'probe')}, such as {example}"]


def _left_out(plan: Protocol, labels: Integers) -> list[str]:
    photos = np.bincount(labels[labels >= 0])
    few = int(np.count_nonzero((photos > 0) & (photos <= plan.photos)))
    role = "serve only as strangers" if plan.kind == "open-set" else "are left out"
    return [f"{few} people with {plan.photos} photos or fewer {role}"] if few else []
