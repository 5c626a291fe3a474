"""The eigenfaces method (Turk and Pentland, "Eigenfaces for Recognition", 1991), in seven steps.

Every command runs these functions, under every method. There are M training faces of D values
each, and K eigenfaces. The paper's faces are the columns of a matrix; here they are rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.maths.lda import class_means, unit_length
from eigenfaces.maths.pca import Subspace, fit_pca
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import Features
from eigenfaces.recognition.discriminant import KEPT_EIGENFACES, Discriminant, fit_discriminant
from eigenfaces.recognition.match import Reason
from eigenfaces.recognition.samples import Samples
from eigenfaces.recognition.settings import METHODS, TrainingSettings
from eigenfaces.recognition.templates import Nearest, Projection, TemplateIndex


@dataclass(frozen=True, eq=False)
class FaceSpace:
    """All that decides a face's weights, and what they are compared with.

    Attributes
    ----------
    features : Features
    subspace : Subspace
        The mean face Ψ, and the eigenfaces as the rows of Uᵀ.
    discriminant : Discriminant or None
        The LDA that follows PCA; None for the textbook method.
    class_means : bool
        Whether a probe is compared with each person's mean weights, or with each face's.
    """

    features: Features
    subspace: Subspace
    discriminant: Discriminant | None
    class_means: bool

    @property
    def size(self) -> int:
        """How many weights a face has."""
        if self.discriminant is None:
            return len(self.subspace.components)
        return self.discriminant.size or len(self.subspace.mean)

    @property
    def row_length(self) -> int:
        """How many numbers a projected face has: its weights, and its distance from face space."""
        return self.size + 1

    @property
    def unit_length(self) -> bool:
        """Whether weights are scaled to length one."""
        return self.discriminant is not None and self.discriminant.unit_length


def normalize(features: Features, faces: Sequence[Face]) -> Floats:
    """Step 1. Bring every face to one size and center, and even out its brightness and contrast.

    Each face becomes a vector Γ: its pixels read row by row, or other features of it. (N, D).
    """
    return features.vectors(faces)


def fit_face_space(samples: Samples, settings: TrainingSettings) -> FaceSpace:
    """Steps 2 to 4. Find the eigenfaces, which `fit_pca` does in these lines:

    2. Take the mean face Ψ. The differences Φᵢ = Γᵢ - Ψ are the columns of A, which is D×M.
    3. The eigenfaces are the eigenvectors of AAᵀ, but that is D×D. So solve the M×M problem
       AᵀAv = λv. Each u = Av, scaled to unit length, is an eigenface with the same eigenvalue.
    4. Keep the K ≤ M - 1 with the largest eigenvalues, by count or by share of the variance.
    """
    method = METHODS[settings.method]
    count, length = samples.vectors.shape
    if settings.variance is None:
        wanted = settings.n_components or method.components
        subspace = fit_pca(samples.vectors, min(wanted, count - 1, length))
    else:
        subspace = fit_pca(samples.vectors, variance=settings.variance)
    use_means = settings.class_means or method.unit_length
    if method.shrinkage is None:
        return FaceSpace(samples.features, subspace, None, use_means)

    # The other methods go on to LDA among the eigenfaces' weights, as Fisherfaces does.
    discriminant = fit_discriminant(subspace, samples, settings.method)
    return FaceSpace(samples.features, subspace.leading(KEPT_EIGENFACES), discriminant, use_means)


def project(space: FaceSpace, vectors: Floats) -> Projection:
    """Step 5. A face's weights are Ω = Uᵀ(Γ - Ψ), and its reconstruction is UΩ + Ψ.

    Its distance from face space is that from its reconstruction: ε = ‖Γ - (UΩ + Ψ)‖.
    """
    weights, face_distances = space.subspace.decompose(vectors)
    if space.discriminant is not None:
        weights = space.discriminant.weights(vectors, space.subspace.mean, face_distances)
    return Projection(unit_length(weights) if space.unit_length else weights, face_distances)


def make_templates(
    space: FaceSpace, faces: Projection, labels: Integers
) -> tuple[Floats, Integers]:
    """Enroll projected faces. A template is one face's weights, or the mean of one person's.

    Returns the arguments of a `TemplateIndex`: a row for each template, and each one's person. A
    row ends in two numbers that thresholds use: the template's length before any scaling, which
    shows how well a person's faces agree, and the number of those faces.
    """
    if space.class_means:
        rows, owners = class_means(faces.to_rows(), labels), np.arange(labels.max() + 1)
    else:
        order = np.argsort(labels, kind="stable")
        rows, owners = faces.to_rows()[order], labels[order]
    weights = Projection.from_rows(rows).weights
    lengths = np.sqrt(np.vecdot(weights, weights))
    if space.unit_length:
        weights[:] = unit_length(weights)
    counts = (np.bincount(labels) if space.class_means else np.ones(len(rows))).astype(rows.dtype)
    return np.column_stack([rows, lengths, counts]), owners


def find_nearest(index: TemplateIndex, probes: Projection, count: int) -> Nearest:
    """Step 6. The template Ωₖ with the least Euclidean distance ‖Ω - Ωₖ‖ names the probe."""
    return Nearest(*index.neighbors.nearest(probes.weights, count))


def decide(
    face_distance: float,
    face_threshold: float,
    face_like: bool,
    distance: float,
    threshold: float,
    ambiguous: bool,
) -> Reason | None:
    """Step 7. Apply the two thresholds. Returns why a probe gets no name; None if it gets one.

    Two checks are added to the paper's, unless the user gives the thresholds. A smooth blob lies
    near any face space, so a ready crop must also be `face_like` to the detector's classifier. And
    a probe that is equally near to two people is `ambiguous`.
    """
    if face_distance > face_threshold:
        return "far_from_face_space"
    if not face_like:
        return "not_face_like"
    if distance > threshold:
        return "far_from_everyone"
    if ambiguous:
        return "ambiguous"
    return None
