import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import pairwise_distances

from eigenfaces.maths.lda import fit_lda
from eigenfaces.maths.neighbors import Neighbors


@pytest.mark.parametrize(("rows", "people"), [(50, 50), (300, 7), (5003, 5003), (5003, 40)])
@pytest.mark.parametrize("probes", [1, 9, 600])
def test_the_nearest_distinct_people_are_exact(rows, people, probes):
    rng = np.random.default_rng(rows + probes)
    owners = np.sort(np.concatenate([np.arange(people), rng.integers(people, size=rows - people)]))
    stored = (rng.normal(size=(rows, 12)) + 2 * rng.normal(size=(people, 12))[owners]).astype("f4")
    queries = stored[rng.integers(rows, size=probes)] + rng.normal(size=(probes, 12)).astype("f4")
    apart = pairwise_distances(queries.astype(float), stored.astype(float))
    expected = np.minimum.reduceat(apart, np.searchsorted(owners, np.arange(people)), axis=1)
    found, distances = Neighbors(stored, owners).nearest(queries, 5)
    np.testing.assert_array_equal(found, expected.argsort(axis=1)[:, :5])
    np.testing.assert_allclose(distances, np.sort(expected, axis=1)[:, :5], atol=1e-6)


def test_the_unshrunk_discriminant_is_fishers():
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(3), 30)
    rows = rng.normal(size=(90, 5)) @ rng.normal(size=(5, 5)) + rng.normal(size=(3, 5))[labels]
    directions, separations = fit_lda(rows, labels, shrinkage=1e-12)
    reference = LinearDiscriminantAnalysis().fit(rows, labels).scalings_
    np.testing.assert_allclose(np.abs(directions[:, :2]), np.abs(reference), rtol=0.03)
    assert separations[2] < 1e-6 < separations[1]
