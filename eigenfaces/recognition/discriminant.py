"""LDA after PCA, as in Fisherfaces (Belhumeur, Hespanha and Kriegman, 1997).

PCA knows no names, so its widest directions are often light and pose. LDA shrinks the directions
in which one person's photos differ. Unlike the paper's, it is regularized, and it keeps more than
the C - 1 directions that separate C people: the others expose strangers.
"""

from dataclasses import dataclass

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.maths.lda import fit_lda
from eigenfaces.maths.pca import Subspace
from eigenfaces.recognition.samples import Samples
from eigenfaces.recognition.settings import METHODS

KEPT_EIGENFACES = 100
"""After LDA, this many eigenfaces are kept, to draw and to measure the distance from face space."""
MAX_DIRECTIONS = 300
"""More add nothing to accuracy on LFW, and slow the search."""
_ONE_PHOTO_SHRINKAGE = 0.2
"""With one photo a person, only augmented copies show how a face varies: trust S_w less."""
_NUISANCE_WEIGHT = 0.5
"""Augmented copies count for less than the real differences between one person's photos."""


@dataclass(frozen=True, eq=False)
class Discriminant:
    """The map from a feature vector to the weights that are compared.

    A space fitted to a few people holds their variations, and little of a stranger's. So one last
    weight measures how far a face lies outside it: ``residual_scale · √(ε² - training_residual²)``,
    where ε is the distance from face space. It is zero for every training face.

    Attributes
    ----------
    projection : (K, D) array or None
        The LDA's directions and all the eigenfaces, multiplied into one matrix. None for a
        network's embeddings, which are discriminant already.
    unit_length : bool
        Whether the weights are then scaled to length one, so that distance follows the cosine.
    residual_scale : float
        Converts ε to the units of the other weights. With 0 there is no last weight.
    training_residual : float
        The largest ε of a training face.
    """

    projection: Floats | None
    unit_length: bool
    residual_scale: float = 0.0
    training_residual: float = 0.0

    @property
    def size(self) -> int | None:
        """How many weights a face has; None if as many as its vector has values."""
        return None if self.projection is None else len(self.projection) + (self.residual_scale > 0)

    def weights(self, vectors: Floats, mean: Floats, face_distances: Floats) -> Floats:
        """(N, D) vectors, the mean face and their (N,) ε give (N, size) weights."""
        if self.projection is None:
            return vectors
        weights: Floats = (vectors - mean) @ self.projection.T
        if not self.residual_scale:
            return weights
        excess = np.sqrt(np.maximum(face_distances**2 - self.training_residual**2, 0))
        return np.column_stack([weights, self.residual_scale * excess])


def fit_discriminant(subspace: Subspace, samples: Samples, method_name: str) -> Discriminant:
    """Fit a method's LDA to the training faces' weights on the eigenfaces."""
    method = METHODS[method_name]
    assert method.shrinkage is not None
    nuisance, repeats = None, len(samples.labels) > samples.labels.max() + 1
    if samples.changes is not None:
        nuisance = samples.changes @ subspace.components.T * _NUISANCE_WEIGHT
    directions, _ = fit_lda(
        subspace.project(samples.vectors),
        samples.labels,
        shrinkage=method.shrinkage if repeats else _ONE_PHOTO_SHRINKAGE,
        nuisance=nuisance,
    )
    projection = directions[:, :MAX_DIRECTIONS].T @ subspace.components
    rms_row_norm = float(np.linalg.norm(projection)) / len(projection) ** 0.5
    residual = float(subspace.leading(KEPT_EIGENFACES).residual(samples.vectors).max())
    return Discriminant(
        projection, method.unit_length, method.residual_weight * rms_row_norm, residual
    )
