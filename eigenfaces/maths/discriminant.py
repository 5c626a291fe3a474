"""The regularized linear discriminant: directions that part classes."""

import numpy as np

from eigenfaces.arrays import Floats, Integers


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
    rows: Floats, labels: Integers, *, shrinkage: float, count: int, full_weight: int = 20
) -> Floats:
    """Whiten the spread within classes, then keep the widest directions between them.

    Parameters
    ----------
    rows : (M, D) array
    labels : (M,) array of 0 to C - 1
    shrinkage : float
        The share of the within-class covariance that is replaced by a sphere, in (0, 1].
    count : int
        The most directions to keep. There are never more than C - 1.
    full_weight : int
        A class with more rows than this weighs only as much as one with this many.

    Returns
    -------
    (D, K) array that maps rows to the discriminant space.
    """
    sizes = np.bincount(labels)
    weights = np.minimum(sizes, full_weight)
    means = class_means(rows, labels)
    spread = (rows - means[labels]) * np.sqrt(weights / sizes, dtype=rows.dtype)[labels, None]
    within = (spread.T @ spread).astype(np.float64) / weights.sum()
    apart = (means - np.average(means, axis=0, weights=weights)) * np.sqrt(weights)[:, None]

    dimensions = rows.shape[1]
    sphere = max(np.trace(within), 1e-6 * np.sum(apart**2) / weights.sum()) / dimensions
    shrunk = (1 - shrinkage) * within + shrinkage * sphere * np.eye(dimensions)
    whiten = np.linalg.inv(np.linalg.cholesky(shrunk)).T
    between = apart @ whiten
    if len(between) < dimensions:
        axes = np.linalg.svd(between, full_matrices=False)[2].T
    else:
        axes = np.linalg.eigh(between.T @ between)[1][:, ::-1]
    directions: Floats = (whiten @ axes[:, : min(count, len(sizes) - 1)]).astype(rows.dtype)
    return directions
