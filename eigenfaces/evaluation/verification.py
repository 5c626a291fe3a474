"""Scoring pairs of photos as one person or two, fold by fold, as in LFW's protocol."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.experiment import Experiment
from eigenfaces.evaluation.intervals import Share, summarize, with_roc
from eigenfaces.evaluation.metrics import best_threshold
from eigenfaces.evaluation.mistakes import gather
from eigenfaces.evaluation.result import Mistake, Result
from eigenfaces.evaluation.scores import ScoreWriter
from eigenfaces.progress import track
from eigenfaces.recognition.match import Verification
from eigenfaces.recognition.model import Model, reuse
from eigenfaces.recognition.verification import verify_pair

_NO_FACE = Verification("not_a_face", np.inf, 0)


def training_images(labels: Integers, fold: Integers) -> Integers:
    """The images of everybody who is not in this fold."""
    return np.flatnonzero(~np.isin(labels, labels[fold]) & (labels >= 0))


def verify_pairs(experiment: Experiment, model: Model, pairs: Integers) -> list[Verification]:
    """What `verify` says of each pair of images. With a face missing, the distance is infinite."""
    faces, face_like = experiment.project(model, pairs.ravel()), experiment.face_like(pairs)
    return [
        verify_pair(model, faces.take([2 * n, 2 * n + 1]), face_like[n], experiment.options)
        if found
        else _NO_FACE
        for n, found in enumerate(map(all, experiment.found[pairs]))
    ]


def fold_hits(distances: Sequence[Floats], same: Sequence[Flags]) -> list[Flags]:
    """Which pairs of each fold are called rightly at the best threshold of the other folds.

    A missing face is an error.
    """
    hits = []
    for fold, (apart, truth) in enumerate(zip(distances, same, strict=True)):
        others = np.concatenate([*distances[:fold], *distances[fold + 1 :]])
        cut = best_threshold(others, np.concatenate([*same[:fold], *same[fold + 1 :]]))
        hits.append(((apart <= cut) == truth) & np.isfinite(apart))
    return hits


def fold_accuracies(distances: Sequence[Floats], same: Sequence[Flags]) -> list[float]:
    """Each fold's share of `fold_hits`."""
    return [float(hits.mean()) for hits in fold_hits(distances, same)]


def run_pairs(
    experiment: Experiment,
    folds: Sequence[Integers],
    result: Result,
    dataset: Dataset,
    writer: ScoreWriter | None = None,
) -> Result:
    """Fill in a result's measures; a trained method never sees the people of the fold it scores.

    For the intervals, a pair belongs to the person of its first photo.
    """
    distances, verdicts, faces = [], [], []
    images = [np.unique(fold) for fold in folds]
    for number, fold in enumerate(track(folds, f"Evaluating {result.method}", len(folds))):
        model = reuse(experiment.train(training_images(experiment.labels, fold)))
        some = verify_pairs(experiment, model, fold)
        verdicts += some
        distances.append(np.array([verdict.distance for verdict in some]))
        alone = verify_pairs(experiment, model, np.column_stack([images[number]] * 2))
        faces += [verdict.status != "not_a_face" for verdict in alone]
        if writer:
            limits = [0 if v.status == "not_a_face" else v.threshold for v in some]
            writer.pairs(number, fold, distances[-1], np.array(limits, float))

    truths = [np.equal(*dataset.labels[fold.T]) for fold in folds]
    pairs, apart, same = np.concatenate(folds), np.concatenate(distances), np.concatenate(truths)
    accepted, every = np.array([verdict.same for verdict in verdicts]), np.ones(len(pairs), bool)
    several = len(folds) > 1
    right = np.concatenate(fold_hits(distances, truths)) if several else every
    where = pairs[:, 0], _fold_numbers(folds)
    shares = {
        "accuracy": Share(right, every & several, *where),
        "true_accept_rate": Share(accepted, same, *where),
        "false_accept_rate": Share(accepted, ~same, *where),
        "faces_accepted": Share(
            np.array(faces),
            np.ones(len(faces), bool),
            np.concatenate(images),
            _fold_numbers(images),
        ),
    }
    result = replace(
        result,
        **summarize(shares, dataset, len(folds)),
        accuracy_std=float(np.std(fold_accuracies(distances, truths), ddof=1)) if several else None,
        splits=len(folds),
        probes=len(pairs),
        components=model.space.size,
        description=model.space.features.kind,
        mistakes=gather(_failures(pairs, apart, same, accepted, right), dataset, by_person=False),
    )
    return with_roc(result, apart, same, dataset.labels[where[0]], where[1])


def _fold_numbers(folds: Sequence[Integers]) -> Integers:
    return np.repeat(np.arange(len(folds)), [len(fold) for fold in folds])


def _failures(
    pairs: Integers, apart: Floats, same: Flags, accepted: Flags, right: Flags
) -> list[Mistake]:
    """One `Mistake` for each pair that is wrong at the product's threshold or at the best one."""
    found = np.isfinite(apart)
    kinds = {
        "false_accept": accepted & ~same,
        "false_reject": found & ~accepted & same,
        "best_threshold": found & (accepted == same) & ~right,
        "no_face": ~found,
    }
    return [
        Mistake(a, None if one else b, b if one else None, kind == "false_accept", 1, kind)
        for kind, failed in kinds.items()
        for (a, b), one in zip(pairs[failed].tolist(), same[failed], strict=True)
    ]
