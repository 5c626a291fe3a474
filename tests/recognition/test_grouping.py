from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics.cluster import pair_confusion_matrix

import eigenfaces as ef
from eigenfaces.recognition import clustering, grouping


def precision_and_recall(people, faces):
    groups = [face.group or f"alone {place}" for place, face in enumerate(faces)]
    (_, false), (missed, true) = pair_confusion_matrix(people, groups)
    return true / (true + false), true / (true + missed)


def test_caltech(data):
    largest = {}
    for face in sorted(ef.group(data / "caltech"), key=lambda face: face.box.width):
        largest[face.file] = face
    people = [Path(file).parent.name for file in largest]
    precision, recall = precision_and_recall(people, list(largest.values()))
    assert precision >= 0.99
    assert recall >= 0.92


@pytest.mark.parametrize("at_once", [4000, 25])
def test_many_faces_are_separated_first_with_the_same_result(orl, monkeypatch, at_once):
    monkeypatch.setattr(clustering, "_LINKED_AT_ONCE", at_once)
    faces = ef.group(orl[:15].reshape(-1, 112, 92))
    precision, recall = precision_and_recall(np.repeat(range(15), 10), faces)
    assert precision >= 0.99
    assert recall >= 0.85


def test_more_copies_than_can_be_linked_at_once_still_end(orl, monkeypatch):
    monkeypatch.setattr(clustering, "_LINKED_AT_ONCE", 8)
    assert None not in {face.group for face in ef.group([orl[0, 0]] * 20)}


def test_too_many_faces_are_refused(orl, monkeypatch):
    monkeypatch.setattr(grouping, "MAX_FACES", 5)
    with pytest.raises(ef.InvalidValueError, match="limit of 5 faces"):
        ef.group(orl[0])


def test_arrays_are_told_apart_by_their_index(orl):
    assert [face.file for face in ef.group(orl[0, :3])] == ["image 0", "image 1", "image 2"]
