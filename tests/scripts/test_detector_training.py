import numpy as np
import pytest
from skimage import data as sample

from eigenfaces.detection.detector import shipped_detector
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.detection.landmarks import PATCH
from measure_detection import intersection_over_union
from pretraining.augmentation import Portrait, restage
from pretraining.corpus import Corpus
from pretraining.patches import cut_patches, shrink
from pretraining.perceptron import fit_classifier


@pytest.fixture(scope="module")
def corpus(orl_set):
    found = [
        Portrait(image, shipped_detector().align_crop(image).landmarks) for image in orl_set.sources
    ]
    return Corpus(orl_set.files, found)


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch", reason="needs the `train` extra")
    torch.set_num_threads(1)
    return torch


def landmark_error(image, landmarks):
    start = SimilarityTransform.fit(landmarks)
    found = shipped_detector().examine(image, start)
    return np.abs(found.landmarks - landmarks).mean() / start.width


def test_a_restaged_face_keeps_its_landmarks(corpus):
    rng = np.random.default_rng(0)
    errors = [landmark_error(*restage(portrait, rng)) for portrait in corpus.portraits[::4]]
    assert np.median(errors) < 0.03


@pytest.mark.parametrize("axis", [20, 17j, 12 - 5j])
def test_a_training_patch_keeps_its_landmarks(corpus, axis):
    faces = [shrink(portrait) for portrait in corpus.portraits[::4]]
    place = SimilarityTransform(PATCH.transform.center + 2, axis)
    cut = cut_patches(faces, [place] * len(faces), PATCH[:2], faces, np.random.default_rng(0))
    assert np.median(list(map(landmark_error, *cut))) < 0.03
    for landmarks in cut[1]:
        assert SimilarityTransform.fit_head(landmarks) == pytest.approx(place)


def test_the_exported_network_computes_what_was_learned(torch):
    from pretraining.networks import Learner

    rng = np.random.default_rng(0)
    inputs = rng.standard_normal((256, 8, 8, 1), np.float32)
    truth = torch.from_numpy(inputs[:, 1, 2] - inputs[:, 6, 3])
    learner = Learner([(4, 2, 1, 16), (3, 1, 16, 32), (1, 1, 32, 1)], 300, rng)
    for _ in range(300):
        learner.step(inputs, lambda outputs: ((outputs - truth) ** 2).mean())
    np.testing.assert_allclose(learner.network()(inputs)[:, 0, 0], truth, atol=0.15)


@pytest.mark.usefixtures("torch")
def test_a_small_training_run_gives_a_working_detector(corpus, orl):
    from pretraining.detector import train_detector

    seen = corpus.without({f"s{n}" for n in range(1, 6)}).portraits
    detector = train_detector(seen, [], [sample.brick(), sample.coins()], effort=0.02)
    found = [detector.find(image, 40) for image in orl[:5].reshape(-1, 112, 92)]
    assert sum(map(bool, found)) >= 40


def test_the_classifier_learns_what_no_line_parts():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(4000, 2)).astype(np.float32)
    yes = points[:, 0] * points[:, 1] > 0
    classifier = fit_classifier(points[yes], points[~yes], units=16, steps=1500, rng=rng)
    assert np.mean((classifier.score(points) > 0) == yes) > 0.9


def test_intersection_over_union():
    others = np.array([[0, 0, 2, 2], [1, 0, 2, 2], [3, 3, 1, 1]])
    assert intersection_over_union(others[:1], others).tolist() == [[1, 1 / 3, 0]]
