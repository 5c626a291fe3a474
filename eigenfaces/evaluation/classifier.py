"""A user's scikit-learn classifier on one data set, with the same faces and splits as ours."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.errors import InvalidValueError
from eigenfaces.evaluation.dataset import Subjects
from eigenfaces.evaluation.experiment import Answers, Fitted
from eigenfaces.recognition.settings import TrainingSettings
from eigenfaces.recognition.trainer import Trainer


@dataclass(frozen=True)
class Classifier:
    """An estimator with ``fit`` and ``predict``, and the settings that choose its features."""

    estimator: Any
    settings: TrainingSettings


class ClassifierExperiment:
    """As `Experiment`, for a classifier. It has no thresholds, so it ranks but never decides."""

    def __init__(self, subjects: Subjects, labels: Integers, method: Classifier) -> None:
        self.found, self.labels = subjects.found, labels
        self._estimator, self._places = method.estimator, subjects.places
        self._trainer = Trainer(subjects.found_faces, labels[self.found], method.settings)

    def fit(self, gallery: Integers) -> Fitted:
        """Fit a fresh clone to the vectors of these images, with people numbered from 0."""
        from sklearn.base import clone

        features = self._trainer.choose_features(self._places[gallery])
        vectors = self._trainer.samples(features).vectors
        people, labels = np.unique(self.labels[gallery], return_inverse=True)
        estimator = clone(self._estimator, safe=False)
        estimator.fit(vectors[self._places[gallery]], labels)

        def answer(probes: Integers) -> Answers:
            distances = _distances(estimator, vectors[self._places[probes]], len(people))
            missing, always = np.full(len(probes), np.nan), np.ones(len(probes), bool)
            return Answers(
                distances, missing, missing, is_face=always, named=~always, suggested=~always
            )

        return Fitted(answer, lambda _: {}, features.length, features.kind)


def _distances(estimator: Any, vectors: Floats, people: int) -> Floats:
    """Minus the classifier's score for each person, (P, people), with its prediction the least."""
    predicted = np.asarray(estimator.predict(vectors)).astype(int)
    if hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(vectors)
    elif hasattr(estimator, "predict_proba"):
        scores = estimator.predict_proba(vectors)
    else:
        scores = predicted[:, None] == np.arange(people)
    distances = -np.asarray(scores, np.float64)
    if distances.ndim == 1:  # for two classes, scikit-learn scores only the second
        distances = np.column_stack([-distances, distances])
    if distances.shape != (len(vectors), people) or np.isnan(distances).any():
        raise InvalidValueError(f"{type(estimator).__name__} must give one score for each person")
    # Votes can tie, and the classifier breaks ties in its own way. Rank-1 must be its accuracy.
    rows = np.arange(len(vectors))
    beaten = ((distances <= distances[rows, predicted, None]).sum(axis=1) > 1).nonzero()[0]
    least = distances[beaten].min(axis=1)
    distances[beaten, predicted[beaten]] = least - 1e-9 * np.maximum(np.abs(least), 1)
    return distances
