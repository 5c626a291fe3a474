import io
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import ROOT, save, scene
from PIL import Image

import eigenfaces as ef

FORMAT_1 = ROOT / "tests" / "data" / "format-1"
RELEASED = json.loads((FORMAT_1 / "distances.json").read_bytes())


def train(orl, **options):
    return ef.train(orl[:6, :4].reshape(-1, 112, 92), np.repeat(list("abcdef"), 4), **options)


def test_each_step_can_be_taken_by_hand(orl):
    model = train(orl, method="eigen", cropped=True, size="23x28").model
    faces = model.normalize(orl[:6, :4].reshape(-1, 112, 92))
    np.testing.assert_allclose(model.mean_face, faces.mean(axis=0), atol=1e-6)
    A, U = (faces - model.mean_face).reshape(24, -1).T, model.eigenfaces.reshape(23, -1).T
    np.testing.assert_allclose(A @ A.T @ U, U * model.eigenvalues * 23, atol=1e-3)
    probe, file = orl[9, 0], save(orl[9, 0], "probe.png")
    weights = U.T @ (model.normalize(probe) - model.mean_face).ravel()
    np.testing.assert_allclose(model.project([probe, file, Path(file)]), [weights] * 3, atol=1e-4)
    for count in (0, 5, None):
        expected = model.mean_face + (U[:, :count] @ weights[:count]).reshape(28, 23)
        for given in (file, probe, weights):
            np.testing.assert_allclose(model.reconstruct(given, count), expected, atol=1e-4)
    stacked = model.reconstruct(model.project(orl[0, :3]))
    np.testing.assert_allclose(stacked, model.reconstruct(orl[0, :3]), atol=1e-4, strict=True)


@pytest.mark.parametrize("method", ["eigen", "fisher", "robust", "pretrained"])
def test_projected_photos_are_as_far_apart_as_the_recognizer_says(orl, method):
    recognizer = ef.train([*orl[:5, 0], orl[4, 1]], "abcdee", method=method)
    model, photo = recognizer.model, scene(orl[0, 5])
    distance = np.linalg.norm(model.project(photo) - model.project(orl[0, 0]))
    assert dict(recognizer.identify(photo, top=5)[0].candidates)["a"] == pytest.approx(
        distance, 1e-3
    )
    assert model.normalize(photo).shape == model.reconstruct(photo).shape == model.mean_face.shape
    assert model.eigenfaces.shape == (len(model.eigenvalues), 56, 46)
    with Image.open(io.BytesIO(model._repr_png_())) as picture:
        assert picture.width > 4 * 92


@pytest.mark.parametrize("method", ["eigen", "fisher", "robust", "pretrained"])
def test_a_saved_model_is_the_same_model(orl, method):
    model = train(orl, method=method, false_accept_rate=0.05).model
    model.save("model.npz")
    loaded = ef.Model.load("model.npz")
    for name in ("digest", "threshold", "face_threshold", "false_accept_rate"):
        assert getattr(loaded, name) == getattr(model, name)
    np.testing.assert_array_equal(loaded.eigenfaces, model.eigenfaces)


@pytest.mark.parametrize("name", RELEASED)
def test_a_model_of_format_1_gives_the_same_distances(name):
    export = FORMAT_1 / RELEASED[name]["export"]
    first, *others = sorted(export.glob("*/*.png"))
    options = {"model": FORMAT_1 / f"{name}.npz", "cropped": export.name == "export-crops"}
    verdicts = [ef.verify(first, other, **options) for other in others]
    distances = [verdict.distance for verdict in verdicts]
    # They were made with OpenCV 5. OpenCV 4 rounds its warps to a 32nd of a pixel.
    tolerance = 2e-3 if cv2.__version__ >= "5" or options["cropped"] else 0.03
    assert distances == pytest.approx(RELEASED[name]["distances"], abs=tolerance)
    assert not any(verdicts[1:]), "these are other people"
    assert ef.verify(first, first, **options)
