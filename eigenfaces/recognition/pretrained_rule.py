"""Known or not: a threshold that follows the camera and the size of the gallery.

No fixed distance serves every gallery, since strangers in front of one camera are far more alike
than strangers in news photos. So the nearest person must be nearer than a share of the probe's
distance to the next few people. That share is measured on people left out of training.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.recognition.templates import Nearest, Projection, TemplateIndex

COHORT = 4
_MARGIN = 0.92
"""The nearest person must be within this share of the runner-up's distance."""
_CAUTION = 0.5
"""Galleries differ, so calibration aims at this share of the rate that is promised."""
_DOUBT = 0.25
"""An allowance for the chance of who was tried, which shrinks as more people are."""


@dataclass(frozen=True, eq=False)
class PretrainedRule:
    """What calibration measured.

    Attributes
    ----------
    face_threshold : float
        The distance from face space within which nearly all unseen faces lie.
    scores : (N,) array, ascending
        For strangers' faces, the log of the nearest distance over the cohort mean.
    strangers, enrolled : int
        How many people were tried as strangers, and against how many at a time.
    stand_in : float
        The distance presumed for each member of the cohort that a small gallery lacks.
    """

    face_threshold: float
    scores: Floats
    strangers: int
    enrolled: int
    stand_in: float

    people_needed: ClassVar[int] = 1 + COHORT
    margin: ClassVar[float] = 1e-3

    def thresholds(
        self, probes: Projection, nearest: Nearest, index: TemplateIndex, rate: float
    ) -> Floats:
        """Each probe's threshold, (P,)."""
        cohort_means = _cohort_means(probes, nearest, index, self.stand_in)
        limits = _share(self, rate, index.people) * cohort_means
        return np.minimum(limits, _MARGIN * nearest.distances[:, 1:].min(axis=1, initial=np.inf))


def _cohort_means(
    probes: Projection, nearest: Nearest, index: TemplateIndex, stand_in: float
) -> Floats:
    """Each probe's ordinary distance: the mean to the people just after the nearest."""
    others = nearest.distances[:, 1 : 1 + COHORT]
    missing = COHORT - others.shape[1]
    ordinary: Floats = (others.sum(axis=1) + missing * stand_in) / COHORT
    cosines = probes.weights @ index.templates.weights.sum(axis=0)
    cosines -= 1 - nearest.distances[:, 0] ** 2 / 2
    shared = (cosines + missing * (1 - stand_in**2 / 2)) / (index.people - 1 + missing)
    crowded: Floats = ordinary * (1 - np.clip(shared, 0, 1)) ** 0.25
    return crowded


@lru_cache(maxsize=8)
def _share(thresholds: PretrainedRule, rate: float, enrolled: int) -> float:
    """The share of the yardstick that only `rate` of strangers' faces come within."""
    scores, strangers = thresholds.scores, thresholds.strangers
    rate *= _CAUTION
    # A few people say nothing of rare look-alikes: below the trusted rate, extend the tail as
    # an exponential, the more widely the fewer they are.
    trusted = max(rate, min(max(4 / strangers, 0.005), 0.5))
    score = float(np.quantile(scores, trusted))
    excess = score - scores[scores <= score]
    # One photo filed under the wrong name is an outlier that must not set everybody's threshold.
    slope = float(np.minimum(excess, 3 * np.median(excess)).mean()) * (1.15 + 4 / strangers)
    score -= max(slope, 1 / len(scores)) * math.log(trusted / rate) + _DOUBT / math.sqrt(strangers)
    return math.exp(min(score, 0) * _gap(enrolled) / _gap(thresholds.enrolled))


def _gap(enrolled: int) -> float:
    """How the lead of a stranger's nearest person narrows as a gallery fills.

    It stops at 100 people, since a large gallery may hold a small one from a single camera.
    """
    return math.pow(min(max(enrolled, 1 + COHORT), 100), -0.1)
