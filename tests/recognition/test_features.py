"""The trainer on other features: classical ones, a function, and a face network."""

import hashlib
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from conftest import records, run, save, scene
from onnx import TensorProto, helper, numpy_helper

import eigenfaces as ef
from eigenfaces import download
from eigenfaces.video.recorder import Recorder


@pytest.fixture
def network(data):
    return Path(shutil.copy(data / "networks" / "mobilefacenet.onnx", "net.onnx"))


def train(orl, **options):
    names = np.repeat([f"s{n}" for n in range(10)], 5)
    return ef.train(orl[:10, :5].reshape(-1, 112, 92), names, cropped=True, **options)


def names(recognizer, images):
    return [each[0].name for each in recognizer.identify_many(images.reshape(-1, 112, 92))]


@pytest.mark.parametrize("method", ["eigen", "fisher", "robust"])
@pytest.mark.parametrize("features", ["pixels", "hog", "lbp"])
def test_every_method_takes_every_classical_kind(orl, method, features):
    recognizer = train(orl, method=method, features=features)
    assert features in recognizer.model.space.features.kind
    assert names(recognizer, orl[:10, 0]) == [f"s{n}" for n in range(10)]
    nearest = [each[0].candidates[0].name for each in recognizer.identify_many(orl[:10, 7])]
    assert sum(name == f"s{n}" for n, name in enumerate(nearest)) >= 9
    assert (
        names(recognizer, orl[10:]).count(None) >= 0.975 * 300
    )  # the promise is for the mean gallery
    recognizer.model.save("model.npz")
    assert ef.Model.load("model.npz").digest == recognizer.model.digest


def test_a_function_is_given_the_normalized_face(orl):
    plain = train(orl, method="eigen", size="23x28")
    doubled = train(orl, features=lambda face: 2 * face[::-1], size="23x28")
    first, second = (each.identify(orl[3, 7])[0] for each in (plain, doubled))
    assert second.distance == pytest.approx(2 * first.distance, rel=1e-3)
    np.testing.assert_allclose(doubled.model.mean_face, plain.model.mean_face, atol=1e-5)
    with pytest.raises(ef.ModelError, match="cannot be saved"):
        doubled.model.save("model.npz")
    for function in (lambda face: face[face > 0.5], lambda face: face * np.nan):
        with pytest.raises(ef.InvalidValueError, match="finite vectors of one length"):
            train(orl, features=function)


def test_a_gallery_keeps_its_features(gallery, orl):
    assert "eigen on lbp" in run("train", "--features", "lbp").stderr
    gallery.enroll("new", orl[9, :3])
    assert ef.Gallery().recognizer().model.space.features.kind == "lbp"
    with pytest.raises(ef.InvalidValueError, match="cannot store a function"):
        gallery.train(features=np.ravel)
    assert "pixels, hog, lbp, sface" in run("train", "--features", "sift", status=2).stderr


def test_one_person_switches_to_a_network_that_is_then_deleted(orl, network):
    ef.Gallery().enroll("Ada", orl[1, :2])
    member, stranger = save(orl[1, 6], "member.png"), save(orl[9, 0], "stranger.png")
    before = records("verify", member, stranger)[0]["distance"]
    by_option = records("verify", member, stranger, "--features", network)[0]["distance"]
    run("train", "--features", network)
    network.unlink()
    assert [record["name"] for record in records("identify", member, stranger)] == ["Ada", None]
    assert records("verify", member, stranger)[0]["distance"] == by_option != before
    assert "pretrained on net.onnx" in run("list").stderr
    run("enroll", "Bob", stranger)
    with Recorder("clip.avi", 30) as recorder:
        for _ in range(4):
            recorder.write(np.dstack([scene(orl[9, 3])] * 3))
    assert records("webcam", "--source", "clip.avi", "--no-window")[-1]["name"] == "Bob"
    run("explain", member)
    ef.Gallery().train("pretrained")
    assert records("verify", member, stranger)[0]["distance"] == before


