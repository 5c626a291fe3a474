"""Regularized linear discriminant analysis (Fisher, 1936; Friedman, 1989)."""

import numpy as np

from eigenfaces.arrays import Floats, Integers

_FULL_WEIGHT = 40
"""A class with more rows weighs as one with this many, so that no one person sets the scatter."""


def class_means(rows: Floats, labels: Integers) -> Floats:
    """The mean of each class: (M, D) rows with labels 0 to C - 1, all used, give (C, D)."""
    counts = np.bincount(labels)
    order = np.argsort(labels, kind="stable")
    starts = np.cumsum(counts) - counts
    means = np.empty((len(counts), rows.shape[1]), rows.dtype)
    for size in np.unique(counts):  # classes of one size are averaged in one step
        classes = np.flatnonzero(counts == size)
        means[classes] = rows[order[starts[classes, None] + np.arange(size)]].mean(axis=1)
    return means


def fit_lda(
    rows: Floats, labels: Integers, *, shrinkage: float, nuisance: Floats | None = None
) -> tuple[Floats, Floats]:
    """Solve the generalized eigenproblem ``S_b w = λ S_w w``.

    S_b is the covariance between classes and S_w that within them. With few samples S_w is
    singular, so it is replaced by ``(1 - shrinkage) S_w + shrinkage (tr S_w / D) I``.

    Parameters
    ----------
    rows : (M, D) array
    labels : (M,) array of 0 to C - 1
    shrinkage : float
        In (0, 1].
    nuisance : (N, D) array, optional
        Changes to a row that leave its class as it is. Their covariance is added to S_w.

    Returns
    -------
    directions : (D, D) array
        One w a column, best first, scaled so that ``wᵀ S_w w = 1``. Only the first C - 1
        separate the class means.
    separations : (D,) array
        Each λ: the variance between classes, in units of that within them.
    """
    from scipy.linalg import eigh

    sizes = np.bincount(labels)
    weights = np.minimum(sizes, _FULL_WEIGHT)
    means = class_means(rows, labels)
    spread = (rows - means[labels]) * np.sqrt(weights / sizes, dtype=rows.dtype)[labels, None]
    within = (spread.T @ spread).astype(np.float64) / max(float(weights @ (1 - 1 / sizes)), 1)
    if nuisance is not None:
        within += nuisance.T @ nuisance / len(nuisance)
    offsets = means - np.average(means, axis=0, weights=weights)
    between = (offsets.T * (weights / weights.sum())) @ offsets

    dimensions = rows.shape[1]
    mean_variance = max(np.trace(within), 1e-6 * np.trace(between), 1e-30) / dimensions
    within = (1 - shrinkage) * within + shrinkage * mean_variance * np.eye(dimensions)
    # Directions with λ = 0 would come in an order left to rounding: prefer the early columns.
    between += np.diag(np.linspace(1e-7, 0, dimensions) * shrinkage * mean_variance)
    separations, directions = eigh(between, within, check_finite=False)
    return directions[:, ::-1].astype(rows.dtype), np.maximum(separations[::-1], 0)


def intraclass_correlation(rows: Floats, labels: Integers) -> float:
    """The share of the variance that lies between classes, up to 1. Some class needs two rows."""
    spread = rows - class_means(rows, labels)[labels]
    within = np.vecdot(spread, spread).sum() / (len(rows) - labels.max() - 1)
    return float(1 - within / max(rows.var(axis=0, ddof=1).sum(), 1e-30))


def unit_length(rows: Floats) -> Floats:
    """Each row scaled to length one, so that Euclidean distance follows the cosine."""
    scaled: Floats = rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-20)[..., None]
    return scaled
