import numpy as np
import pytest

from eigenfaces.detection.detector import shipped_detector
from eigenfaces.detection.geometry import SimilarityTransform
from pretraining.augmentation import Portrait, restage
from pretraining.corpus import Corpus
from pretraining.detector import train_detector
from pretraining.perceptron import fit_classifier


@pytest.fixture(scope="module")
def corpus(orl_set):
    found = [
        Portrait(image, shipped_detector().align_crop(image).landmarks) for image in orl_set.sources
    ]
    return Corpus(orl_set.files, found)


def test_a_restaged_face_keeps_its_landmarks(corpus):
    rng, errors = np.random.default_rng(0), []
    for portrait in corpus.portraits[::4]:
        image, landmarks = restage(portrait, rng)
        pose = SimilarityTransform.fit(landmarks)
        errors.append(
            np.abs(shipped_detector().examine(image, pose).landmarks - landmarks).mean()
            / pose.width
        )
    assert np.median(errors) < 0.03


def test_a_small_training_run_gives_a_working_detector(corpus, orl):
    rng, seen = np.random.default_rng(0), corpus.without({f"s{n}" for n in range(1, 6)})
    things = [np.ascontiguousarray(portrait.image[::-1]) for portrait in seen.portraits]
    detector = train_detector(seen.portraits, things, rng, effort=0.04)
    found = [detector.find(image, 40) for image in orl[:5].reshape(-1, 112, 92)]
    assert sum(map(bool, found)) >= 40


def test_the_classifier_learns_what_no_line_parts():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(4000, 2)).astype(np.float32)
    yes = points[:, 0] * points[:, 1] > 0
    classifier = fit_classifier(points[yes], points[~yes], units=16, steps=1500, rng=rng)
    assert np.mean((classifier.score(points) > 0) == yes) > 0.9
