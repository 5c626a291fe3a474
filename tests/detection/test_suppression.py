import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eigenfaces.detection.suppression import overlap, suppress


def test_the_best_of_each_place_is_kept_best_first():
    assert suppress([0, 10, 100j, 5 + 100j], [40] * 4, [1, 2, 4, 3]) == [2, 1]


def test_a_suppressed_detection_suppresses_no_other():
    assert suppress([0, 15, 30], [40] * 3, [3, 2, 1]) == [0, 2]


def test_a_small_detection_within_a_large_one_stays_only_if_sizes_are_told_apart():
    assert suppress([0, 20], [100, 20], [2, 1]) == [0]
    assert suppress([0, 20], [100, 20], [2, 1], ratio=2) == [0, 1]


def test_nothing_gives_nothing():
    assert suppress([], [], []) == []


@given(st.integers(0, 300))
def test_blocks_give_what_one_at_a_time_gives(count):
    rng = np.random.default_rng(count)
    centers, widths = rng.uniform(0, 300, (count, 2)) @ [1, 1j], rng.uniform(20, 80, count)
    scores, kept = rng.integers(20, size=count), []
    for each in np.argsort(-scores, kind="stable").tolist():
        if not overlap(centers[each], widths[each], centers[kept], widths[kept]).any():
            kept.append(each)
    assert suppress(centers, widths, scores) == kept
