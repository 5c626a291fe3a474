"""The enrolled people as points, and the search for those nearest to a probe."""

from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.maths.lda import class_means
from eigenfaces.maths.neighbors import Neighbors
from eigenfaces.recognition.methods import Method
from eigenfaces.recognition.space import unit_length

BYSTANDERS = 4
"""How many people after the nearest show what distance is ordinary for a probe."""


class Nearest(NamedTuple):
    """The answer to a search.

    Attributes
    ----------
    people, distances : (P, k) arrays, nearest first
    enrolled : int
        How many people were searched.
    affinity : (P,) array or None
        For unit-length weights, the sum of a probe's cosines with all of those people.
    novelties : (P, 1) array, or 0
        How far each probe lies outside the space in which the distances are measured.
    """

    people: Integers
    distances: Floats
    enrolled: int
    affinity: Floats | None
    novelties: Floats | float = 0

    @property
    def separations(self) -> Floats:
        """The distances with the novelty counted in."""
        return np.hypot(self.distances, self.novelties)


def one_to_one(first: Floats, second: Floats, novelties: Floats, *, unit: bool) -> Nearest:
    """The searches for each row of `second` in a gallery of only that row of `first`."""
    distances = np.linalg.norm(first - second, axis=1, keepdims=True).astype(np.float64)
    affinity = np.vecdot(first, second) if unit else None
    return Nearest(np.zeros(distances.shape, np.intp), distances, 1, affinity, novelties[:, None])


def make_templates(method: Method, weights: Floats, labels: Integers) -> tuple[Floats, Integers]:
    """What probes are compared with, and whose each is, in the order of the people."""
    if not method.gradients:
        order = np.argsort(labels, kind="stable")
        return weights[order], labels[order]
    means = class_means(weights, labels)
    return unit_length(means), np.arange(len(means))


class Roster:
    """The templates of people numbered from 0."""

    def __init__(self, method: Method, templates: Floats, owners: Integers) -> None:
        self.neighbors = Neighbors(templates, owners)
        self._sum = (
            np.ones(len(templates), templates.dtype) @ templates if method.gradients else None
        )

    @classmethod
    def of(cls, method: Method, weights: Floats, labels: Integers) -> "Roster":
        """The roster of some faces' weights."""
        return cls(method, *make_templates(method, weights, labels))

    def search(self, weights: Floats, novelties: Floats, top: int = 1) -> Nearest:
        """At least `top` people for each probe, and enough to apply the threshold."""
        people, distances = self.neighbors.nearest(weights, max(top, 1 + BYSTANDERS))
        affinity = None if self._sum is None else weights @ self._sum
        return Nearest(people, distances, self.neighbors.count, affinity, novelties[:, None])
