"""Signs that a photo was enrolled under the wrong name."""

from collections.abc import Mapping

import numpy as np

from eigenfaces.recognition.method import find_nearest, make_templates
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.templates import Nearest, Projection, TemplateIndex

_LENIENT_RATE = 0.3


def label_warnings(
    recognizer: Recognizer, people: Mapping[str, Projection], new: Mapping[str, list[int]]
) -> list[tuple[str, ...]]:
    """Warnings for each newly enrolled face, under the shipped model.

    `people` holds all the faces of some people, and `new` says which of them to check.
    """
    return [
        _unlike_own(recognizer, name, people[name], place)
        + _like_other(recognizer, name, people[name].take([place]))
        for name, places in new.items()
        for place in places
    ]


def _unlike_own(
    recognizer: Recognizer, name: str, faces: Projection, place: int
) -> tuple[str, ...]:
    others = np.delete(np.arange(len(faces.weights)), place)
    if not len(others):
        return ()
    model, face = recognizer.model, faces.take([place])
    index = TemplateIndex(
        *make_templates(model.space, faces.take(others), np.zeros(len(others), int))
    )
    nearest = find_nearest(index, face, 1)
    far = nearest.distances[0, 0] > model.rule.thresholds(face, nearest, index, _LENIENT_RATE)[0]
    return (f"unlike the other photos of {name}",) if far else ()


def _like_other(recognizer: Recognizer, name: str, face: Projection) -> tuple[str, ...]:
    """Would the face be named as someone else, were its own person not enrolled?"""
    rule, index = recognizer.model.rule, recognizer.index
    if index.people < 2:
        return ()
    nearest = find_nearest(index, face, rule.people_needed + 1)
    kept = [recognizer.names[person] != name for person in nearest.people[0]]
    others = Nearest(nearest.people[:, kept], nearest.distances[:, kept])
    near = (
        others.distances[0, 0]
        <= rule.thresholds(face, others, index, recognizer.false_accept_rate)[0]
    )
    return (f"looks like {recognizer.names[others.people[0, 0]]}",) if near else ()
