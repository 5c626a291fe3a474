"""An evaluation as a researcher uses it: own data, own methods, and outputs to publish."""

import csv
import re
import shlex
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from conftest import records
from skimage.data import coffee
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import eigenfaces as ef


@pytest.fixture
def ten(orl_set):
    """The images and names of ten people."""
    return orl_set.images[:100], orl_set.names[:100]


def read_scores():
    with Path("scores.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def coarse(face):
    return face[::8, ::8]


@pytest.mark.parametrize("classifier", [SVC(), KNeighborsClassifier(2)])
@pytest.mark.parametrize("people", [2, 10])
def test_a_classifiers_rank_1_is_its_own_accuracy(ten, classifier, people):
    images, names = ten[0][: 10 * people], np.arange(10 * people) // 10
    options = {"protocol": "first:2", "cropped": True, "features": coarse}
    (result,) = ef.evaluate(images, names, methods=classifier, **options).results
    pictures = ef.train(images, names, method="eigen", cropped=True).model.normalize(list(images))
    rows, first = (
        np.array([coarse(each).ravel() for each in pictures]),
        np.arange(len(names)) % 10 < 2,
    )
    expected = classifier.fit(rows[first], names[first]).score(rows[~first], names[~first])
    assert (result.rank1, result.members_named) == (pytest.approx(expected), None)


def test_own_methods_get_their_own_rows_and_the_same_splits(ten):
    scores, options = [], {"protocol": "open-set:3", "repeats": 2, "cropped": True}
    methods = [SVC(), coarse, "eigen"]
    outputs = {"scores": scores.extend, "report": "r.html", "figures": "f", "figure_format": "svg"}
    evaluation = ef.evaluate(*ten, methods=methods, **options, **outputs)
    rows = ["SVC", "eigen on coarse", "eigen"]
    assert [result.method for result in evaluation.results] == rows
    assert not hasattr(methods[0], "classes_")
    trials = [[(s.split, s.probe, s.reference) for s in scores if s.method == row] for row in rows]
    assert trials[0] == trials[1] == trials[2] != []
    assert "methods=[SVC(), coarse, 'eigen']" in evaluation.command
    assert {file.stem for file in Path("f").glob("*.svg")} == {
        *("cmc", "components", "roc", "det", "open_set")
    }


def test_what_cannot_work_is_refused_before_the_work(ten):
    Path("mine.html").write_text("mine")
    for arguments, keywords, reason in (
        (ten[:1], {}, "need their names"),
        ((ten[0], ten[1][1:]), {}, "100 images and 99 names"),
        ((ten[0].reshape(100, -1), ten[1]), {}, "rows, not images"),
        (ten, {"methods": [SVC]}, "is no method"),
        (ten, {"protocol": "pairs:p.txt", "non_faces": [coffee()]}, "needs a gallery"),
        (ten, {"report": "mine.html"}, "not a page"),
        (ten, {"figures": "mine.html"}, "is a file"),
    ):
        with pytest.raises(ef.EigenfacesError, match=reason):
            ef.evaluate(*arguments, **keywords)


def test_the_mistakes_and_their_cards_agree_with_the_scores(orl_set):
    options = {"protocol": "open-set:2", "repeats": 4, "threshold": 3.5, "face_threshold": np.inf}
    outputs = {"scores": "scores.csv", "report": "r.html", "non_faces": [coffee()]}
    evaluation = ef.evaluate(orl_set, methods="eigen", n_components=4, **options, **outputs)
    trials, expected = defaultdict(list), Counter()
    for row in read_scores():
        trials[row["split"], row["probe"]].append(row)
    for (_, probe), rows in trials.items():
        best = min(rows, key=lambda row: float(row["distance"]))
        named = float(best["distance"]) <= float(best["threshold"])
        other, member = best["reference"], any(row["genuine"] == "1" for row in rows)
        if not best["name"]:
            expected["non_face_accepted", probe, other if named else None] += 1
        elif best["genuine"] == "1":
            expected["turned_away", probe, None] += not named
        elif member:
            expected["misnamed" if named else "wrong_nearest", probe, other] += 1
        else:
            expected["stranger_named", probe, other] += named
    (result,), files, names = evaluation.results, evaluation.dataset.files, evaluation.dataset.names
    found = {
        (m.kind, files[m.probe], None if m.taken_for is None else names[m.taken_for]): m.times
        for m in result.mistakes
    }
    assert found == +expected
    assert len(result.mistake_counts) == 5
    cards = 0
    for section in Path("r.html").read_text("utf-8").split('data-kind="')[1:]:
        kind = section.partition('"')[0]
        assert f": {result.mistake_counts[kind]:,} trial" in section
        for card in section.split('<div class="mistake')[2:]:
            other = re.search(r"taken for <bdi>(\w+)", card)
            probe, times = re.search(r'quiet">([^,<]+)(?:, in (\d+) splits)?', card).groups()
            assert expected[kind, probe, other and other[1]] == int(times or 1)
            cards += 1
    assert cards > 100


def test_wrong_pairs_are_counted_both_ways(orl_set):
    lines = [
        f"s{a} {n} {n + 1}\ns{a} {n} s{a + 1} {n}\n" for a in range(1, 17, 2) for n in (1, 4, 7)
    ]
    Path("pairs.txt").write_text("2 12\n" + "".join(lines))
    options = {"protocol": "pairs:pairs.txt", "threshold": 4, "face_threshold": np.inf}
    outputs = {"scores": "scores.csv", "report": "r.html"}
    (result,) = ef.evaluate(orl_set, methods="eigen", n_components=5, **options, **outputs).results
    calls = Counter((row["genuine"], float(row["distance"]) <= 4) for row in read_scores())
    counts = result.mistake_counts
    assert counts["false_accept"] == calls["0", True] > 0
    assert counts["false_reject"] == calls["1", False] > 0
    assert f"pairs wrongly rejected: {calls['1', False]} trial" in Path("r.html").read_text("utf-8")
    assert np.mean(result.per_split["accuracy"]) == pytest.approx(result.accuracy)
    with pytest.raises(ef.InvalidValueError, match="cannot judge pairs"):
        ef.evaluate(orl_set, methods=[SVC()], **options)


def test_a_model_of_other_photos_of_these_people_has_its_own_row_and_a_warning(ten, orl_set):
    images, names = ten
    ef.train(images[::2], names[::2], method="eigen", cropped=True).model.save("m.npz")
    options = {"protocol": "first:2", "cropped": True, "methods": ["eigen"], "model": "m.npz"}
    own, model = ef.evaluate(images[1::2], names[1::2], **options).results
    assert (own.method, model.method, own.warnings) == ("eigen", "eigen (m.npz)", [])
    assert "eigen (m.npz) was trained on 10 of these people" in model.warnings[0]
    others = orl_set.images[100:150], orl_set.names[100:150]
    assert ef.evaluate(*others, **options).results[1].warnings == []


def test_the_recorded_command_repeats_the_run(orl_folder):
    options = {"methods": ["eigen"], "cropped": True, "size": (23, 28), "n_components": 7}
    options |= {"protocol": "open-set:2", "repeats": 2, "seed": 3, "enrolled": 4, "threshold": 0}
    evaluation = ef.evaluate(orl_folder, **options)
    (again,) = records(*shlex.split(evaluation.command)[1:])
    assert again["per_split"] == evaluation.results[0].per_split
    assert again["settings"] == evaluation.settings | {"size": "23x28"}
    once = ef.evaluate(orl_folder, **options | {"protocol": "first:2"})
    assert "--repeats" not in once.command
    assert once.settings["repeats"] is None
