"""Sorting faces by person, in two stages that both use the model's calibrated thresholds.

1. Average linkage. The dissimilarity of two faces is their distance divided by the threshold for
   that pair, so two blurred faces must be nearer than two sharp ones. Each face meets N - 1
   others, so the threshold is that for a gallery of that size. Clusters are joined while the mean
   dissimilarity between them is at most 1.
2. Identification. The mean of a cluster is a far better template than any of its faces. So the
   clusters are enrolled, and one joins a larger one if most of its faces are named as that one.
"""

from itertools import count

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from eigenfaces.arrays import Floats, Integers
from eigenfaces.maths.neighbors import Neighbors
from eigenfaces.recognition.method import find_nearest, make_templates
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.templates import Nearest, Projection, TemplateIndex
from eigenfaces.recognition.thresholds import SpacingRule

_LINKAGE_RATE, _IDENTIFICATION_RATE = 0.4, 0.03
"""The false-accept rates of the two stages, tuned on ORL, Caltech and cfp/tune. The first can be
this high since a join takes the mean over all the pairs of two clusters."""
_ROUNDS = 4
"""Each round of the second stage improves the templates; later ones find little."""
_LINKED_AT_ONCE = 4000
"""Linkage holds every pair: 64 MB for this many faces, and as much again while it works."""
_BLOCK = 256
_NEIGHBORS = 20
_NEVER = 1e12
"""The dissimilarity of two faces of one photo, which no mean with other pairs brings under 1."""


def cluster(model: Model, faces: Projection, photos: Integers) -> Integers:
    """Each face's cluster, as a number. `photos` says which photo each face is from."""
    labels = _link(model, faces, photos)
    for _ in range(_ROUNDS):
        before, labels = labels, _identify(model, faces, photos, labels)
        if np.array_equal(before, labels):
            break
    return labels


def _link(model: Model, faces: Projection, photos: Integers) -> Integers:
    """The first stage. Too many faces to link at once are first parted by a sparse graph."""
    rule = model.rule
    assert not isinstance(rule, SpacingRule)

    def dissimilarities(rows: Integers, columns: Integers, rate: float) -> Floats:
        first, second = faces.take(rows), faces.take(columns)
        distances = np.sqrt(np.maximum(2 - 2 * first.weights @ second.weights.T, 0))
        scores = distances / rule.pair_thresholds(first, second, rate, len(photos) - 1)
        return np.where(photos[rows, None] == photos[columns], _NEVER, scores)

    def average_linkage(members: Integers) -> Integers:
        if len(members) < 2:
            return np.zeros(len(members), np.intp)
        blocks = (
            dissimilarities(members[start : start + _BLOCK], members[start:], _LINKAGE_RATE)
            for start in range(0, len(members), _BLOCK)
        )
        pairs = np.concatenate([block[np.triu(np.ones(block.shape, bool), 1)] for block in blocks])
        return np.asarray(fcluster(linkage(pairs, "average"), 1, "distance"))

    def components(members: Integers, rate: float) -> Integers:
        """The connected parts of the graph that ties each face to those near enough."""
        weights = faces.weights[members]
        nearest = Neighbors(weights).nearest(weights, _NEIGHBORS)[0]
        scores = [
            dissimilarities(members[[n]], members[row], rate) for n, row in enumerate(nearest)
        ]
        rows, places = np.nonzero(np.vstack(scores) <= 1)
        graph = coo_array((np.ones(len(rows)), (rows, nearest[rows, places])), (len(members),) * 2)
        return np.asarray(connected_components(graph, directed=False)[1])

    labels, numbers = np.zeros(len(photos), np.intp), count()
    waiting: list[tuple[Integers, float]] = [(np.arange(len(photos)), _LINKAGE_RATE)]
    while waiting:
        members, rate = waiting.pop()
        if len(members) <= _LINKED_AT_ONCE:
            for part in _split(members, average_linkage(members)):
                labels[part] = next(numbers)
        elif rate > 1e-12:  # a part that is still too large is tried again, more strictly
            waiting += [(part, rate / 100) for part in _split(members, components(members, rate))]
        else:  # thousands of nearly identical faces
            waiting += [(part, rate) for part in np.array_split(members, 2)]
    return labels


def _identify(model: Model, faces: Projection, photos: Integers, labels: Integers) -> Integers:
    """One round of the second stage. Clusters of two faces or more are enrolled."""
    sizes = np.bincount(labels)
    enrolled = np.flatnonzero(sizes[labels] > 1)
    if not len(enrolled):
        return labels
    clusters, owners = np.unique(labels[enrolled], return_inverse=True)
    index = TemplateIndex(*make_templates(model.space, faces.take(enrolled), owners))
    people, distances = find_nearest(index, faces, 2)
    is_own = clusters[people[:, :1]] == labels[:, None]
    other = Nearest(*(np.where(is_own, each[:, -1:], each[:, :1]) for each in (people, distances)))
    named = other.distances[:, 0] <= model.rule.thresholds(
        faces, other, index, _IDENTIFICATION_RATE
    )
    answers = np.column_stack([labels, clusters[other.people[:, 0]]])
    pairs, votes = np.unique(answers[named], axis=0, return_counts=True)

    members = dict(
        zip(np.unique(labels).tolist(), _split(np.arange(len(labels)), labels), strict=True)
    )
    labels = labels.copy()
    for small, large in pairs[2 * votes > sizes[pairs[:, 0]]].tolist():
        unmoved = len(members.get(small, ())) == sizes[small] and large in members
        if (
            unmoved
            and (sizes[small], small) < (sizes[large], large)
            and not np.isin(photos[members[small]], photos[members[large]]).any()
        ):
            labels[members[small]] = large
            members[large] = np.concatenate([members[large], members.pop(small)])
    return labels


def _split(members: Integers, labels: Integers) -> list[Integers]:
    """The members of each label, in the order of the labels."""
    order = np.argsort(labels, kind="stable")
    return np.split(members[order], np.flatnonzero(np.diff(labels[order])) + 1)
