"""From a data set and a protocol to results."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from eigenfaces import __version__
from eigenfaces.arrays import Integers
from eigenfaces.errors import DatasetError, InvalidValueError, TooFewFacesError
from eigenfaces.evaluation.bench import Bench
from eigenfaces.evaluation.dataset import Dataset, Subjects, find_subjects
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
from eigenfaces.recognition.methods import DEFAULT_FALSE_ACCEPT_RATE, METHODS, PRETRAINED, Recipe
from eigenfaces.recognition.model import Model, fingerprints, pretrained_model, reuse
from eigenfaces.recognition.thresholds import check_rate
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
    model: Model | PathLike | None = None,
    cropped: bool = False,
    min_face: int | None = None,
    false_accept_rate: float = DEFAULT_FALSE_ACCEPT_RATE,
    scores: Callable[[Iterable[Score]], object] | None = None,
) -> Evaluation:
    """Measure methods on ``"orl"`` or on a folder that holds one folder a person.

    The parameters are the options of ``eigenfaces evaluate``. The protocol defaults to
    ``random:5`` and the methods to all four. `scores` is given every comparison that is made.
    """
    check_rate(false_accept_rate)
    if probes is not None and protocol is not None:
        raise InvalidValueError("a folder of probes is a protocol of its own: give only one")
    if repeats < 1 or seed < 0:
        raise InvalidValueError("the repeats must be 1 or more, and the seed 0 or more")
    title = "probes" if probes is not None else protocol or "random:5"
    plan = Protocol("probes") if probes is not None else Protocol.parse(title)
    if enrolled is not None and not plan.photos:
        raise InvalidValueError("--enrolled goes with first:N, random:N or open-set:N")
    model = None if model is None else reuse(model)
    candidates = _candidates(methods, model, n_components, variance)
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
        return find_subjects(dataset, Normalizer(as_crops, min_face))

    def run(recipe: Recipe, ready: Model | None, as_crops: bool) -> Result:
        subjects = subjects_of(as_crops)
        started = time.perf_counter()
        labels = dataset.labels.copy()
        labels[list(subjects.errors)] = _UNREADABLE
        bench = Bench(subjects, labels, recipe, ready)
        writer = ScoreWriter(scores, dataset, bench.method.name) if scores else None
        result = Result(bench.method.name, title, cropped=as_crops)
        if folds is not None:
            result = run_pairs(bench, folds, result, false_accept_rate, writer)
            warnings = _leak(ready, subjects, dataset, np.unique(folds))
        else:
            splits = _splits(plan, labels, given, repeats, seed, enrolled)
            runner = Identification(bench, false_accept_rate, writer)
            result = runner.run(splits, result, dataset.people)
            tested = np.unique(np.concatenate([split.probes for split in splits]))
            warnings = _leak(ready, subjects, dataset, tested) + _twins(subjects, dataset, splits)
            warnings += _left_out(plan, labels)
        digest, seconds = subjects.digest(dataset.names), time.perf_counter() - started
        return replace(result, data_digest=digest, seconds=seconds, warnings=warnings)

    results, skipped = [], []
    for recipe, ready in candidates:
        as_crops = cropped or (dataset.cropped and not (ready and ready.aligned))
        try:
            results.append(run(recipe, ready, as_crops))
        except TooFewFacesError as error:
            if methods or ready:
                raise
            skipped.append(f"{recipe.method} is left out: {error}")
    errors = list(subjects_of(as_crops).errors.values())
    settings: dict[str, object] = {
        "repeats": repeats,
        "enrolled": enrolled,
        "components": n_components,
        "variance": variance,
        "model": model and model.digest,
        "min_face": min_face,
        "false_accept_rate": false_accept_rate,
        "shuffle_labels": shuffle_labels,
    }
    return Evaluation(dataset, results, seed, settings, __version__, errors, skipped)


def _candidates(
    methods: Sequence[str], model: Model | None, n_components: int | None, variance: float | None
) -> list[tuple[Recipe, Model | None]]:
    """A recipe to train, or a ready model, for each row of the results."""
    asked = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    names = asked or ([] if model else list(METHODS))
    if set(names) <= {PRETRAINED}:
        Recipe(PRETRAINED, n_components, variance)  # refuses a size that would be ignored
    candidates: list[tuple[Recipe, Model | None]] = [
        (Recipe(), pretrained_model())
        if name == PRETRAINED
        else (Recipe(name, n_components, variance), None)
        for name in names
    ]
    return [*candidates, (Recipe(), model)] if model else candidates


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
        things = list(expand(non_faces))
        dataset = dataset.joined(Dataset("", [*map(label_of, things)], [""] * len(things), things))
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
    return [Split(gallery, probes, gallery)]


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
