import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eigenfaces as ef

POINTS = np.array([(1, 2), (3, 3), (3, 5), (5, 4), (5, 6), (6, 5), (8, 7), (9, 8)])


@st.composite
def clouds(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = draw(st.integers(3, 30)), draw(st.integers(2, 30))
    return rng.normal(size=shape) * rng.uniform(0.5, 4, shape[1]) + rng.normal(0, 10, shape[1])


def svd(rows, count):
    _, values, axes = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    axes = axes[:count]
    signs = np.sign(axes[np.arange(count), np.abs(axes).argmax(axis=1)])
    return values[:count] ** 2 / (len(rows) - 1), axes * signs[:, None]


def test_the_worked_example():
    space = ef.fit_pca(POINTS)
    values = space.variances * 7 / 8
    assert values.round(2).tolist() == [9.34, 0.41]
    assert space.components[0].round(2).tolist() == [0.81, 0.59]
    covariance = space.components.T * values @ space.components
    np.testing.assert_allclose(covariance, [[6.25, 4.25], [4.25, 3.5]])


@given(clouds())
def test_agrees_with_an_svd_on_either_side(rows):
    space = ef.fit_pca(rows)
    variances, axes = svd(rows, min(len(rows) - 1, rows.shape[1]))
    np.testing.assert_allclose(space.variances, variances, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(space.components, axes, atol=1e-9)


@given(clouds())
def test_the_mean_is_the_point_of_least_squared_error(rows):
    mean = ef.fit_pca(rows).mean
    for step in np.eye(len(mean)) * 0.01:
        assert np.sum((rows - mean) ** 2) < min(
            np.sum((rows - mean + s) ** 2) for s in (step, -step)
        )


@given(clouds())
def test_weights_are_uncorrelated_and_vary_by_their_eigenvalue(rows):
    space = ef.fit_pca(rows)
    np.testing.assert_allclose(np.cov(space.project(rows).T), np.diag(space.variances), atol=1e-9)


@given(clouds(), st.integers(1, 29))
def test_the_error_is_the_dropped_eigenvalues_and_no_subspace_does_better(rows, count):
    whole = ef.fit_pca(rows)
    count = min(count, len(whole.components))
    space = ef.fit_pca(rows, count)
    error = np.sum((space.reconstruct(space.project(rows)) - rows) ** 2)
    assert error / (len(rows) - 1) == pytest.approx(whole.variances[count:].sum(), abs=1e-9)
    assert np.sum(space.residual(rows) ** 2) == pytest.approx(error, abs=1e-9)
    centered, rng = rows - space.mean, np.random.default_rng(0)
    for size in (0.01, 0.3, 10):
        other = np.linalg.qr(space.components.T + rng.normal(0, size, space.components.T.shape))[0]
        assert np.sum((centered - centered @ other @ other.T) ** 2) >= error - 1e-9


def test_images_in_single_precision(orl):
    rows = orl.reshape(400, -1)
    space = ef.fit_pca(rows.astype(np.float32), 100)
    variances, axes = svd(rows.astype(float), 100)
    assert space.components.dtype == np.float32
    np.testing.assert_allclose(space.variances, variances, rtol=1e-4)
    np.testing.assert_allclose(space.components, axes, atol=1e-4)


@pytest.mark.parametrize(("kind", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-4)])
@pytest.mark.parametrize("shape", [(900, 1500), (1500, 900)])
@pytest.mark.parametrize(("count", "rank"), [(8, 900), (40, 900), (40, 45)])
def test_the_iterative_solver_is_as_exact(kind, tolerance, shape, count, rank):
    rng = np.random.default_rng(0)
    rows = (
        rng.normal(size=(shape[0], rank))
        / np.arange(1, rank + 1)
        @ rng.normal(size=(rank, shape[1]))
    )
    space = ef.fit_pca(rows.astype(kind), count)
    variances, axes = svd(rows, count)
    np.testing.assert_allclose(space.variances, variances, rtol=tolerance)
    np.testing.assert_allclose(space.components, axes, atol=tolerance)


def test_no_matrix_of_pixels_by_pixels_is_made():
    rows = np.random.default_rng(0).normal(size=(20, 50_000))
    tracemalloc.start()
    ef.fit_pca(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * rows.nbytes


@given(clouds(), st.floats(0.05, 1))
def test_a_share_of_variance_keeps_the_fewest_that_hold_it(rows, share):
    space = ef.fit_pca(rows, variance=share)
    held = np.cumsum([0, *space.variances]) / space.total_variance
    assert held[-2] < share <= held[-1] + 1e-9


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.uint8])
def test_duplicates_add_no_components(orl, kind):
    rows = np.tile(orl[0, :4].reshape(4, -1), (5, 1)).astype(kind)
    assert len(ef.fit_pca(rows).components) == len(ef.fit_pca(rows, 10).components) == 3


@pytest.mark.parametrize(
    ("rows", "options", "advice"),
    [
        (np.full((5, 9), 0.1), {}, "add some that differ"),
        (POINTS[:1], {}, "at least 2"),
        ([[1, np.nan], [2, 3]], {}, "NaN"),
        ([[1, 2], [3]], {}, "one size"),
        (np.ones((3, 4, 4)), {}, "flatten"),
        (POINTS, {"n_components": 3}, "from 1 to 2"),
        (POINTS, {"n_components": 0}, "from 1 to 2"),
        (POINTS, {"variance": 95}, r"\(0, 1\]"),
        (POINTS, {"n_components": 1, "variance": 0.5}, "not both"),
    ],
)
def test_errors_say_what_to_change(rows, options, advice):
    with pytest.raises(ef.InvalidValueError, match=advice):
        ef.fit_pca(rows, **options)
