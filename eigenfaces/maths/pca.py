"""Principal component analysis through the smaller of the two scatter matrices."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.arrays import Floats
from eigenfaces.errors import InvalidValueError
from eigenfaces.maths.eigensolver import leading_eigenpairs
from eigenfaces.maths.products import matmul


@dataclass(frozen=True, eq=False)
class Subspace:
    """The mean and leading principal axes of M samples with D values each.

    Attributes
    ----------
    mean : (D,) array
    components : (K, D) array
        Orthonormal rows, widest first. The largest entry of each is positive.
    variances : (K,) array
        The variance along each component, dividing by M - 1.
    total_variance : float
        The variance in all directions, kept or dropped.
    """

    mean: Floats
    components: Floats
    variances: Floats
    total_variance: float

    def project(self, rows: ArrayLike) -> Floats:
        """The weights ``Ω = Uᵀ(Γ - Ψ)``: (..., D) to (..., K)."""
        return matmul(self._centered(rows), self.components.T)

    def reconstruct(self, weights: ArrayLike) -> Floats:
        """The points ``UΩ + Ψ``: (..., k) to (..., D), from the first k ≤ K components."""
        given = np.atleast_1d(weights)
        if given.shape[-1] > len(self.components):
            raise InvalidValueError(
                f"got {given.shape[-1]} weights, but there are {len(self.components)} components"
            )
        points: Floats = given @ self.components[: given.shape[-1]] + self.mean
        return points

    def residual(self, rows: ArrayLike) -> Floats:
        """The Euclidean distance from each row to its reconstruction: (..., D) to (...)."""
        return self.decompose(rows)[1]

    def decompose(self, rows: ArrayLike) -> tuple[Floats, Floats]:
        """`project` and `residual` in one pass, by Pythagoras: ``ε² = ‖Γ - Ψ‖² - ‖Ω‖²``."""
        centered = self._centered(rows)
        weights = matmul(centered, self.components.T)
        total = np.vecdot(centered, centered)
        squares = np.asarray(total - np.vecdot(weights, weights))
        # For a row in or near the subspace that difference is mostly rounding: measure directly.
        if (near := squares < 1e-3 * total).any():
            rest = centered[near] - weights[near] @ self.components
            squares[near] = np.vecdot(rest, rest)
        return weights, np.sqrt(squares)

    def leading(self, count: int) -> "Subspace":
        """The same space with at most `count` components."""
        kept = slice(count)
        return Subspace(self.mean, self.components[kept], self.variances[kept], self.total_variance)

    def _centered(self, rows: ArrayLike) -> Floats:
        given = np.asarray(rows)
        if given.shape[-1:] != self.mean.shape:
            raise InvalidValueError(
                f"each row needs {len(self.mean)} values, but the array has shape {given.shape}"
            )
        centered: Floats = given - self.mean
        return centered


def fit_pca(
    rows: ArrayLike, n_components: int | None = None, *, variance: float | None = None
) -> Subspace:
    """Find the principal components of some vectors.

    With the centered samples as the columns of A, this solves the M×M problem ``AᵀAv = λv``
    and maps back with ``u = Av`` when M ≤ D, and solves the D×D problem otherwise.

    Parameters
    ----------
    rows : (M, D) array
        One sample a row. float32 and 8-bit data run in float32, the rest in float64.
    n_components : int, optional
        How many components to keep, from 1 to min(M - 1, D). Those with next to no variance
        are dropped, so fewer may come back. The default keeps all.
    variance : float, optional
        Instead, keep the fewest components that hold this share of the variance, in (0, 1].

    Returns
    -------
    Subspace

    Examples
    --------
    >>> space = fit_pca([(1, 2), (3, 3), (3, 5), (5, 4)], n_components=1)
    >>> space.project([(5, 6)]).shape
    (1, 1)
    """
    data = _as_matrix(rows)
    samples, dimensions = data.shape
    check_size_request(n_components, variance, min(samples - 1, dimensions))

    # The mean Ψ, and the differences Φ = Γ - Ψ as the columns of A.
    with np.errstate(over="ignore", invalid="ignore"):
        mean = data.mean(axis=0, dtype=np.float64).astype(_working_type(data))
        A = (data - mean).T
        scatter = float(np.vecdot(A.T, A.T).sum(dtype=np.float64))
    _check_scatter(scatter, mean, samples)

    if samples <= dimensions:
        # AAᵀ is D×D. But if AᵀAv = λv, then AAᵀ(Av) = λ(Av): solve the M×M problem, and map back.
        eigenvalues, v = leading_eigenpairs(A, n_components)
        count = _count_to_keep(eigenvalues[: samples - 1], variance, scatter)
        components = np.ascontiguousarray(v[:, :count].T) @ A.T  # each row is u = Av
    else:
        eigenvalues, u = leading_eigenpairs(A.T, n_components)
        count = _count_to_keep(eigenvalues, variance, scatter)
        components = np.ascontiguousarray(u[:, :count].T)

    # Scale each to unit length. Its sign is arbitrary, so make its largest entry positive.
    peaks = components[np.arange(count), np.abs(components).argmax(axis=1)]
    components *= (np.sign(peaks) / np.sqrt(np.vecdot(components, components)))[:, None]
    return Subspace(mean, components, eigenvalues[:count] / (samples - 1), scatter / (samples - 1))


def _count_to_keep(eigenvalues: Floats, variance: float | None, scatter: float) -> int:
    """How many eigenvalues stand clear of rounding, and are needed for this share of variance."""
    precision = float(np.finfo(eigenvalues.dtype).eps)
    noise = eigenvalues[0] * precision * max(16, np.sqrt(len(eigenvalues)))
    count = int(np.sum(eigenvalues > noise))
    if variance is None:
        return count
    shares = np.cumsum(eigenvalues, dtype=np.float64) / scatter
    return min(count, int(np.searchsorted(shares, variance - 4 * precision)) + 1)


def _check_scatter(scatter: float, mean: Floats, samples: int) -> None:
    if not np.isfinite(scatter):
        raise InvalidValueError(
            "the rows hold NaN, infinite or huge values: remove or rescale them"
        )
    if scatter <= samples * (4 * float(np.finfo(mean.dtype).eps * np.linalg.norm(mean))) ** 2:
        raise InvalidValueError("all the rows are the same: add some that differ")


def check_size_request(n_components: int | None, variance: float | None, most: int) -> None:
    """Refuse a count or a share of variance that `most` components cannot meet."""
    if n_components is not None and variance is not None:
        raise InvalidValueError("give a number of components or a share of variance, not both")
    if variance is not None and not 0 < variance <= 1:
        raise InvalidValueError(f"the share of variance must be in (0, 1], not {variance}")
    if n_components is not None and not (
        isinstance(n_components, Integral) and 1 <= n_components <= most
    ):
        raise InvalidValueError(
            f"cannot keep {n_components} components: this data allows a whole number "
            f"from 1 to {most}; ask for one of those, or add samples"
        )


def _as_matrix(rows: ArrayLike) -> Floats:
    try:
        data = np.asarray(rows)
    except ValueError as error:
        raise InvalidValueError("the rows differ in length: bring them to one size") from error
    if data.ndim != 2 or data.shape[1] == 0 or data.dtype.kind not in "biuf":
        raise InvalidValueError(
            f"expected real numbers of shape (samples, values), not {data.dtype} of shape "
            f"{data.shape}; flatten each image to one row"
        )
    if len(data) < 2:
        raise InvalidValueError(f"PCA needs at least 2 samples, but got {len(data)} sample(s)")
    return data


def _working_type(data: Floats) -> type[np.floating]:
    return np.float32 if data.dtype in (np.float16, np.float32, np.uint8) else np.float64
