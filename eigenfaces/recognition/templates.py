"""Projected faces, and the index of enrolled templates in which they are looked up."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.maths.neighbors import Neighbors

_SPACING_SAMPLE = 500
"""The median of this many distances is within about 1% of that of all."""


class Projection(NamedTuple):
    """Faces in a face space.

    Attributes
    ----------
    weights : (N, K) array
        The points that are compared.
    face_distances : (N,) array
        The distances from face space.
    """

    weights: Floats
    face_distances: Floats

    @classmethod
    def from_rows(cls, rows: Floats) -> "Projection":
        """Views of the columns that `to_rows` joined."""
        return cls(rows[:, :-1], rows[:, -1])

    def to_rows(self) -> Floats:
        """One row a face, (N, K + 1), which can be stored or averaged."""
        return np.column_stack(self)

    def take(self, chosen: Integers | list[int]) -> "Projection":
        """Only these faces."""
        return Projection._make(part[chosen] for part in self)


class Nearest(NamedTuple):
    """For each of P probes, the k nearest distinct people and their distances: two (P, k)."""

    people: Integers
    distances: Floats


class TemplateIndex:
    """The templates of people numbered from 0, as `make_templates` gives them.

    Attributes
    ----------
    templates : Projection
        Each template's weights, with the mean face distance of the faces behind it.
    mean_lengths : (T,) array
        The length of each template before scaling. For a mean of unit weights it is 1 if a
        person's faces agree, and less the more they differ.
    face_counts : (T,) array
        How many faces are behind each template.
    neighbors : Neighbors
    """

    def __init__(self, rows: Floats, owners: Integers) -> None:
        self.templates = Projection.from_rows(rows[:, :-2])
        self.mean_lengths, self.face_counts = rows[:, -2], rows[:, -1]
        self.neighbors = Neighbors(self.templates.weights, owners)

    @property
    def people(self) -> int:
        """How many people are enrolled."""
        return self.neighbors.count

    def spacing(self, weights: Floats, labels: Integers) -> float:
        """The median distance from some members' faces to the nearest person other than theirs."""
        sample = slice(None, None, -(-len(labels) // _SPACING_SAMPLE))
        people, distances = self.neighbors.nearest(weights[sample], 2)
        own_is_first = people[:, 0] == labels[sample]
        return float(np.median(np.where(own_is_first, distances[:, 1], distances[:, 0])))

    @cached_property
    def template_spacing(self) -> float:
        """The `spacing` of the templates themselves."""
        return self.spacing(self.templates.weights, self.neighbors.owners)

    @cached_property
    def weight_sum(self) -> Floats:
        """The sum of the templates' weights, (K,)."""
        total: Floats = self.templates.weights.sum(axis=0)
        return total
