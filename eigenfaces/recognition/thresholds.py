"""Known or not: a threshold that follows the camera and the size of the gallery.

No fixed distance serves every gallery, since strangers in front of one camera are far more alike
than strangers in news photos. So the nearest person must be nearer than a share of the probe's
distance to the next few people. That share is measured on people left out of training.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.errors import InvalidValueError
from eigenfaces.recognition.roster import BYSTANDERS, Nearest

_MARGIN = 0.92
"""The nearest person must be within this share of the runner-up's distance."""
_CAUTION = 0.5
"""Galleries differ, so calibration aims at this share of the rate that is promised."""
_DOUBT = 0.25
"""An allowance for the chance of who was tried, which shrinks as more people are."""
_KEPT_SCORES = 4000
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Thresholds:
    """What calibration measured.

    Attributes
    ----------
    face_limit : float
        The distance from face space within which nearly all unseen faces lie.
    scores : (N,) array, ascending
        For strangers' faces, the log of the nearest distance over its yardstick.
    strangers, enrolled : int
        How many people were tried as strangers, and against how many at a time.
    stand_in : float
        The distance presumed for each bystander that a small gallery lacks: about the nearest seen.
    longest : float
        The longest yardstick to trust. Pixels in a strange light are far from everybody, and
        one person may then stand out by chance. Unit-length weights need no such limit.
    """

    face_limit: float
    scores: Floats
    strangers: int
    enrolled: int
    stand_in: float
    longest: float = math.inf

    def known(self, nearest: Nearest, rate: float) -> Floats:
        """For each probe, the distance under which its nearest person is named: (P,)."""
        yardsticks = np.minimum(_yardsticks(nearest, self.stand_in), self.longest)
        reach = _share(self, rate, nearest.enrolled) * yardsticks[:, None]
        limits: Floats = np.sqrt(np.maximum(reach**2 - nearest.novelties**2, 0))[:, 0]
        if nearest.enrolled == 1:
            return limits
        # The last term keeps rounding from parting two people who are the same point.
        clear = _MARGIN * nearest.distances[:, 1] - 1e-3 * yardsticks
        return np.maximum(np.minimum(limits, clear), 0)


def check_rate(rate: float) -> float:
    """Refuse a false-accept rate that is not a share."""
    if not 0 < rate < 1:
        raise InvalidValueError(f"the false-accept rate must be between 0 and 1, not {rate}")
    return rate


def fit_thresholds(trials: Sequence[Nearest], strangers: int, residuals: Floats) -> Thresholds:
    """Summarize searches for the faces of `strangers` people, none of whom was enrolled."""
    ordinary = [trial.separations[:, 1 : 1 + BYSTANDERS].mean(axis=1) for trial in trials]
    stand_in = float(np.quantile(np.concatenate(ordinary), min(0.05, 0.5 / strangers)))
    shares = [t.separations[:, 0] / np.maximum(_yardsticks(t, stand_in), _TINY) for t in trials]
    scores = np.sort(np.log(np.maximum(np.concatenate(shares), 0.01)))
    step = -(-len(scores) // _KEPT_SCORES)
    face_limit = float(np.quantile(residuals, 0.99)) * 1.05
    longest = math.inf
    if trials[0].affinity is None:
        longest = float(np.quantile(np.concatenate(ordinary), 0.75))
    kept = scores[step // 2 :: step]
    return Thresholds(face_limit, kept, strangers, trials[0].enrolled, stand_in, longest)


def _yardsticks(nearest: Nearest, stand_in: float) -> Floats:
    """Each probe's ordinary distance: the mean to the people just after the nearest."""
    others = nearest.separations[:, 1 : 1 + BYSTANDERS]
    missing = BYSTANDERS - others.shape[1]
    ordinary: Floats = (others.sum(axis=1) + missing * stand_in) / BYSTANDERS
    if nearest.affinity is None:
        return ordinary
    # Unrelated unit vectors have cosine 0. A probe that resembles everybody shares their camera
    # or their family's looks, and its chance resemblances are closer too.
    cosines = nearest.affinity - (1 - nearest.distances[:, 0] ** 2 / 2)
    shared = (cosines + missing * (1 - stand_in**2 / 2)) / (nearest.enrolled - 1 + missing)
    crowded: Floats = ordinary * (1 - np.clip(shared, 0, 1)) ** 0.25
    return crowded


@lru_cache(maxsize=8)
def _share(thresholds: Thresholds, rate: float, enrolled: int) -> float:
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
    return math.pow(min(max(enrolled, 1 + BYSTANDERS), 100), -0.1)
