"""The package as scikit-learn estimators. Needs the ``sklearn`` extra."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.arrays import Floats
from eigenfaces.errors import InvalidValueError, MissingLibraryError
from eigenfaces.maths.pca import check_size_request, fit_pca
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import PIXELS, Features
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.method import find_nearest, fit_face_space, make_templates, project
from eigenfaces.recognition.samples import Samples
from eigenfaces.recognition.settings import TrainingSettings
from eigenfaces.recognition.templates import Projection, TemplateIndex
from eigenfaces.recognition.trainer import train_faces

try:
    from sklearn import base
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise MissingLibraryError(
        "eigenfaces.estimator needs scikit-learn: pip install scikit-learn"
    ) from error

_TYPES = [np.float64, np.float32]


class EigenfacesPCA(
    base.ClassNamePrefixFeaturesOutMixin, base.TransformerMixin, base.BaseEstimator
):
    """`fit_pca` as a transformer, with `subspace_` and the attributes of scikit-learn's PCA.

    Parameters
    ----------
    n_components, variance : optional
        How many components to keep: a count, or a share of the variance. By default, all.
    whiten : bool
        Divide each weight by the square root of its eigenvalue, so that all have variance one.
        Euclidean distance between whitened weights is the Mahalanobis distance.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        variance: float | None = None,
        whiten: bool = False,
    ) -> None:
        self.n_components = n_components
        self.variance = variance
        self.whiten = whiten

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Find the components of the rows of X."""
        rows = validate_data(self, X, dtype=_TYPES)
        self.subspace_ = space = fit_pca(rows, self.n_components, variance=self.variance)
        self.mean_, self.components_ = space.mean, space.components
        self.explained_variance_ = space.variances
        self.explained_variance_ratio_ = space.variances / space.total_variance
        self.n_components_ = self._n_features_out = len(space.components)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The weights of each row."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=_TYPES, reset=False)
        return self.subspace_.project(rows) / self._scales()

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The reconstruction from each row of weights."""
        check_is_fitted(self)
        return self.subspace_.reconstruct(check_array(X, dtype=_TYPES) * self._scales())

    def _scales(self) -> Floats | float:
        return np.sqrt(self.explained_variance_) if self.whiten else 1.0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class EigenfacesClassifier(base.ClassifierMixin, base.BaseEstimator):
    """Names the nearest person. A classifier must pick a class, so it never says "unknown".

    Parameters
    ----------
    n_components, variance : optional
        How many eigenfaces to keep: a count, or a share of the variance.
    method : {"eigen", "fisher", "robust", "pretrained"}
    image_shape : (height, width), optional
        Each row is a flattened grey crop of this shape, to be normalized as `--cropped` does.
        X of shape (samples, height, width) implies it. Without it, rows are taken as finished
        vectors, which suits only ``eigen`` and ``fisher``.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        method: str = "eigen",
        variance: float | None = None,
        image_shape: tuple[int, int] | None = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.variance = variance
        self.image_shape = image_shape

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the method and enroll every sample."""
        settings = TrainingSettings(self.method, self.n_components, self.variance)
        flat, self._shape = self._flattened(X)
        rows, y = validate_data(self, flat, y, dtype=_TYPES)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if self._shape is not None:
            self.model_, self.index_ = train_faces(self._faces(rows), labels, settings)
            return self
        if not settings.takes_size:
            raise InvalidValueError(f"{self.method} works on images: give image_shape")
        check_size_request(
            self.n_components, self.variance, max(min(len(rows) - 1, rows.shape[1]), 1)
        )
        as_given = Features(PIXELS, False, rows.shape[1], 1, "none")
        self.space_ = space = fit_face_space(Samples(as_given, rows, labels), settings)
        self.index_ = TemplateIndex(*make_templates(space, project(space, rows), labels))
        return self

    def predict(self, X: ArrayLike) -> Any:
        """The class of the nearest person."""
        probes = self._project(X)
        return self.classes_[find_nearest(self.index_, probes, 1).people[:, 0]]

    def decision_function(self, X: ArrayLike) -> Floats:
        """Minus the distance to each class; for two classes, how much nearer the second is."""
        probes = self._project(X)
        distances = self.index_.neighbors.distances(probes.weights)
        return distances[:, 0] - distances[:, 1] if len(self.classes_) == 2 else -distances

    def _project(self, X: ArrayLike) -> Projection:
        check_is_fitted(self)
        rows = validate_data(self, self._flattened(X)[0], dtype=_TYPES, reset=False)
        if self._shape is None:
            return project(self.space_, rows)
        return self.model_.project_faces(self._faces(rows))

    def _flattened(self, X: Any) -> tuple[Any, tuple[int, ...] | None]:
        if isinstance(X, np.ndarray) and X.ndim == 3:
            return X.reshape(len(X), -1), X.shape[1:]
        return X, self.image_shape

    def _faces(self, rows: Floats) -> list[Face]:
        normalizer = Normalizer(cropped=True)
        return [normalizer.faces(row.reshape(self._shape))[0] for row in rows]
