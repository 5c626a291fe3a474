import csv
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import records, run, save
from hypothesis import given
from hypothesis import strategies as st
from skimage import data as sample
from sklearn import metrics as reference

import eigenfaces as ef
from eigenfaces.evaluation import metrics
from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.pairs import read_pairs
from eigenfaces.evaluation.protocols import Protocol, make_splits
from eigenfaces.evaluation.verification import training_images

seeds = st.integers(0, 10**6).map(np.random.default_rng)
PAIRS = "2\t2\n" + "".join(
    f"s{a}\t1\t2\ns{b}\t3\t10\ns{a}\t1\ts{b}\t2\ns{b}\t4\ts{a}\t5\n" for a, b in ((2, 3), (5, 7))
)


@given(seeds)
def test_roc_and_equal_error_rate_agree_with_scikit_learn(rng):
    right, wrong = rng.normal(0, 1, 80).round(1), rng.normal(1, 1, 200).round(1)
    truth, scores = [1] * 80 + [0] * 200, -np.concatenate([right, wrong])
    curve = metrics.roc_curve(right, wrong)
    false, true, _ = reference.roc_curve(truth, scores, drop_intermediate=False)
    np.testing.assert_allclose(curve, (false, true))
    assert curve.area == pytest.approx(reference.roc_auc_score(truth, scores))
    rate = curve.equal_error_rate
    assert (
        true[false < rate - 1e-9].max() - 1e-9 <= 1 - rate <= true[false > rate + 1e-9].min() + 1e-9
    )
    assert curve.at(0.1) == true[false <= 0.1].max()
    cut = metrics.best_threshold(-scores, np.array(truth, bool))
    assert np.sum((-scores <= cut) == truth) == pytest.approx(
        np.max((80 * true + 200 * (1 - false))[1:])
    )


@given(seeds)
def test_cmc_agrees_with_scikit_learn(rng):
    distances, truth = rng.random((60, 8)), rng.integers(8, size=60)
    expected = [
        reference.top_k_accuracy_score(truth, -distances, k=k, labels=range(8)) for k in (1, 2, 3)
    ]
    np.testing.assert_allclose(
        metrics.cumulative_match(metrics.ranks_of(distances, truth), 3), expected
    )


@given(seeds, st.sampled_from(["first:2", "random:1", "open-set:2", "leave-one-out"]))
def test_no_split_trains_on_a_probe(rng, protocol):
    labels = rng.integers(8, size=50)
    for gallery, probes in make_splits(Protocol.parse(protocol), labels, 3, 0):
        assert not set(gallery) & set(probes)
        strangers = set(labels[probes]) - set(labels[gallery])
        assert bool(strangers) == protocol.startswith("open-set")


@pytest.mark.parametrize("method", ["eigen", "fisher", "robust", "pretrained"])
def test_evaluation_gives_what_the_product_gives(orl_folder, orl, method):
    scores = []
    options = {"protocol": "first:4", "enrolled": 10, "cropped": True}
    (result,) = ef.evaluate(orl_folder, methods=[method], scores=scores.extend, **options).results
    people = {score.reference for score in scores}
    gallery = ef.Gallery()
    gallery.enroll_people(
        {p: [orl_folder / p / f"{n}.png" for n in (1, 2, 3, 4)] for p in people}, cropped=True
    )
    gallery.train(method)
    matches = {
        file: gallery.identify(file, top=10, cropped=True)[0] for file in {s.probe for s in scores}
    }
    for score in scores:
        match = matches[score.probe]
        assert score.distance == pytest.approx(dict(match.candidates)[score.reference], rel=5e-3)
        assert score.threshold == pytest.approx(match.threshold, rel=0.01, abs=0.01)
    named = [match.name == Path(file).parent.name for file, match in matches.items()]
    assert result.members_named == pytest.approx(np.mean(named))


def test_leave_one_out_is_a_true_refit(orl_folder):
    scores, dataset = [], Dataset.from_folder(orl_folder)
    options = {"n_components": 20, "cropped": True}
    ef.evaluate(
        dataset, protocol="leave-one-out", methods=["eigen"], scores=scores.extend, **options
    )
    for out in (0, 57):
        rest = [n for n in range(120) if n != out]
        images, names = [dataset.files[n] for n in rest], [dataset.names[n] for n in rest]
        (match,) = ef.train(images, names, method="eigen", **options).identify(
            dataset.files[out], top=12
        )
        found = {s.reference: s.distance for s in scores if s.probe == dataset.files[out]}
        assert found == pytest.approx(dict(match.candidates), rel=1e-3)


def test_shuffled_labels_score_at_chance(orl_set):
    for result in ef.evaluate(orl_set, repeats=3, shuffle_labels=True).results:
        assert result.rank1 < 0.06
        assert 0.44 < result.eer < 0.56


