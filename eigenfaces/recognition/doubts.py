"""Signs that a photo was enrolled under the wrong name."""

from collections.abc import Mapping, Sequence

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.roster import BYSTANDERS, Nearest, one_to_one
from eigenfaces.recognition.space import unit_length

_LENIENT_RATE = 0.3


def doubts(
    recognizer: Recognizer, weights: Floats, names: Sequence[str], people: Mapping[str, Floats]
) -> list[tuple[str, ...]]:
    """Warnings for each of some enrolled faces, under the shipped model.

    `people` holds all the weights of each named person, these faces' among them.
    """
    thresholds = recognizer.model.thresholds
    sums = {name: rows.sum(axis=0) for name, rows in people.items()}
    own = np.array([sums[name] for name in names])
    notes: list[tuple[str, ...]] = [()] * len(names)

    novelties = np.zeros(len(weights))
    alone = one_to_one(unit_length(own - weights), weights, novelties, unit=True)
    far = alone.distances[:, 0] > thresholds.known(alone, _LENIENT_RATE)
    for index in np.flatnonzero(far).tolist():
        if len(people[names[index]]) > 1:
            notes[index] += (f"unlike the other photos of {names[index]}",)

    nearest = recognizer.roster.search(weights, novelties, 2 + BYSTANDERS)
    if nearest.enrolled > 1 and nearest.affinity is not None:
        # Would the face be named as someone else, were its own person not enrolled?
        is_own = (
            np.array(recognizer.names, object)[nearest.people] == np.array(names, object)[:, None]
        )
        order = np.argsort(is_own, axis=1, kind="stable")[:, :-1]
        others = Nearest(
            np.take_along_axis(nearest.people, order, axis=1),
            np.take_along_axis(nearest.distances, order, axis=1),
            nearest.enrolled - 1,
            nearest.affinity - np.vecdot(weights, unit_length(own)),
        )
        limits = thresholds.known(others, recognizer.false_accept_rate)
        for index in np.flatnonzero(others.distances[:, 0] < limits).tolist():
            notes[index] += (f"looks like {recognizer.names[others.people[index, 0]]}",)
    return notes
