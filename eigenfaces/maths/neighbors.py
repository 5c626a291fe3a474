"""Exact nearest neighbors by Euclidean distance, among rows that belong to owners.

Distances come from one matrix product, as ``‖p - r‖² = ‖p‖² - 2 p·r + ‖r‖²``. In hundreds of
dimensions that is 3 to 15 times as fast as SciPy's `cdist`, and faster still than its `KDTree`.
"""

from functools import cached_property

import numpy as np

from eigenfaces.arrays import Floats, Integers

_DIRECT_UP_TO = 2048
"""With more rows than this, a shortlist is made in single precision first."""
_GROUP = 16
"""The shortlist keeps or drops rows in groups of this many."""
_PROBES_AT_ONCE = 512
_SCORES_AT_ONCE = 2**19
"""These keep a block of scores within the processor's cache."""


class Neighbors:
    """Finds the nearest distinct owners; an owner is as near as the nearest of its rows.

    Parameters
    ----------
    rows : (N, K) array
    owners : (N,) array, optional
        Ascending, from 0 with no gaps. By default each row is its own owner.
    """

    def __init__(self, rows: Floats, owners: Integers | None = None) -> None:
        self.rows = rows
        self.owners = np.arange(len(rows)) if owners is None else owners
        self.count = int(self.owners[-1]) + 1
        self._direct = _Table(rows, self.owners) if len(rows) <= _DIRECT_UP_TO else None
        if self._direct is None:
            self._half_norms = np.einsum("ij,ij->i", rows, rows) / 2
            self._span = (
                1 if self.count == len(rows) else np.bincount(self.owners).max() // _GROUP + 2
            )

    def nearest(self, probes: Floats, count: int) -> tuple[Integers, Floats]:
        """The owners and distances, nearest first: (P, K) to two (P, min(count, owners))."""
        count = min(count, self.count)
        if len(probes) > _PROBES_AT_ONCE:
            starts = range(0, len(probes), _PROBES_AT_ONCE)
            parts = [self.nearest(probes[at : at + _PROBES_AT_ONCE], count) for at in starts]
        elif self._direct is not None:
            return self._direct.nearest(probes, count)
        else:
            parts = [
                _Table(self.rows[rows], self.owners[rows]).nearest(probe[None], count)
                for probe, rows in zip(probes, self._shortlists(probes, count), strict=True)
            ]
        return np.vstack([part[0] for part in parts]), np.vstack([part[1] for part in parts])

    def distances(self, probes: Floats) -> Floats:
        """The distance to every owner: (P, K) to (P, owners)."""
        return (self._direct or self._whole).distances(probes)

    @cached_property
    def _whole(self) -> "_Table":
        return _Table(self.rows, self.owners)

    def _shortlists(self, probes: Floats, count: int) -> list[Integers]:
        """For each probe, rows among which its nearest owners must be.

        Only the best score of each group of rows is kept. The nearest owners lie in the best
        groups, if enough are taken that one owner's rows cannot fill them.
        """
        total = len(self.rows)
        columns = np.ascontiguousarray(probes.T, self.rows.dtype)
        step = _SCORES_AT_ONCE // len(probes) // _GROUP * _GROUP
        best = np.empty((len(probes), -(-total // _GROUP)), self.rows.dtype)
        scores = np.empty((min(step, best.shape[1] * _GROUP), len(probes)), self.rows.dtype)
        for start in range(0, total, step):
            size = min(step, total - start)
            np.matmul(self.rows[start : start + size], columns, out=scores[:size])
            scores[:size] -= self._half_norms[start : start + size, None]
            scores[size:] = -np.inf
            groups = scores.reshape(-1, _GROUP, len(probes))[: -(-size // _GROUP)]
            best[:, start // _GROUP :][:, : len(groups)] = groups.max(axis=1).T
        wanted = min(count * self._span + 2, best.shape[1])
        shortlists: list[Integers] = []
        for row in best:
            chosen = np.flatnonzero(row >= np.partition(row, -wanted)[-wanted])
            rows = (chosen[:, None] * _GROUP + np.arange(_GROUP)).ravel()
            shortlists.append(rows[rows < total])
        return shortlists


class _Table:
    """Every distance, in double precision, which keeps a distance near zero exact enough."""

    def __init__(self, rows: Floats, owners: Integers) -> None:
        precise = rows.astype(np.float64)
        self._norms = np.vecdot(precise, precise)
        self._columns = precise.T * -2
        self._starts = np.flatnonzero(np.concatenate([[True], owners[1:] != owners[:-1]]))
        self._owners = owners[self._starts]

    def distances(self, probes: Floats) -> Floats:
        precise = probes.astype(np.float64)
        squares = precise @ self._columns
        squares += self._norms
        if len(self._starts) < len(self._norms):
            squares = np.minimum.reduceat(squares, self._starts, axis=1)
        squares += np.vecdot(precise, precise)[:, None]
        distances: Floats = np.sqrt(np.maximum(squares, 0))
        return distances

    def nearest(self, probes: Floats, count: int) -> tuple[Integers, Floats]:
        distances = self.distances(probes)
        order = distances.argsort(axis=1)[:, :count]
        return self._owners[order], distances[np.arange(len(order))[:, None], order]
