import pickle

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from eigenfaces.estimator import EigenfacesClassifier, EigenfacesPCA

LABELS = np.repeat(np.arange(10) * 3, 10)


@parametrize_with_checks(
    [
        EigenfacesPCA(),
        EigenfacesPCA(whiten=True),
        EigenfacesClassifier(),
        EigenfacesClassifier(method="fisher"),
    ]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("whiten", [False, True])
def test_the_transformer_equals_scikit_learns(orl, whiten):
    rows = orl[:10].reshape(100, -1).astype(float)
    ours, theirs = (
        EigenfacesPCA(20, whiten=whiten).fit(rows),
        PCA(20, whiten=whiten, svd_solver="full").fit(rows),
    )
    np.testing.assert_allclose(ours.transform(rows), theirs.transform(rows), atol=1e-6)
    weights = ours.transform(rows)
    np.testing.assert_allclose(
        ours.inverse_transform(weights), theirs.inverse_transform(weights), atol=1e-6
    )
    np.testing.assert_allclose(ours.explained_variance_ratio_, theirs.explained_variance_ratio_)


@pytest.mark.parametrize(
    ("estimator", "parameter"),
    [
        (make_pipeline(EigenfacesPCA(), KNeighborsClassifier(1)), "eigenfacespca__n_components"),
        (EigenfacesClassifier(), "n_components"),
        (EigenfacesClassifier(method="robust", image_shape=(112, 92)), "n_components"),
    ],
)
def test_in_a_grid_search(orl, estimator, parameter):
    search = GridSearchCV(estimator, {parameter: [2, 30]}, cv=3).fit(
        orl[:10].reshape(100, -1), LABELS
    )
    assert search.best_params_ == {parameter: 30}
    assert search.best_score_ > 0.9


def test_images_under_the_shipped_model_survive_a_copy(orl):
    fitted = EigenfacesClassifier(method="pretrained").fit(orl[:10, 0], LABELS[::10])
    assert pickle.loads(pickle.dumps(fitted)).score(orl[:10, 1], LABELS[::10]) >= 0.9
