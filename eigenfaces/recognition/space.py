"""A face space: the map from a face's vector to the weights that are compared."""

from dataclasses import dataclass, replace

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.maths.lda import fit_discriminant
from eigenfaces.maths.pca import Subspace, fit_pca
from eigenfaces.normalization.features import ALIGNED, PIXELS
from eigenfaces.recognition.methods import METHODS, PRETRAINED, Recipe

_DIRECTIONS = 300
_SHOWN_EIGENFACES = 100
_NUISANCE_WEIGHT = 0.5
_NOVELTY = {PIXELS: 2, ALIGNED: 2.5}
"""A space fitted to a few people holds their variations and little of a stranger's, so what its
eigenfaces miss counts against naming a probe: in full, or more where hair can mislead."""


@dataclass(frozen=True, eq=False)
class Samples:
    """What a face space is fitted to.

    Attributes
    ----------
    rows : (M, D) array
    labels : (M,) array of each row's person
    description : str
        The kind of vector, if the rows describe faces.
    changes : (N, D) array or None
        How a row changes when the same photo is framed or lit a little differently.
    changed : (N,) array or None
        The row that each change was made to.
    """

    rows: Floats
    labels: Integers
    description: str = ""
    changes: Floats | None = None
    changed: Integers | None = None

    def take(self, chosen: Integers) -> "Samples":
        """Only these rows, with their people numbered from 0 again."""
        labels = np.unique(self.labels[chosen], return_inverse=True)[1]
        taken = Samples(self.rows[chosen], labels, self.description)
        if self.changes is None or self.changed is None:
            return taken
        places = np.full(len(self.rows), -1)
        places[chosen] = np.arange(len(chosen))
        changed = places[self.changed]
        kept = changed >= 0
        return (
            replace(taken, changes=self.changes[kept], changed=changed[kept])
            if kept.any()
            else taken
        )

    def compact(self) -> "Samples":
        """The same points in as few coordinates as they span, which makes refitting cheap.

        A rotation keeps every distance, so PCA on any of the rows gives the same weights.
        """
        if 2 * len(self.rows) > self.rows.shape[1]:
            return self
        centered = self.rows - self.rows.mean(axis=0)
        values, vectors = np.linalg.eigh((centered @ centered.T).astype(np.float64))
        kept = values >= max(values[-1] * 1e-7, 1e-30)
        lengths, vectors = np.sqrt(values[kept]), vectors[:, kept]
        changes = self.changes
        if changes is not None:
            changes = (changes @ centered.T @ (vectors / lengths)).astype(changes.dtype)
        rows = (vectors * lengths).astype(self.rows.dtype)
        return replace(self, rows=rows, changes=changes) if kept.any() else self


@dataclass(frozen=True, eq=False)
class FaceSpace:
    """Eigenfaces, and what follows them.

    Attributes
    ----------
    subspace : Subspace
        The mean face and the eigenfaces; under a discriminant, only the leading ones.
    unit : bool
        Whether weights are scaled to unit length.
    projection : (K, D) array or None
        All the eigenfaces and the discriminant, multiplied into one matrix.
    gain, slack : float
        A novelty is the distance from face space beyond `slack`, which covers every training
        face, times `gain`, which brings it to the units of the weights.
    """

    subspace: Subspace
    unit: bool
    projection: Floats | None = None
    gain: float = 0.0
    slack: float = 0.0

    @property
    def size(self) -> int:
        """How many weights a face has."""
        return len(self.subspace.components if self.projection is None else self.projection)

    def weights(self, rows: Floats) -> Floats:
        """The points that are compared: (N, D) to (N, K)."""
        if self.projection is None:
            return self.subspace.project(rows)
        weights = (rows - self.subspace.mean) @ self.projection.T
        return unit_length(weights) if self.unit else weights

    def decompose(self, rows: Floats) -> tuple[Floats, Floats, Floats]:
        """The weights, each row's distance from the eigenfaces' span, and its novelty."""
        weights, residuals = self.subspace.decompose(rows)
        novelties = self.gain * np.sqrt(np.maximum(residuals**2 - self.slack**2, 0))
        if self.projection is not None:
            weights = (rows - self.subspace.mean) @ self.projection.T
        if self.unit:
            novelties /= np.maximum(np.sqrt(np.vecdot(weights, weights)), 1e-9)
            weights = unit_length(weights)
        return weights, residuals, novelties


def unit_length(rows: Floats) -> Floats:
    """Each row scaled to length one."""
    scaled: Floats = rows / np.maximum(np.sqrt(np.vecdot(rows, rows)), 1e-20)[..., None]
    return scaled


def fit_space(samples: Samples, recipe: Recipe) -> FaceSpace:
    """PCA, then the method's discriminant. Components that the data lacks are left out."""
    method = METHODS[recipe.method]
    if recipe.variance is None:
        most = min(len(samples.rows) - 1, samples.rows.shape[1])
        subspace = fit_pca(samples.rows, min(recipe.n_components or method.components, most))
    else:
        subspace = fit_pca(samples.rows, variance=recipe.variance)
    novelty = 0 if recipe.method == PRETRAINED else _NOVELTY.get(samples.description, 1)
    shown = subspace if method.shrinkage is None else subspace.leading(_SHOWN_EIGENFACES)
    slack = float(shown.decompose(samples.rows)[1].max())
    if method.shrinkage is None:
        return FaceSpace(subspace, unit=False, gain=novelty, slack=slack)
    changes = samples.changes
    directions, separations = fit_discriminant(
        subspace.project(samples.rows),
        samples.labels,
        shrinkage=method.shrinkage,
        nuisance=None if changes is None else changes @ subspace.components.T * _NUISANCE_WEIGHT,
    )
    if recipe.method == PRETRAINED:
        # Thousands of people show how much of each direction is identity. Fade out those that
        # are mostly noise, and the widest (sex, age), which many strangers share.
        directions *= separations**1.5 / (1 + separations) ** 2.2
    projection = directions[:, :_DIRECTIONS].T @ subspace.components
    gain = novelty * float(np.linalg.norm(projection)) / len(projection) ** 0.5
    return FaceSpace(shown, method.gradients, projection, gain, slack)
