"""Signs that an enrolled photo shows someone else, or is too poor to help."""

from collections.abc import Mapping

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.recognition.method import find_nearest
from eigenfaces.recognition.pretrained_rule import PretrainedRule, search_terms
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.templates import Projection

_LEAST_RATIO = 0.34
"""The mean cosine between two groups of photos, over that within them, is above this for about 97%
of people and below it for over 90% of pairs of people (on ORL, Caltech, cfp/tune and LFW)."""
_AGREEMENT = (0.25, 0.7)
"""The mean cosine within groups is held between that of unposed photos, which stands in where
there is no pair to measure, and that of posed ones, so that a burst sets no higher standard."""


def label_warnings(
    recognizer: Recognizer, people: Mapping[str, Projection], new: Mapping[str, list[int]]
) -> list[tuple[str, ...]]:
    """Warnings for newly enrolled faces, under the shipped model.

    Parameters
    ----------
    recognizer : Recognizer
        Everybody, with the new faces enrolled.
    people : mapping of str to Projection
        All the faces of each person who has a new one.
    new : mapping of str to list of int
        Which of each person's faces are new.

    Returns
    -------
    list of tuple of str
        For each new face, in the order of `new`.
    """
    rule = recognizer.model.rule
    assert isinstance(rule, PretrainedRule)
    numbers = {name: number for number, name in enumerate(recognizer.names)}
    names = [name for name, places in new.items() for _ in places]
    # The default is for a name that another process has changed meanwhile.
    owners = np.array([numbers.get(name, 0) for name in names], np.intp)
    faces = Projection.from_rows(np.vstack([people[n].take(new[n]).to_rows() for n in new]))
    unlike = np.concatenate([unlike_the_rest(people[n].weights, new[n]) for n in new])
    rivals = _look_alikes(recognizer, rule, faces, owners)
    poor = faces.face_distances > rule.poor_distance
    return [
        (f"unlike the other photos of {name}",) * is_unlike
        + (f"looks like {recognizer.names[rival]}",) * (rival >= 0)
        + ("may be too poor to help: blurred, badly lit or partly covered",) * is_poor
        for name, is_unlike, rival, is_poor in zip(
            names, unlike.tolist(), rivals.tolist(), poor.tolist(), strict=True
        )
    ]


def unlike_the_rest(weights: Floats, new: list[int]) -> Flags:
    """Which of one person's `new` faces stand apart from the others, given all their unit weights.

    Each face is tried alone against the rest. Several photos of a second person vouch for each
    other, so the faces are also split in two along their first principal component.
    """
    count, total = len(weights), weights.sum(axis=0)
    if count < 2:
        return np.zeros(len(new), bool)
    apart = _stand_apart(weights, 1, total - weights, count - 1)
    if count >= 4:
        component = np.linalg.svd(weights - total / count, full_matrices=False)[0][:, 0]
        side = component > (component.min() + component.max()) / 2
        is_old = ~np.isin(np.arange(count), new)
        # The suspects are a side that is all new, or else the smaller side.
        side = min(side, ~side, key=lambda each: (is_old[each].any(), each.sum()))
        if 0 < (size := int(side.sum())) < count:
            part = weights[side].sum(axis=0)
            apart |= side & _stand_apart(part, size, total - part, count - size)
    return apart[new]


def _stand_apart(first: Floats, first_size: int, second: Floats, second_size: int) -> Flags:
    """Whether two groups of unit weights, given as sums, agree far less than their own faces do."""
    between = np.vecdot(first, second) / (first_size * second_size)
    pairs = first_size * (first_size - 1) + second_size * (second_size - 1)
    cosines = np.vecdot(first, first) + np.vecdot(second, second) - first_size - second_size
    apart: Flags = between < _LEAST_RATIO * np.clip(cosines / max(pairs, 1), *_AGREEMENT)
    return apart


def _look_alikes(
    recognizer: Recognizer, rule: PretrainedRule, faces: Projection, owners: Integers
) -> Integers:
    """The person that each face would be named as, were its own not enrolled; else -1."""
    index = recognizer.index
    if index.people < 2 or not len(owners):
        return np.full(len(owners), -1)
    people, distances = find_nearest(index, faces, 2)
    other = np.arange(len(owners)), (people[:, 0] == owners).astype(np.intp)
    terms = search_terms(faces, people[other], index, left_out=owners)
    thresholds = rule.thresholds_from(terms, recognizer.false_accept_rate, index.people - 1)
    return np.where(distances[other] <= thresholds, people[other], -1)
