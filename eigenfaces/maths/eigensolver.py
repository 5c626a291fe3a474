"""The leading eigenpairs of a scatter matrix ``BᵀB``.

LAPACK solves a small problem whole. When few of many pairs are wanted, block Lanczos with full
reorthogonalization (Golub and Underwood, 1977) finds them. It is written out here because it is
several times as fast as SciPy's ARPACK, which multiplies one vector at a time (docs/speed.md).
"""

from collections.abc import Callable

import numpy as np

from eigenfaces.arrays import Floats

_DENSE_UP_TO = 700
"""Up to this size, solving the whole problem is quicker than iterating."""
_MAX_KRYLOV_SHARE = 0.7
"""A Krylov space that needs more than this share of all dimensions saves nothing."""


def leading_eigenpairs(factor: Floats, count: int | None) -> tuple[Floats, Floats]:
    """Solve ``BᵀB v = λv`` for the largest eigenvalues.

    Parameters
    ----------
    factor : (long, short) array
        The matrix B.
    count : int or None
        How many pairs are wanted; None for all of them.

    Returns
    -------
    values : (count,) array, descending
    vectors : (short, count) array, one eigenvector a column
    """
    size = factor.shape[1]
    if count is None or size <= max(_DENSE_UP_TO, 8 * count):
        return _dense(factor.T @ factor, count)
    # Forming the scatter matrix pays off only while it is cheaper than the passes it saves.
    scatter = factor.T @ factor if size <= 24 * count else None

    def multiply(rows: Floats) -> Floats:
        return (factor @ rows.T).T @ factor if scatter is None else rows @ scatter

    # A pass over B itself is bound by memory, so it pays to carry more vectors in each.
    width = max(16, count // 3 if scatter is not None else 2 * count // 3)
    found = _block_lanczos(multiply, size, count, width, factor.dtype)
    return found or _dense(factor.T @ factor if scatter is None else scatter, count)


def _dense(matrix: Floats, count: int | None) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1][:count], np.ascontiguousarray(vectors[:, ::-1][:, :count])


def _block_lanczos(
    multiply: Callable[[Floats], Floats],
    size: int,
    count: int,
    width: int,
    dtype: np.dtype[np.floating],
) -> tuple[Floats, Floats] | None:
    """Grow a Krylov space until every wanted pair has a small residual; None if it stalls."""
    tolerance = 1e-4 if dtype == np.float32 else 1e-12
    limit = min(int(_MAX_KRYLOV_SHARE * size), 30 * count + 300)
    basis = np.empty((limit, size), dtype)
    projected = np.zeros((limit, limit), dtype)
    block = _orthonormal(np.random.default_rng(0).standard_normal((width, size)).astype(dtype))
    next_check = 4 * count
    for stop in range(width, limit + 1, width):
        if block is None:
            return None
        newest = slice(stop - width, stop)
        basis[newest] = block
        known = basis[:stop]
        fresh = multiply(block)
        projected[newest, :stop] = fresh @ known.T
        fresh -= projected[newest, :stop] @ known
        fresh -= (fresh @ known.T) @ known
        if stop >= next_check:
            values, vectors = _dense(projected[:stop, :stop], count)
            residuals = np.linalg.norm(vectors[newest].T @ fresh, axis=1)
            worst = np.max(residuals / np.maximum(values, np.finfo(dtype).tiny))
            if worst <= tolerance:
                return values, known.T @ vectors
            next_check = stop + width * max(
                1, int(np.log10(worst / tolerance)), stop // (8 * width)
            )
        block = _orthonormal(fresh)
    return None


def _orthonormal(rows: Floats) -> Floats | None:
    """Orthonormal rows with the same span; None when they are too near to dependent."""
    precise = rows.astype(np.float64)
    for _ in range(1 if rows.dtype == np.float32 else 2):
        values, vectors = np.linalg.eigh(precise @ precise.T)
        if values[0] <= 1e-7 * values[-1]:
            return None
        precise = (vectors / np.sqrt(values)).T @ precise
    return precise.astype(rows.dtype)
