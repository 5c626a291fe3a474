"""Measuring `pretrained` on LFW, which it is trained on: everything is retrained without the
people who are scored.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from eigenfaces.evaluation.bench import Bench
from eigenfaces.recognition.methods import DEFAULT_FALSE_ACCEPT_RATE, PRETRAINED, Recipe

from eigenfaces.arrays import Floats, Integers, Pixels
from eigenfaces.evaluation.dataset import Dataset, find_subjects
from eigenfaces.evaluation.identification import Identification
from eigenfaces.evaluation.protocols import Protocol, make_splits
from eigenfaces.evaluation.result import Result
from eigenfaces.evaluation.verification import compare_pairs
from eigenfaces.normalization.normalizer import Normalizer
from pretraining.corpus import Corpus
from pretraining.detector import train_detector
from pretraining.face_space import train_pretrained

GALLERIES = ((5, 3), (40, 3))
"""People and photos a person."""


class FoldScores(NamedTuple):
    """One fold's pair distances, and open-set results among its people, one for each gallery."""

    distances: Floats
    galleries: list[Result]


def score_unseen(
    corpus: Corpus, things: Sequence[Pixels], folds: Sequence[Integers], seed: int
) -> Iterator[FoldScores]:
    """Score each fold of pairs, given as indices into the corpus.

    The face space and thresholds are retrained for each fold; the slower detector once, without
    the people of any of these folds.
    """
    rng = np.random.default_rng(seed)
    names = np.array(corpus.names)
    absent = set(names[np.concatenate(folds)].ravel())
    detector = train_detector(corpus.without(absent).portraits, things, rng)
    for fold in folds:
        model = train_pretrained(corpus.without(set(names[fold].ravel())), detector, rng)
        images = np.flatnonzero(np.isin(names, names[fold]))
        dataset = Dataset(
            "LFW",
            [corpus.files[index] for index in images],
            names[images].tolist(),
            [corpus.portraits[index].image for index in images],
        )
        subjects = find_subjects(dataset, Normalizer(detector=detector))
        bench = Bench(subjects, dataset.labels, Recipe(), model)
        pairs, rate = np.searchsorted(images, fold), DEFAULT_FALSE_ACCEPT_RATE
        distances = compare_pairs(bench.project(images, images), pairs, True, rate)[0]
        galleries = []
        for people, photos in GALLERIES:
            protocol = Protocol("open-set", photos)
            splits = make_splits(protocol, dataset.labels, 40, seed, people)
            result = Result(PRETRAINED, f"{people} × {photos}")
            galleries.append(Identification(bench, rate, None).run(splits, result, dataset.people))
        yield FoldScores(distances, galleries)