def test_the_command_records_what_it_takes_to_repeat_it(orl_folder):
    options = orl_folder, "--protocol", "open-set:3", "--repeats", 2, "--method", "eigen"
    first, again, other = (records("evaluate", *options, "--seed", seed)[0] for seed in (4, 4, 5))
    assert (first["seed"], first["version"], first["protocol"]) == (4, ef.__version__, "open-set:3")
    assert first | {"seconds": 0} == again | {"seconds": 0}
    assert (other["eer"], other["data_digest"]) != (first["eer"], first["data_digest"])
    assert other["data_digest"] == first["data_digest"]
    run("evaluate", *options, "--seed", 4, "--scores", "scores.csv")
    with Path("scores.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    truth, scores = [int(row["genuine"]) for row in rows], [-float(row["distance"]) for row in rows]
    assert reference.roc_auc_score(truth, scores) == pytest.approx(first["auc"], abs=1e-4)


def test_the_default_compares_four_methods_and_names_the_copy():
    table = run("evaluate", "orl", "--repeats", 2).stdout
    assert all(word in table for word in ("nimfa", "eigen ", "fisher", "robust", "pretrained", "±"))


def test_a_method_that_a_protocol_cannot_train_is_left_out_unless_asked_for(orl_folder):
    done = run("evaluate", orl_folder, "--protocol", "first:1")
    assert "fisher is left out" in done.stderr
    assert "robust" in done.stdout
    run("evaluate", orl_folder, "--protocol", "first:1", "--method", "fisher", status=1)


def test_own_probes_with_a_twin_a_blank_a_bad_file_and_things(orl_folder, orl):
    shutil.copytree(orl_folder / "s2", "probes/s2", ignore=shutil.ignore_patterns("[2-9]*"))
    save(np.zeros((112, 92), np.uint8), "probes/s2/blank.png")
    save(orl[30, 0], "probes/stranger/1.png")
    Path("probes/s2/bad.png").touch()
    save(sample.coffee(), "things/cup.png")
    options = "--probes", "probes", "--non-faces", "things", "--report", "r.html"
    for found in records("evaluate", orl_folder, *options, status=1):
        assert (found["rank1"], found["probes"]) == (2 / 3, 4)
        assert (found["strangers_named"], found["non_faces_accepted"]) == (0, 0)
        assert "identical to an enrolled image: 2 probes" in found["warnings"][0]


def test_the_shipped_models_own_people_are_called_out(orl_set):
    names = ["Colin Powell" if name == "s1" else name for name in orl_set.names]
    for dataset, warnings in ((orl_set, 0), (replace(orl_set, names=names), 1)):
        (result,) = ef.evaluate(dataset, methods=["pretrained"], repeats=1).results
        assert sum("trained on 1 of these people" in each for each in result.warnings) == warnings


def test_its_photos_are_called_out_under_other_names(data):
    shutil.copytree(data / "lfw" / "Meryl_Streep", "set/a")
    assert "was trained on" in run("evaluate", "set", "--method", "pretrained").stderr


def test_pairs_with_shuffled_labels_score_at_chance(orl_set):
    lines = ["2 80"]
    for first in (1, 21):
        photos = [(person, n) for person in range(20) for n in (1, 3, 5, 7)]
        lines += [f"s{first + person} {n} {n + 1}" for person, n in photos]
        lines += [f"s{first + person} {n} s{first + (person + n) % 20} 9" for person, n in photos]
    Path("pairs.txt").write_text("\n".join(lines))
    options = {"protocol": "pairs:pairs.txt", "methods": "eigen"}
    assert ef.evaluate(orl_set, **options).results[0].accuracy > 0.8
    control = ef.evaluate(orl_set, shuffle_labels=True, **options).results[0]
    assert control.accuracy == pytest.approx(0.5, abs=0.08)


def test_pairs_from_any_editor(orl_folder):
    dataset = Dataset.from_folder(orl_folder)
    Path("clean.txt").write_text(PAIRS)
    folds = read_pairs("clean.txt", dataset)
    assert [Path(dataset.files[n]).name for n in folds[0][1]] == ["3.png", "10.png"]
    assert not {"s2", "s3"} & {dataset.names[n] for n in training_images(dataset.labels, folds[0])}
    for text in (
        "\ufeff" + PAIRS.replace("\n", "\r\n"),
        PAIRS.replace("\t", " "),
        PAIRS.replace("\t", ",").replace("s2", '"s2"'),
        PAIRS.replace("\n", "\t\n\n"),
    ):
        Path("other.txt").write_bytes(text.encode())
        np.testing.assert_array_equal(read_pairs("other.txt", dataset), folds)
    for text, reason in (
        (PAIRS.replace("s7", "s77"), "line 7.*s77"),
        (PAIRS + "s1 1\n", "line 10"),
        (PAIRS + "s1 1 2\n", "promises 8"),
        ("", "must start with"),
    ):
        Path("other.txt").write_text(text)
        with pytest.raises(ef.DatasetError, match=reason):
            read_pairs("other.txt", dataset)
    found = records("evaluate", orl_folder, "--protocol", "pairs:clean.txt", "--report", "r.html")
    assert (found[-1]["auc"], found[-1]["false_accept_rate"], found[-1]["rank1"]) == (1, 0, None)
