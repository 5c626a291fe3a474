"""Measuring `pretrained` on LFW, which it is trained on, by retraining without those scored."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.evaluation.dataset import Dataset, Subjects, find_subjects
from eigenfaces.evaluation.experiment import Experiment
from eigenfaces.evaluation.identification import run_identification
from eigenfaces.evaluation.protocols import Protocol, make_splits
from eigenfaces.evaluation.result import Result
from eigenfaces.evaluation.verification import verify_pairs
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.samples import extract_all
from eigenfaces.recognition.settings import PRETRAINED, Options
from pretraining.corpus import Corpus
from pretraining.face_space import FEATURES, measure_changes
from pretraining.pretrained import Supplement, limit_photos, train_pretrained

GALLERIES = ((1, 3), (5, 3), (40, 3))
"""People, and photos a person."""
_MOST_PROBES = 20
"""A few people have hundreds of photos, and would otherwise be most of the probes."""


class FoldScores(NamedTuple):
    """One fold's pair distances, and open-set results among its people, one for each gallery."""

    distances: Floats
    galleries: list[Result]


def score_unseen(
    corpus: Corpus,
    folds: Sequence[Integers],
    supplement: Supplement,
    draws: int,
    rng: np.random.Generator,
) -> Iterator[FoldScores]:
    """Score each fold of pairs, given as indices into the corpus.

    The face space and its rule are fitted again for each fold. Altered copies are made only once,
    of people who are in no fold. The detector is the shipped one: it learns no identities.
    """
    names = np.array(corpus.names)
    unscored = corpus.without(set(names[np.concatenate(folds)].ravel()))
    changes = measure_changes(unscored.portraits, draws, rng)
    dataset = Dataset("LFW", corpus.files, corpus.names, [each.image for each in corpus.portraits])
    subjects = find_subjects(dataset, Normalizer())
    kept = limit_photos(corpus.names)
    kept = kept[subjects.found[kept]]
    vectors = extract_all(FEATURES, [face for index in kept if (face := subjects.faces[index])])
    for fold in folds:
        seen = ~np.isin(names[kept], names[fold])
        model = train_pretrained(
            vectors[seen], names[kept][seen].tolist(), changes, supplement, rng
        )
        images = np.flatnonzero(np.isin(names, names[fold]))
        labels = np.unique(names[images], return_inverse=True)[1]
        some = Subjects([subjects.faces[index] for index in images], [], {})
        experiment = Experiment(some, labels, model, Options())
        verdicts = verify_pairs(experiment, model, np.searchsorted(images, fold))
        usable, few = np.full(len(images), -1), limit_photos(names[images].tolist(), _MOST_PROBES)
        usable[few] = labels[few]
        scored = Dataset("LFW", [corpus.files[i] for i in images], names[images].tolist(), [])
        galleries = [
            run_identification(
                experiment,
                make_splits(Protocol("open-set", photos), usable, 60, 0, people),
                Result(PRETRAINED, f"{people} × {photos}"),
                scored,
            )
            for people, photos in GALLERIES
        ]
        yield FoldScores(np.array([verdict.distance for verdict in verdicts]), galleries)
