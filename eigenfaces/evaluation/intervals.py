"""How sure a figure is. One person's trials are not independent, so the unit is the person.

Repeated splits reuse the same people, so more of them do not shrink an interval toward nothing.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.special import betaincinv, stdtr, stdtrit

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.metrics import RocCurve, roc_curve
from eigenfaces.evaluation.result import Difference, Interval, Result

_TAIL = 0.025
_COMPARED = ("rank1", "accuracy", "members_named", "strangers_named")
_RESAMPLES, _THRESHOLDS = 500, 256
"""With these, the ends of a bootstrap interval are steady to about a twentieth of its width."""
_MOST_GROUPS = 1000
"""More people than this are drawn in groups, which bounds the memory and keeps the variance."""


class Share(NamedTuple):
    """The trials behind one measure, which is ``hits.sum() / counts.sum()``.

    Each has a probe (the index of an image) and a split. A count of 0 leaves a trial out.
    """

    hits: Flags | Integers
    counts: Flags | Integers
    probes: Integers
    splits: Integers


def summarize(shares: Mapping[str, Share], dataset: Dataset, splits: int) -> dict[str, Any]:
    """Fields for a `Result`: each measure, with its `per_split`, `per_person` and `intervals`."""
    # A picture of nobody is a group of its own.
    groups = [name or file for name, file in zip(dataset.names, dataset.files, strict=True)]
    names, owners = np.unique(np.array(groups, object), return_inverse=True)
    fields: dict[str, Any] = {"per_split": {}, "per_person": {}, "intervals": {}}
    for measure, share in shares.items():
        if not share.counts.any():
            continue
        hits, counts = _totals(share, share.splits, splits)
        fields[measure] = float(hits.sum() / counts.sum())
        fields["per_split"][measure] = [
            hit / count if count else None
            for hit, count in zip(hits.tolist(), counts.tolist(), strict=True)
        ]
        hits, counts = _totals(share, owners[share.probes], len(names))
        tested = np.flatnonzero(counts)
        fields["per_person"][measure] = {names[n]: (int(hits[n]), int(counts[n])) for n in tested}
        if len(tested) > 1:
            distinct = len(np.unique(share.probes[share.counts > 0])) * int(share.counts.max())
            fields["intervals"][measure] = share_interval(hits[tested], counts[tested], distinct)
    return fields


def share_interval(hits: Floats, counts: Floats, distinct: int) -> Interval:
    """The 95% Korn–Graubard interval of a share, from each person's hits and trials.

    It is the Clopper–Pearson interval of as many independent trials as would give the variance
    that is seen between people: the `distinct` trials, divided by a design effect of at least 1.

    Only people with the rarer outcome show how it clusters, and near 0 or 1 they are few or none.
    So, unlike the original, this averages in one more person whose trials all go the same way.
    """
    people, share = len(counts), float(hits.sum() / counts.sum())
    witnesses = int(np.count_nonzero(hits if share < 0.5 else counts - hits))
    seen = 1.0
    if witnesses:
        few_people = (stdtrit(people - 1, _TAIL) / stdtrit(distinct - 1, _TAIL)) ** 2
        variance = _variance(_influences(hits, counts)) * few_people
        seen = max(variance * distinct / (share * (1 - share)), 1)
    size = distinct * (witnesses + 1) / (witnesses * seen + distinct / people)
    right, wrong = size * share, size * (1 - share)
    return Interval(
        float(betaincinv(right, wrong + 1, _TAIL)) if right else 0.0,
        float(betaincinv(right + 1, wrong, 1 - _TAIL)) if wrong else 1.0,
    )


def with_roc(
    result: Result, distances: Floats, genuine: Flags, people: Integers, splits: Integers
) -> Result:
    """Add the ROC curve of some comparisons, and what is read from it. They come split by split."""
    if genuine.all() or not genuine.any():
        return result
    roc = roc_curve(distances[genuine], distances[~genuine])
    by_split = (
        np.split(distances[side], np.searchsorted(splits[side], range(1, result.splits)))
        for side in (genuine, ~genuine)
    )
    rates = [
        roc_curve(right, wrong).equal_error_rate if len(right) and len(wrong) else None
        for right, wrong in zip(*by_split, strict=True)
    ]
    return replace(
        result,
        roc=roc,
        eer=roc.equal_error_rate,
        auc=roc.area,
        per_split=result.per_split | {"eer": rates},
        intervals=result.intervals | roc_intervals(distances, genuine, people),
    )


def roc_intervals(distances: Floats, genuine: Flags, people: Integers) -> dict[str, Interval]:
    """95% intervals of ``eer`` and ``auc``, from a bootstrap that draws whole people.

    There are none if all the draws agree, as with no errors, since they would have no width.
    """
    owners = np.unique(people, return_inverse=True)[1] % _MOST_GROUPS
    count = int(owners.max()) + 1
    finite = distances[genuine & np.isfinite(distances)]
    if count < 2 or not len(finite):
        return {}
    # The curve turns only at genuine distances, so the thresholds lie just below and at those.
    turns = np.quantile(finite, np.linspace(0, 1, _THRESHOLDS), method="nearest")
    cuts = np.unique([np.nextafter(turns, -np.inf), turns])
    cells = owners * (len(cuts) + 1) + np.searchsorted(cuts, distances)
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    false, true = (
        draws.astype(float)
        @ np.bincount(cells[side], minlength=count * (len(cuts) + 1)).reshape(count, -1).cumsum(1)
        for side in (~genuine, genuine)
    )
    curves = [
        RocCurve(wrong[:-1] / wrong[-1], right[:-1] / right[-1])
        for wrong, right in zip(false, true, strict=True)
        if wrong[-1] and right[-1]
    ]
    figures = np.array([(curve.equal_error_rate, curve.area) for curve in curves])
    ends = np.quantile(figures, [_TAIL, 1 - _TAIL], axis=0).T.tolist()
    return {
        measure: Interval(low, high)
        for measure, (low, high) in zip(("eer", "auc"), ends, strict=True)
        if low < high
    }


def paired_differences(results: Sequence[Result]) -> list[Difference]:
    """Compare each method with each earlier one, by a paired t-test whose pairs are people."""
    differences = []
    for measure in _COMPARED:
        measured = [result for result in results if measure in result.intervals]
        for baseline, result in combinations(measured, 2):
            tallies = result.per_person[measure], baseline.per_person[measure]
            people = list(tallies[0] | tallies[1])
            first, second = (
                _influences(*np.array([tally.get(name, (0, 0)) for name in people], float).T)
                for tally in tallies
            )
            gain = getattr(result, measure) - getattr(baseline, measure)
            error, freedom = _variance(first - second) ** 0.5, len(people) - 1
            if error > 1e-12:
                reach = float(-stdtrit(freedom, _TAIL) * error)
                p_value = 2 * float(stdtr(freedom, -abs(gain) / error))
            else:  # all gain alike: bound the share of people who would not, and use the sign test
                reach, p_value = 1 - _TAIL ** (1 / len(people)), 0.5**freedom if gain else 1.0
            interval = Interval(max(gain - reach, -1), min(gain + reach, 1))
            differences.append(
                Difference(result.method, baseline.method, measure, gain, interval, p_value)
            )
    return differences


def _totals(share: Share, groups: Integers, size: int) -> tuple[Floats, Floats]:
    hits = np.bincount(groups, share.hits * (share.counts > 0), size)
    return hits.astype(float), np.bincount(groups, share.counts, size).astype(float)


def _influences(hits: Floats, counts: Floats) -> Floats:
    """How far each person pulls a share from its value. They sum to 0."""
    influences: Floats = (hits - counts * hits.sum() / counts.sum()) / counts.sum()
    return influences


def _variance(influences: Floats) -> float:
    """The cluster-robust variance of a figure with these influences."""
    return float(influences @ influences * len(influences) / (len(influences) - 1))
