"""The product against the method written out in plain NumPy."""

import numpy as np
import pytest
from conftest import records, run, save
from skimage.data import coffee
from skimage.exposure import equalize_hist

import eigenfaces as ef

NAMES = np.repeat([f"s{n}" for n in range(8)], 5)


def textbook(training, probes, components, class_means=False):
    """Each probe's distance to each of the eight people, and its distance from face space."""
    faces, probes = (np.reshape(each, (len(each), -1)) for each in (training, probes))
    mean = faces.mean(axis=0)
    A = (faces - mean).T
    U = A @ np.linalg.eigh(A.T @ A)[1][:, ::-1][:, :components]
    U /= np.linalg.norm(U, axis=0)
    gallery, weights = (A.T @ U).reshape(8, 5, -1), (probes - mean) @ U
    if class_means:
        gallery = gallery.mean(axis=1, keepdims=True)
    distances = np.linalg.norm(weights[:, None, None] - gallery, axis=-1).min(axis=2)
    return distances, np.linalg.norm(probes - mean - weights @ U.T, axis=1)


@pytest.mark.parametrize("class_means", [False, True])
@pytest.mark.parametrize("components", [12, 39])
def test_distances_and_verdicts_equal_plain_numpy(orl, components, class_means):
    training = orl[:8, :5].reshape(-1, 112, 92)
    probes = np.array([*orl[:12, 7], orl[0, 0], coffee()[100:212, 200:292, 2]])
    distances, face_distances = textbook(training / 255, probes / 255, components, class_means)
    recognizer = ef.train(
        training,
        NAMES,
        method="eigen",
        n_components=components,
        size=(92, 112),
        normalize="none",
        class_means=class_means,
        cropped=True,
    )
    matches = [each[0] for each in recognizer.identify_many(probes, top=8)]
    found = [[dict(match.candidates)[name] for name in NAMES[::5]] for match in matches]
    np.testing.assert_allclose(found, distances, atol=1e-3)
    np.testing.assert_allclose([m.face_distance for m in matches], face_distances, atol=1e-3)
    model = recognizer.model
    verdicts = np.where(distances.min(axis=1) > model.threshold, "unknown", "known")
    verdicts = np.where(face_distances > model.face_threshold, "not_a_face", verdicts)
    assert [match.status for match in matches] == verdicts.tolist()
    assert set(verdicts) == {"known", "unknown", "not_a_face"}


@pytest.mark.parametrize(
    ("normalize", "levels"),
    [
        ("none", lambda face: face / 255),
        ("stretch", lambda face: (face - face.min()) / np.ptp(face)),
        ("equalize", equalize_hist),
    ],
)
def test_the_gallery_keeps_its_settings_and_prints_its_thresholds(orl, normalize, levels):
    gallery = ef.Gallery()
    gallery.enroll_people({f"s{n}": orl[n, :5] for n in range(7)}, cropped=True)
    options = "--size", "92x112", "--normalize", normalize, "--class-means", "--components", 20
    run("train", "--method", "eigen", *options, "--false-accept-rate", 0.1)
    gallery.enroll("s7", orl[7, :5], cropped=True)
    (record,) = records("identify", save(orl[3, 7], "probe.png"), "--cropped")
    training = [levels(face) for face in orl[:8, :5].reshape(-1, 112, 92)]
    distances, face_distances = textbook(training, [levels(orl[3, 7])], 20, class_means=True)
    assert record["distance"] == pytest.approx(distances.min(), rel=1e-4)
    assert record["face_distance"] == pytest.approx(face_distances[0], rel=1e-4)
    (printed,) = records("train", "--method", "eigen", *options, "--false-accept-rate", 0.1)
    assert printed == {
        "threshold": record["threshold"],
        "face_threshold": record["face_threshold"],
        "false_accept_rate": 0.1,
    }
    assert (
        gallery.identify("probe.png", cropped=True, false_accept_rate=0.01)[0].threshold
        < record["threshold"]
    )


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"size": "92"}, "WxH"),
        ({"size": (3, 40)}, "from 4 to 512"),
        ({"size": "9999x9999"}, "from 4 to 512"),
        ({"normalize": "gamma"}, "none, stretch, equalize"),
        ({"method": "robust", "size": "46x56"}, "choose eigen or fisher"),
        ({"method": "pretrained", "normalize": "none"}, "choose eigen or fisher"),
    ],
)
def test_settings_that_cannot_apply_are_refused(orl, settings, advice):
    with pytest.raises(ef.InvalidValueError, match=advice):
        ef.train(orl[:3, 0], "abc", **{"method": "eigen"} | settings)
