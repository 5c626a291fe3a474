"""Measures of raw scores. A score is a distance: smaller is more alike, infinite is no face."""

from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers


class RocCurve(NamedTuple):
    """The shares of wrong and of right trials that each threshold accepts, from none to all."""

    false_accepts: Floats
    true_accepts: Floats

    @property
    def equal_error_rate(self) -> float:
        """Where the share of right trials refused equals that of wrong ones accepted."""
        excess = self.false_accepts - (1 - self.true_accepts)
        return float(np.interp(0, np.append(excess, 1), np.append(self.false_accepts, 1)))

    @property
    def area(self) -> float:
        """The area under the curve."""
        curve = np.append(self.true_accepts, 1), np.append(self.false_accepts, 1)
        return float(np.trapezoid(*curve))

    def at(self, false_accepts: float) -> float:
        """The best share of right trials with at most this share of wrong ones."""
        return float(self.true_accepts[self.false_accepts <= false_accepts].max())


def roc_curve(right: Floats, wrong: Floats) -> RocCurve:
    """The ROC curve of scores that should be accepted against those that should not."""
    right, wrong = np.sort(right), np.sort(wrong)
    cuts = np.unique(np.concatenate([[-np.inf], right, wrong]))
    cuts = cuts[cuts < np.inf]
    shares = (np.searchsorted(side, cuts, "right") / len(side) for side in (wrong, right))
    return RocCurve(*shares)


def ranks_of(distances: Floats, truth: Integers) -> Integers:
    """Each row's rank of its true column, from 1. A tie counts against it."""
    own = distances[np.arange(len(truth)), truth]
    ranks: Integers = (distances <= own[:, None]).sum(axis=1)
    return ranks


def cumulative_match(ranks: Floats, length: int) -> Floats:
    """The CMC curve: the share of probes at each rank from 1 to `length` or better."""
    return np.searchsorted(np.sort(ranks), np.arange(1, length + 1), "right") / len(ranks)


def best_threshold(distances: Floats, same: Flags) -> float:
    """The distance up to which calling pairs the same is most often right."""
    order = np.argsort(distances)
    ordered = distances[order]
    gains = np.cumsum(np.where(same[order], 1, -1))
    last_of_ties = np.flatnonzero(np.append(ordered[1:] > ordered[:-1], True) & (ordered < np.inf))
    return float(ordered[last_of_ties[gains[last_of_ties].argmax()]]) if len(last_of_ties) else 0
