"""From a data set, a protocol and some methods to results. Every method gets the same splits.

The public `eigenfaces.evaluate`, in ``reports/evaluate.py``, calls this and writes the files.
"""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from eigenfaces.arrays import Integers
from eigenfaces.errors import DatasetError, InvalidValueError, TooFewFacesError
from eigenfaces.evaluation import checks
from eigenfaces.evaluation.classifier import Classifier, ClassifierExperiment
from eigenfaces.evaluation.dataset import Dataset, Subjects, find_subjects
from eigenfaces.evaluation.experiment import Experiment
from eigenfaces.evaluation.identification import run_identification
from eigenfaces.evaluation.methods import Method
from eigenfaces.evaluation.protocols import Protocol, make_splits
from eigenfaces.evaluation.result import Result
from eigenfaces.evaluation.scores import ScoreSink, ScoreWriter
from eigenfaces.evaluation.verification import run_pairs
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.settings import Options

MAX_LEAVE_ONE_OUT = 1500

_UNREADABLE = -2


def run_methods(
    dataset: Dataset,
    protocol: Protocol,
    methods: Mapping[str, Method],
    options: Options,
    *,
    repeats: int,
    seed: int,
    enrolled: int | None,
    folds: Sequence[Integers] = (),
    optional: Collection[str] = (),
    sink: ScoreSink | None = None,
) -> tuple[list[Result], list[str], list[str]]:
    """Measure each method. `folds` are those of `read_pairs`, if the protocol is one of pairs.

    Returns
    -------
    results : list of Result
    errors : list of str
        The images that could not be read.
    skipped : list of str
        Why any of the `optional` methods could not be trained on the splits.
    """
    if protocol.kind == "leave-one-out" and sum(map(bool, dataset.names)) > MAX_LEAVE_ONE_OUT:
        raise DatasetError(
            f"leave-one-out refits each time, up to {MAX_LEAVE_ONE_OUT} images: use random:N"
        )
    if folds and any(isinstance(method, Classifier) for method in methods.values()):
        raise InvalidValueError("a classifier knows only its own people, so it cannot judge pairs")

    @cache
    def subjects_of(as_crops: bool) -> Subjects:
        return find_subjects(dataset, Normalizer(as_crops, options.min_face))

    def run(name: str, method: Method, as_crops: bool) -> Result:
        subjects = subjects_of(as_crops)
        started = time.perf_counter()
        labels = dataset.labels.copy()
        labels[list(subjects.errors)] = _UNREADABLE
        writer = ScoreWriter(sink, dataset, name) if sink else None
        result = Result(name, protocol.title, cropped=as_crops)
        experiment = (
            ClassifierExperiment(subjects, labels, method)
            if isinstance(method, Classifier)
            else Experiment(subjects, labels, method, options)
        )
        tested: Integers
        if folds and isinstance(experiment, Experiment):
            result = run_pairs(experiment, folds, result, dataset, writer)
            tested, warnings = np.unique(folds), []
        else:
            splits = make_splits(protocol, labels, repeats, seed, enrolled)
            result = run_identification(experiment, splits, result, dataset, writer)
            tested = np.unique(np.concatenate([split.probes for split in splits]))
            warnings = checks.enrolled_twins(subjects, dataset, splits)
            warnings += checks.left_out(protocol, labels)
        if isinstance(method, Model):
            warnings = checks.seen_in_training(name, method, subjects, dataset, tested) + warnings
        digest, seconds = subjects.digest(dataset.names), time.perf_counter() - started
        return replace(result, data_digest=digest, seconds=seconds, warnings=warnings)

    results: list[Result] = []
    skipped: list[str] = []
    for name, method in methods.items():
        aligns = isinstance(method, Model) and method.space.features.aligned
        as_crops = options.cropped or (dataset.cropped and not aligns)
        try:
            results.append(run(name, method, as_crops))
        except TooFewFacesError as error:
            if name not in optional or len(skipped) + 1 == len(methods):
                raise
            skipped.append(f"{name} is left out: {error}")
    return results, list(subjects_of(as_crops).errors.values()), skipped
