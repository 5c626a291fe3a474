"""Scoring pairs of photos as one person or two, fold by fold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.evaluation.bench import Bench, Projection
from eigenfaces.evaluation.metrics import best_threshold, tradeoff
from eigenfaces.evaluation.result import Mistake, Result
from eigenfaces.evaluation.scores import ScoreWriter
from eigenfaces.progress import track
from eigenfaces.recognition.roster import one_to_one


def training_images(labels: Integers, fold: Integers) -> Integers:
    """The images of everybody who is not in this fold."""
    return np.flatnonzero(~np.isin(labels, labels[fold]) & (labels >= 0))


def compare_pairs(
    projection: Projection, pairs: Integers, unit: bool, rate: float
) -> tuple[Floats, Floats]:
    """Each pair's distance (infinite if a face is missing), and the threshold `verify` uses."""
    first, second = (projection.probes.take(side) for side in pairs.T)
    nearest = one_to_one(first.weights, second.weights, second.novelties, unit=unit)
    found = np.isfinite(first.face_distances + second.face_distances)
    limits = projection.thresholds.known(nearest, rate) * (first.is_face & second.is_face)
    return np.where(found, nearest.distances[:, 0], np.inf), limits


def fold_accuracies(distances: Sequence[Floats], same: Sequence[Flags]) -> list[float]:
    """Each fold's accuracy at the best threshold of the others. A missing face is an error."""
    accuracies = []
    for fold, (apart, truth) in enumerate(zip(distances, same, strict=True)):
        others = np.concatenate([*distances[:fold], *distances[fold + 1 :]])
        cut = best_threshold(others, np.concatenate([*same[:fold], *same[fold + 1 :]]))
        accuracies.append(float((((apart <= cut) == truth) & np.isfinite(apart)).mean()))
    return accuracies


def run_pairs(
    bench: Bench, folds: Sequence[Integers], result: Result, rate: float, sink: ScoreWriter | None
) -> Result:
    """Fill in a result's measures; a trained method never sees the people of the fold it scores."""
    distances, limits = [], []
    for number, fold in enumerate(track(folds, f"Evaluating {result.method}", len(folds))):
        training = training_images(bench.labels, fold)
        projection = bench.project(training, training)
        apart, limit = compare_pairs(projection, fold, bench.method.gradients, rate)
        distances.append(apart)
        limits.append(limit)
        if sink:
            sink.pairs(number, fold, apart, limit)
    truths = [np.equal(*bench.labels[fold.T]) for fold in folds]
    accuracies = fold_accuracies(distances, truths) if len(folds) > 1 else None
    pairs, apart, same = np.concatenate(folds), np.concatenate(distances), np.concatenate(truths)
    accepted = apart < np.concatenate(limits)
    both = same.any() and not same.all()
    roc = tradeoff(apart[same], apart[~same]) if both else None
    return replace(
        result,
        accuracy=float(np.mean(accuracies)) if accuracies else None,
        accuracy_std=float(np.std(accuracies, ddof=1)) if accuracies else None,
        eer=roc and roc.equal_error_rate,
        auc=roc and roc.area,
        true_accept_rate=float(accepted[same].mean()) if both else None,
        false_accept_rate=float(accepted[~same].mean()) if both else None,
        faces_accepted=float(projection.probes.is_face[np.unique(pairs)].mean()),
        splits=len(folds),
        probes=len(pairs),
        components=projection.probes.weights.shape[1],
        description=projection.description,
        roc=roc,
        mistakes=[Mistake(a, b, None, True, 1) for a, b in pairs[accepted & ~same].tolist()],
    )
