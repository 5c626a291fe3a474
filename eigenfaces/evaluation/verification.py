"""Scoring pairs of photos as one person or two, fold by fold, as in LFW's protocol."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.evaluation.experiment import Experiment
from eigenfaces.evaluation.metrics import best_threshold, roc_curve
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


def fold_accuracies(distances: Sequence[Floats], same: Sequence[Flags]) -> list[float]:
    """Each fold's accuracy at the best threshold of the others. A missing face is an error."""
    accuracies = []
    for fold, (apart, truth) in enumerate(zip(distances, same, strict=True)):
        others = np.concatenate([*distances[:fold], *distances[fold + 1 :]])
        cut = best_threshold(others, np.concatenate([*same[:fold], *same[fold + 1 :]]))
        accuracies.append(float((((apart <= cut) == truth) & np.isfinite(apart)).mean()))
    return accuracies


def run_pairs(
    experiment: Experiment, folds: Sequence[Integers], result: Result, sink: ScoreWriter | None
) -> Result:
    """Fill in a result's measures; a trained method never sees the people of the fold it scores."""
    distances, verdicts, faces = [], [], []
    for number, fold in enumerate(track(folds, f"Evaluating {result.method}", len(folds))):
        model = reuse(experiment.train(training_images(experiment.labels, fold)))
        some = verify_pairs(experiment, model, fold)
        verdicts += some
        distances.append(np.array([verdict.distance for verdict in some]))
        images = np.unique(fold)
        alone = verify_pairs(experiment, model, np.column_stack([images, images]))
        faces += [verdict.status != "not_a_face" for verdict in alone]
        if sink:
            limits = [0 if v.status == "not_a_face" else v.threshold for v in some]
            sink.pairs(number, fold, distances[-1], np.array(limits, float))
    truths = [np.equal(*experiment.labels[fold.T]) for fold in folds]
    accuracies = fold_accuracies(distances, truths) if len(folds) > 1 else None
    pairs, apart, same = np.concatenate(folds), np.concatenate(distances), np.concatenate(truths)
    accepted = np.array([verdict.same for verdict in verdicts])
    both = same.any() and not same.all()
    roc = roc_curve(apart[same], apart[~same]) if both else None
    return replace(
        result,
        accuracy=float(np.mean(accuracies)) if accuracies else None,
        accuracy_std=float(np.std(accuracies, ddof=1)) if accuracies else None,
        eer=roc and roc.equal_error_rate,
        auc=roc and roc.area,
        true_accept_rate=float(accepted[same].mean()) if both else None,
        false_accept_rate=float(accepted[~same].mean()) if both else None,
        faces_accepted=float(np.mean(faces)),
        splits=len(folds),
        probes=len(pairs),
        components=model.space.size,
        description=model.space.features.kind,
        roc=roc,
        mistakes=[Mistake(a, b, None, True, 1) for a, b in pairs[accepted & ~same].tolist()],
    )