def test_a_damaged_network_is_reported(gallery, network, orl):
    gallery.train(features=network)
    with closing(sqlite3.connect("gallery.db")) as connection, connection:
        connection.execute("UPDATE network SET checksum = checksum + 1")
    with pytest.raises(ef.GalleryError, match="give it again"):
        ef.Gallery().identify(orl[0, 0])
    gallery.train(features=network)
    assert ef.Gallery().identify(orl[0, 7])[0].name == "s1"


def test_eigenfaces_on_a_network_follow_the_gallery(gallery, network, orl):
    gallery.train("eigen", features=network)
    network.unlink()
    gallery.enroll("new", orl[9, :3])
    assert ef.Gallery().identify(orl[9, 1], cropped=True)[0].name == "new"
    assert ef.Gallery().recognizer().model.space.size == 27


def test_a_network_that_takes_0_to_255_gives_the_same(network, orl):
    model = onnx.load(network)
    graph, constants = model.graph, {"offset": 127.5, "divisor": 128}
    inner, graph.input[0].name = graph.input[0].name, "levels"
    graph.initializer.extend(
        numpy_helper.from_array(np.float32([v]), k) for k, v in constants.items()
    )
    graph.node.insert(0, helper.make_node("Div", ["centered", "divisor"], [inner]))
    graph.node.insert(0, helper.make_node("Sub", ["levels", "offset"], ["centered"]))
    onnx.save(model, "levels.onnx")
    first, second = (ef.verify(*orl[1, :2], features=file) for file in (network, "levels.onnx"))
    assert second.same
    assert second.distance == pytest.approx(first.distance, abs=1e-3)


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("gone.onnx", "no network file"),
        ("empty.onnx", "not an ONNX network"),
        ("text.onnx", "not an ONNX network"),
        ("cut.onnx", "not an ONNX network"),
        ("yunet.onnx", "not a face-recognition network"),
        ("flatten.onnx", "not a face-recognition network"),
    ],
)
def test_a_file_that_is_no_face_network_changes_nothing(gallery, data, network, file, reason):
    Path("empty.onnx").touch()
    Path("text.onnx").write_text("hello")
    Path("cut.onnx").write_bytes(network.read_bytes()[:100_000])
    shutil.copy(data / "networks" / "yunet.onnx", ".")
    shapes = {"x": (1, 3, 112, 112), "y": (1, 3 * 112 * 112)}
    x, y = (helper.make_tensor_value_info(k, TensorProto.FLOAT, v) for k, v in shapes.items())
    graph = helper.make_graph([helper.make_node("Flatten", ["x"], ["y"])], "flatten", [x], [y])
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), "flatten.onnx")
    (line,) = run("train", "--features", file, status=1).stderr.splitlines()
    assert file in line
    assert reason in line
    assert gallery.settings.features is None


def test_threads_share_a_network(network, orl):
    recognizer = ef.train(orl[:8, 0], "abcdefgh", features=network)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(recognizer.identify, orl[:8, 0], timeout=60)
        assert [matches[0].name for matches in found] == list("abcdefgh")


def test_a_network_names_members_and_no_blurred_stranger(data, network):
    options = {"features": network, "protocol": "open-set:3", "enrolled": 5, "repeats": 200}
    (result,) = ef.evaluate(data / "caltech", **options).results
    assert result.members_named >= 0.99
    assert result.strangers_named <= 0.01
    case, gallery = data.parent / "cases" / "blurred", ef.Gallery()
    gallery.enroll_people(case / "people")
    gallery.train(features=network)
    answers = gallery.recognizer().identify_many(case / "strangers")
    assert sum(matches[0].status == "known" for matches in answers) <= 1


def test_sface_is_downloaded_once_and_checked(mirror, network, orl, monkeypatch):
    assert "cannot download" in run("fetch", "sface", status=1).stderr
    mirror.write_bytes(network.read_bytes())
    assert "wrong checksum" in run("fetch", "sface", status=1).stderr
    assert not download.SFACE.path.exists()
    digest = hashlib.sha256(mirror.read_bytes()).hexdigest()
    monkeypatch.setattr(download, "SFACE", replace(download.SFACE, sha256=digest))
    assert ef.verify(*orl[1, :2], features="sface")
    mirror.unlink()
    assert ef.train(orl[:2, 0], "ab", features="sface").identify(orl[1, 1])[0].name == "b"
