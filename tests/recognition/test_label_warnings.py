"""What enrolling says of misfiled and poor photos. tests/gallery has one case of each kind."""

from itertools import permutations

import cv2
import numpy as np
import pytest

import eigenfaces as ef
from eigenfaces.evaluation.dataset import find_subjects
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.label_warnings import unlike_the_rest
from eigenfaces.recognition.model import pretrained_model


def weights_by_person(folder):
    dataset = ef.Dataset.from_folder(folder)
    faces = find_subjects(dataset, Normalizer())
    weights = pretrained_model().project_faces(face for face in faces.faces if face).weights
    labels, rng = dataset.labels[faces.found], np.random.default_rng(0)
    return [rng.permutation(weights[labels == person]) for person in np.unique(labels)]


@pytest.mark.parametrize(("name", "caught"), [("caltech", 0.93), ("orl", 0.9), ("cfp/tune", 0.8)])
def test_right_photos_pass_and_a_second_person_does_not(data, name, caught):
    people = [photos for photos in weights_by_person(data / name) if len(photos) >= 3]
    for count in (3, 5, 10):
        warned = [unlike_the_rest(each[:count], [*range(len(each[:count]))]) for each in people]
        assert np.concatenate(warned).mean() < 0.05
    mixed = [np.vstack([first[:3], second[:3]]) for first, second in permutations(people[:40], 2)]
    assert np.mean([unlike_the_rest(each, [3, 4, 5]).any() for each in mixed]) > caught


@pytest.mark.parametrize("old", [1, 3, 6])
def test_the_newcomers_photos_are_the_ones_to_get_the_warning(orl, old):
    with ef.Gallery("gallery.db") as gallery:
        gallery.enroll("Ada", orl[1, :old])
        notes = [result.notes for result in gallery.enroll("Ada", orl[4, :3])]
        assert notes == [("unlike the other photos of Ada",)] * 3


def test_a_poor_photo_is_enrolled_with_a_note(orl):
    blurred, covered = cv2.GaussianBlur(orl[0, 1], (0, 0), 3), orl[0, 2].copy()
    covered[44:58, 14:78] = 0
    with ef.Gallery("gallery.db") as gallery:
        results = gallery.enroll("Ada", [orl[0, 0], blurred, covered], cropped=True, skip_bad=True)
    assert [result.status for result in results] == ["added"] * 3
    assert ["too poor" in "".join(result.notes) for result in results] == [False, True, True]
