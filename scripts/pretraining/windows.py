"""Training the sliding window, with rounds of looking for its own mistakes."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.detection.perceptron import Classifier
from eigenfaces.detection.windows import SCALE_STEP, WINDOW_CELLS, Proposer, lay_out
from pretraining.augmentation import Portrait, restage
from pretraining.negatives import faceless_scenes
from pretraining.perceptron import fit_classifier

_TEMPLATE_RECALL = 0.99
_CLASSIFIER_RECALL = 0.988


def train_proposer(
    portraits: Sequence[Portrait], things: Sequence[Pixels], rng: np.random.Generator, effort: float
) -> Proposer:
    """A face lies in several windows, so each stage may lose a few in a hundred of them."""
    faces, beside = _windows_near(portraits, rng, effort)
    others = [beside]
    proposer = None
    for scenes, steps in ((1000, 1500), (1500, 4000), (4000, 6000), (7000, 16000)):
        for scene in faceless_scenes(portraits, things, int(scenes * effort), rng):
            others.append(_mistakes(proposer, scene, rng))
        wrong = np.vstack(others)
        if steps <= 4000:
            template = _fit_template(faces, wrong)
        bias = -np.quantile(faces @ template, [1 - _TEMPLATE_RECALL]).astype(np.float32)
        classifier = fit_classifier(faces, wrong, units=64, steps=int(steps * effort), rng=rng)
        proposer = Proposer(template, bias, at_recall(classifier, faces, _CLASSIFIER_RECALL))
    assert proposer is not None
    return proposer


def at_recall(classifier: Classifier, faces: Floats, recall: float) -> Classifier:
    """Shift a classifier's bias so that this share of `faces` scores above zero."""
    shift = np.float32(np.quantile(classifier.score(faces), 1 - recall))
    return Classifier(
        classifier.hidden, classifier.offsets, classifier.output, classifier.bias - shift
    )


def _windows_near(
    portraits: Sequence[Portrait], rng: np.random.Generator, effort: float
) -> tuple[Floats, Floats]:
    """Windows on faces, and windows clearly off them, from the pyramid that detection uses."""
    right, wrong = [], []
    for index in rng.integers(len(portraits), size=int(55_000 * effort)):
        image, landmarks = restage(portraits[index], rng)
        pose = SimilarityTransform.fit(landmarks)
        sheet = lay_out(image, pose.width * rng.uniform(0.45, 1))
        if sheet is None:
            continue
        rows, columns = np.nonzero(sheet.owner >= 0)
        centers, axes = sheet.poses(rows, columns)
        shift, zoom = (centers - pose.center) / axes, axes / abs(pose.axis)
        on = np.maximum(abs(shift.real), abs(shift.imag)) < 0.21
        on &= abs(np.log(zoom)) < 0.55 * np.log(SCALE_STEP)
        off = np.flatnonzero((abs(shift) < 1.5) & ((abs(shift) > 0.7) | (zoom < 0.55)))
        off = rng.permutation(off)[: int(rng.random() < 0.3)]
        right.append(sheet.windows(rows[on], columns[on]))
        wrong.append(sheet.windows(rows[off], columns[off]))
    return np.vstack(right), np.vstack(wrong)


def _mistakes(proposer: Proposer | None, scene: Pixels, rng: np.random.Generator) -> Floats:
    sheet = lay_out(scene, 30)
    if sheet is None:
        return np.empty((0, 8 * WINDOW_CELLS**2), np.float32)
    rows, columns = proposer.shortlist(sheet) if proposer else np.nonzero(sheet.owner >= 0)
    if proposer is None:
        chosen = rng.permutation(len(rows))[:40]
        return sheet.windows(rows[chosen], columns[chosen])
    found = sheet.windows(rows, columns)
    scores = proposer.classifier.score(found)
    return found.take(rng.permutation(np.flatnonzero(scores > -2))[:30], axis=0)


def _fit_template(faces: Floats, others: Floats) -> Floats:
    """Least squares with a hinge: refit on the examples that are still inside the margin."""
    rows = np.vstack([faces[::2], others])
    rows = np.hstack([rows - rows.mean(axis=0), np.ones((len(rows), 1), np.float32)])
    truth = np.repeat(np.array([1, -1], np.float32), [len(faces[::2]), len(others)])
    weights = np.zeros(rows.shape[1], np.float32)
    for _ in range(8):
        inside = truth * (rows @ weights) < 1
        near = rows[inside]
        weights = np.linalg.solve(
            near.T @ near + 3 * np.eye(len(weights), dtype=np.float32), truth[inside] @ near
        )
    return weights[:-1]
