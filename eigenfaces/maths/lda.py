"""The regularized linear discriminant: directions that part classes."""

import numpy as np

from eigenfaces.arrays import Floats, Integers

_FULL_WEIGHT = 40
"""A class with more rows than this weighs only as much as one with this many."""


def class_means(rows: Floats, labels: Integers) -> Floats:
    """The mean of each class: (M, D) rows with labels 0 to C - 1, all used, give (C, D)."""
    counts = np.bincount(labels)
    order = np.argsort(labels, kind="stable")
    starts = np.cumsum(counts) - counts
    means = np.empty((len(counts), rows.shape[1]), rows.dtype)
    for size in np.unique(counts):
        classes = np.flatnonzero(counts == size)
        means[classes] = rows[order[starts[classes, None] + np.arange(size)]].mean(axis=1)
    return means


def fit_discriminant(
    rows: Floats, labels: Integers, *, shrinkage: float, nuisance: Floats | None = None
) -> tuple[Floats, Floats]:
    """Whiten the spread within classes, then turn onto the widest directions between them.

    Parameters
    ----------
    rows : (M, D) array
    labels : (M,) array of 0 to C - 1
    shrinkage : float
        The share of the within-class covariance that is replaced by a sphere, in (0, 1].
    nuisance : (N, D) array, optional
        Changes that leave a class as it is. Their covariance joins that within classes.

    Returns
    -------
    directions : (D, D) array
        One a column, best first. Only the first C - 1 part the class means.
    separations : (D,) array
        The variance between classes along each, in units of that within them.
    """
    sizes = np.bincount(labels)
    weights = np.minimum(sizes, _FULL_WEIGHT)
    means = class_means(rows, labels)
    spread = (rows - means[labels]) * np.sqrt(weights / sizes, dtype=rows.dtype)[labels, None]
    within = (spread.T @ spread).astype(np.float64) / max(float(weights @ (1 - 1 / sizes)), 1)
    if nuisance is not None:
        within += nuisance.T @ nuisance / len(nuisance)
    apart = means - np.average(means, axis=0, weights=weights)
    apart *= np.sqrt(weights / weights.sum())[:, None]

    dimensions = rows.shape[1]
    sphere = max(np.trace(within), 1e-6 * np.sum(apart**2), 1e-30) / dimensions
    shrunk = (1 - shrinkage) * within + shrinkage * sphere * np.eye(dimensions)
    whiten = np.linalg.inv(np.linalg.cholesky(shrunk)).T
    between = apart @ whiten
    # Directions that part no means would come in an order left to rounding: prefer early columns.
    tie_break = np.diag(np.linspace(1e-7, 0, dimensions))
    separations, axes = np.linalg.eigh(between.T @ between + tie_break)
    return (whiten @ axes[:, ::-1]).astype(rows.dtype), np.maximum(separations[::-1], 0)


def between_share(rows: Floats, labels: Integers) -> float:
    """The share of the variance that lies between classes, from 0 to 1 (intraclass correlation).

    Some class needs two rows.
    """
    spread = rows - class_means(rows, labels)[labels]
    within = np.vecdot(spread, spread).sum() / (len(rows) - labels.max() - 1)
    return float(1 - within / max(rows.var(axis=0, ddof=1).sum(), 1e-30))
