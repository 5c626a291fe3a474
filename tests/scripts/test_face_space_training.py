"""The training of `pretrained`, run small on ORL."""

from pathlib import Path

import numpy as np
import pytest

from eigenfaces.detection.detector import shipped_detector
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.pretrained_rule import PretrainedRule
from pretraining.augmentation import Portrait
from pretraining.calibration import Pool, Trials, fit_coefficients, spoiled_pools
from pretraining.corpus import Corpus
from pretraining.degradations import DEGRADATIONS, degrade
from pretraining.face_space import FEATURES
from pretraining.fairface import read_fairface
from pretraining.pretrained import Supplement
from pretraining.unseen import score_unseen


@pytest.mark.parametrize("degradation", DEGRADATIONS, ids=lambda each: each.__name__)
def test_a_degradation_follows_its_seed(orl, degradation):
    face = Face(orl[0, 0]).aligned()
    first, again, other = (degrade(face, degradation, seed).crop for seed in (0, 0, 1))
    assert (first.shape, first.dtype) == (face.crop.shape, np.uint8)
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_regression_meets_each_rate_under_each_condition():
    rng = np.random.default_rng(0)

    def strangers(enrolled):
        terms = rng.uniform(size=(40_000, 5))
        best = rng.normal(0, 0.1, (len(terms), enrolled)).max(axis=1) + 0.3 * terms[:, 0]
        return Trials(enrolled, terms, np.sqrt(2 - 2 * np.tanh(best)))

    rule = PretrainedRule(fit_coefficients([strangers(n) for n in (1, 5, 40)]), 1)
    assert rule.coefficients[2:] == pytest.approx([0.3, 0, 0, 0, 0], abs=0.02)
    for enrolled, terms, distances, _ in map(strangers, (1, 5, 40)):
        for rate in (0.01, 0.3):
            named = np.mean(distances <= rule.thresholds_from(terms, rate, enrolled))
            assert 0.5 * rate < named < rate


def test_a_small_training_run_knows_people_that_it_never_saw(orl_set, monkeypatch):
    monkeypatch.setattr("pretraining.calibration._GALLERIES", {1: 20, 5: 20})
    monkeypatch.setattr("pretraining.unseen.GALLERIES", ((3, 3),))
    rng, labels = np.random.default_rng(0), np.arange(400) // 10
    faces = [Face(image).aligned() for image in orl_set.sources[:150]]
    vectors = FEATURES.vectors(faces)
    spoiled = spoiled_pools(faces[:120], labels[:120], 1, rng)
    supplement = Supplement([], vectors[120:], [Pool(vectors[:120], labels[:120])], [spoiled])
    images = orl_set.sources[150:]
    corpus = Corpus(
        [f"{person}/{n}" for n, person in enumerate(labels[150:])],
        [Portrait(image, shipped_detector().align_crop(image).landmarks) for image in images],
    )
    same = np.arange(60).reshape(-1, 2)
    (scores,) = score_unseen(
        corpus, [np.vstack([same, np.add(same, [0, 10]) % 60])], supplement, 60, rng
    )
    assert np.median(scores.distances[:30]) < scores.distances[30:].min()
    assert scores.galleries[0].rank1 >= 0.9


def test_fairface_groups_survive_a_spreadsheet():
    rows = ["file,age,gender,race", "val/1.jpg,03-Sep,Male,Black", "val/2.jpg,3-9,Female,Black"]
    Path("fairface_label_val.csv").write_text("\n".join(rows), "utf-8")
    groups = read_fairface(Path(), "val", slice(None)).groups
    assert {name: members.tolist() for name, members in groups.items()} == {
        "Black, female": [False, True],
        "Black, male": [True, False],
        "age 3-9": [True, True],
    }
