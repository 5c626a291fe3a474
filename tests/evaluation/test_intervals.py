"""Intervals and paired tests, against SciPy and against a simulated truth."""

import numpy as np
import pytest
from scipy import stats

import eigenfaces as ef
from eigenfaces.evaluation.intervals import roc_intervals, share_interval


@pytest.mark.parametrize("truth", [0.6, 0.95])
def test_an_interval_covers_the_truth_when_errors_come_in_people(truth):
    rng, counts = np.random.default_rng(0), np.full(40, 10)
    hits = rng.binomial(counts, rng.beta(2 * truth, 2 * (1 - truth), (600, 40)))
    grouped = [share_interval(each, counts, 400) for each in hits]
    naive = [share_interval(np.arange(400) < each.sum(), np.ones(400), 400) for each in hits]
    covered = [np.mean([low <= truth <= high for low, high in each]) for each in (grouped, naive)]
    assert 0.92 <= covered[0] <= 0.99
    assert covered[1] < 0.8


def test_with_no_errors_each_person_is_one_trial_and_one_error_makes_no_leap():
    lows = [share_interval(10 - (np.arange(40) < n), np.full(40, 10), 400).low for n in range(40)]
    assert lows[0] == pytest.approx(stats.binomtest(40, 40).proportion_ci().low)
    assert max(np.abs(np.diff(lows))) < 0.04


def test_one_trial_a_person_gives_clopper_pearson():
    for right in (0, 37, 50):
        found = share_interval(np.arange(50) < right, np.ones(50), 50)
        assert found == pytest.approx(stats.binomtest(right, 50).proportion_ci(), abs=0.003)


def test_the_bootstrap_covers_the_true_equal_error_rate():
    rng, people = np.random.default_rng(0), np.repeat(np.arange(40), 20)
    genuine, covered = np.arange(800) % 2 == 0, []
    for _ in range(40):
        distances = 0.8 * rng.normal(size=(40, 2))[people, 1 * genuine] + rng.normal(0, 0.6, 800)
        low, high = roc_intervals(distances - 2 * genuine, genuine, people)["eer"]
        covered.append(low <= stats.norm.cdf(-1) <= high)
        assert high - low < 0.2
    assert sum(covered) >= 35


def test_figures_by_split_and_the_paired_test_follow_from_the_scores(orl_set):
    scores, methods = [], [ef.TrainingSettings("eigen", n) for n in (4, 30)]
    options = {"protocol": "random:2", "repeats": 3, "scores": scores.extend}
    evaluation = ef.evaluate(orl_set, methods=methods, **options)
    distances, genuine = np.array([(s.distance, s.genuine) for s in scores]).T.reshape(2, -1, 40)
    right = (distances.argmin(axis=1) == genuine.argmax(axis=1)).reshape(2, 3, 40, 8)
    for result, hits in zip(evaluation.results, right, strict=True):
        assert result.per_split["rank1"] == pytest.approx(hits.mean(axis=(1, 2)))
        assert all(low <= getattr(result, m) <= high for m, (low, high) in result.intervals.items())
    expected = stats.ttest_rel(*right.mean(axis=(1, 3))[::-1])
    found = evaluation.differences[0]
    assert found[:3] == ("eigen #2", "eigen", "rank1")
    assert found.p_value == pytest.approx(expected.pvalue, rel=1e-6, abs=0)
    assert found.interval == pytest.approx(expected.confidence_interval())


def test_methods_that_never_disagree_are_not_proved_equal(orl_set):
    methods = {"one": "eigen", "other": "eigen"}
    found = ef.evaluate(orl_set, methods=methods, protocol="first:2").differences[0]
    bound = stats.binomtest(0, 40).proportion_ci().high
    assert (found.difference, found.p_value, *found.interval) == pytest.approx(
        (0, 1, -bound, bound)
    )
