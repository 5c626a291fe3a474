import numpy as np
import pytest

from eigenfaces.detection.detector import shipped_detector
from eigenfaces.normalization.face import Face
from pretraining.augmentation import Portrait
from pretraining.corpus import Corpus
from pretraining.face_space import train_pretrained


@pytest.fixture(scope="module")
def corpus(orl_set):
    found = [
        Portrait(image, shipped_detector().align_crop(image).landmarks) for image in orl_set.sources
    ]
    return Corpus(orl_set.files, found)


def test_a_small_training_run_gives_a_working_face_space(corpus, orl):
    rng, seen = np.random.default_rng(0), corpus.without({f"s{n}" for n in range(1, 6)})
    model = train_pretrained(seen, shipped_detector(), rng)
    weights = model.weigh(Face(image) for image in orl[:5, :2].reshape(-1, 112, 92))
    assert np.mean((weights[::2] @ weights[1::2].T).argmax(axis=1) == np.arange(5)) >= 0.8
