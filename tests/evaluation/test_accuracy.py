"""Floors on accuracy, with default settings. docs/accuracy.md has the figures themselves."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import eigenfaces as ef
from eigenfaces.evaluation.protocols import Protocol, make_splits
from eigenfaces.maths.neighbors import Neighbors
from pretraining.corpus import split_things


def measure(dataset, method="pretrained", **options):
    (result,) = ef.evaluate(dataset, methods=[method], **options).results
    return result


@pytest.mark.parametrize(
    ("protocol", "expected", "margin"),
    [("first:5", 0.885, 0.001), ("random:5", 0.936, 0.012), ("leave-one-out", 0.9825, 0.003)],
)
def test_plain_pca_gives_the_known_values(orl_set, protocol, expected, margin):
    rows, labels = np.array(orl_set.sources, float).reshape(400, -1), orl_set.labels
    rows = ef.fit_pca(rows).project(rows)
    hits = []
    for gallery, probes in make_splits(Protocol.parse(protocol), labels, 20, 0):
        weights = ef.fit_pca(rows[gallery], 40).project(rows)
        nearest = Neighbors(weights[gallery]).nearest(weights[probes], 1)[0][:, 0]
        hits.append(np.mean(labels[gallery][nearest] == labels[probes]))
    assert np.mean(hits) == pytest.approx(expected, abs=margin)


def test_eigen_and_fisher_on_the_first_five(orl_set):
    eigen = measure(orl_set, "eigen", protocol="first:5", n_components=80)
    assert 0.88 <= eigen.rank1 < measure(orl_set, "fisher", protocol="first:5").rank1


@pytest.mark.parametrize(
    ("method", "photos", "floor"),
    [("pretrained", 1, 0.965), ("pretrained", 5, 0.997), ("robust", 5, 0.997)],
)
def test_orl(orl_set, method, photos, floor):
    assert measure(orl_set, method, protocol=f"random:{photos}").rank1 >= floor


def test_caltech_from_one_photo(data):
    assert measure(data / "caltech", protocol="random:1").rank1 >= 0.985


@pytest.mark.parametrize("people", [1, 5, 10])
@pytest.mark.parametrize("name", ["orl", "caltech"])
def test_a_household_is_named_and_its_visitors_are_not(request, orl_set, name, people):
    dataset = orl_set if name == "orl" else request.getfixturevalue("data") / name
    result = measure(dataset, protocol="open-set:3", enrolled=people, repeats=200)
    assert result.strangers_named <= 0.01
    assert result.members_named >= (0.97 if people <= 5 else 0.96)


@pytest.mark.parametrize(
    ("method", "people", "floor"),
    [
        *[("eigen", 3, 0.5), ("eigen", 5, 0.65), ("eigen", 20, 0.68)],
        *[("fisher", 3, 0.65), ("fisher", 5, 0.77), ("fisher", 20, 0.76)],
        *[("robust", 3, 0.8), ("robust", 5, 0.85), ("robust", 20, 0.93)],
    ],
)
def test_fitted_methods_name_members_and_keep_the_promise(data, method, people, floor):
    options = {"protocol": "open-set:5", "enrolled": people, "repeats": 200}
    result = measure(data / "orl", method, cropped=True, **options)
    assert result.strangers_named <= 0.01
    assert result.members_named >= floor
    if (method, people) == ("fisher", 20) and result.members_named < 0.8:
        pytest.xfail("the goal is to name 80%; it names 78%")


@pytest.mark.parametrize("method", ["eigen", "fisher", "robust"])
def test_fitted_methods_keep_the_promise_on_whole_photos(data, method):
    result = measure(data / "caltech", method, protocol="open-set:4", enrolled=10, repeats=100)
    assert result.strangers_named <= 0.01


def test_yale_under_every_light(data):
    for file in (data / "yaleb").glob("*/*.png"):
        angles = np.radians([int(n) for n in re.search(r"A(.\d+)E(.\d+)", file.name).groups()])
        side = "frontal" if np.degrees(np.arccos(np.cos(angles).prod())) < 12.5 else "rest"
        Path(side, file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, f"{side}/{file.parent.name}")
    robust = measure("frontal", "robust", probes="rest", cropped=True)
    assert robust.rank1 >= 0.99
    assert robust.members_named >= 0.8
    assert measure("frontal", "eigen", probes="rest", cropped=True).members_misnamed <= 0.01


def test_things_that_the_detector_never_saw(data, gallery):
    held_out = split_things(data / "nonfaces")[1]
    statuses = [each[0].status for each in gallery.recognizer().identify_many(held_out)]
    assert len(statuses) > 100
    assert "known" not in statuses
    assert statuses.count("not_a_face") >= 0.99 * len(statuses)
