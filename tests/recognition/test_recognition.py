from functools import cache

import cv2
import numpy as np
import pytest
from conftest import scene

import eigenfaces as ef
from eigenfaces.normalization.features import describe

METHODS = ["eigen", "fisher", "robust", "pretrained"]


def fit(photos, **options):
    names = [f"s{n + 1}" for n, person in enumerate(photos) for _ in person]
    return ef.train([image for person in photos for image in person], names, **options)


@pytest.fixture(scope="module")
def trained(orl):
    return cache(lambda method, cropped: fit(orl[:20, :5], method=method, cropped=cropped))


def patterns():
    y, x = np.mgrid[-1:1:112j, -1:1:92j]
    rng = np.random.default_rng(0)
    levels = [0 * x + level for level in (0, 0.5, 1)]
    levels += [(1 + x) / 2, (1 - y) / 2, (2 + x + y) / 4]
    levels += [np.exp(-(x**2 + y**2) / size) for size in (0.1, 0.4, 1)]
    levels += [1 - levels[-2], 1.0 * (x**2 / 0.6 + y**2 / 0.9 < 1)]
    levels += [rng.random(x.shape), rng.normal(0.5, 0.1, x.shape).clip(0, 1)]
    for blur in (1, 2, 4, 8) * 5:
        smooth = cv2.GaussianBlur(rng.random(x.shape), (0, 0), blur)
        levels.append((smooth - smooth.min()) / np.ptp(smooth))
    return levels


def test_eigen_is_the_textbook_method(orl, trained):
    recognizer = trained("eigen", True)
    images = [*orl[:20, :5].reshape(-1, 112, 92), orl[3, 7]]
    rows = describe([recognizer.normalizer.faces(image)[0] for image in images], "pixels")
    mean = rows[:-1].mean(axis=0, dtype=float)
    differences = (rows[:-1] - mean).T
    vectors = np.linalg.eigh(differences.T @ differences)[1][:, ::-1][:, :80]
    eigenfaces = differences @ vectors / np.linalg.norm(differences @ vectors, axis=0)
    weights = (rows - mean) @ eigenfaces
    distances = np.linalg.norm(weights[:-1] - weights[-1], axis=1).reshape(20, 5).min(axis=1)
    (match,) = recognizer.identify(orl[3, 7], top=4)
    assert [c.name for c in match.candidates] == [f"s{n + 1}" for n in distances.argsort()[:4]]
    np.testing.assert_allclose([c.distance for c in match.candidates], np.sort(distances)[:4], 1e-3)
    residual = np.linalg.norm(rows[-1] - mean - eigenfaces @ weights[-1])
    assert match.face_distance == pytest.approx(residual, rel=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("cropped", [True, False])
def test_members_are_named_and_strangers_are_not(orl, trained, method, cropped):
    recognizer = trained(method, cropped)
    members = [each[0] for each in recognizer.identify_many(orl[:20, 5:].reshape(-1, 112, 92))]
    strangers = [each[0] for each in recognizer.identify_many(orl[20:].reshape(-1, 112, 92))]
    assert all(match.name in (None, f"s{n // 5 + 1}") for n, match in enumerate(members))
    assert sum(match.status == "known" for match in members) >= (
        20 if method in METHODS[:2] else 70
    )
    assert sum(match.status == "unknown" for match in strangers) >= 196
    assert all((m.status == "known") == (m.distance < m.threshold) for m in members + strangers)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("cropped", [True, False])
def test_flat_ramp_blob_and_noise_are_never_a_face(trained, method, cropped):
    matches = [each[0] for each in trained(method, cropped).identify_many(patterns())]
    assert {(match.status, match.name) for match in matches} == {("not_a_face", None)}
    assert all(bool(match.candidates) == cropped for match in matches)


@pytest.mark.parametrize("method", METHODS)
def test_brightness_and_contrast_do_not_change_the_name(orl, trained, method):
    dim = (orl[1, 2] * 0.5 + 20).astype(np.uint8)
    assert trained(method, True).identify(dim)[0].name == "s2"


@pytest.mark.parametrize("method", METHODS)
def test_a_batch_equals_one_at_a_time(orl, trained, method):
    recognizer = trained(method, True)
    for image, (match,) in zip(orl[:, 9], recognizer.identify_many(orl[:, 9]), strict=True):
        (alone,) = recognizer.identify(image)
        assert (alone.status, alone.name) == (match.status, match.name)
        assert alone.distance == pytest.approx(match.distance, abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_two_people_equally_near_give_no_name(orl, method):
    recognizer = fit([*orl[:12, :5], orl[1, :5]], method=method, cropped=True)
    for image in (orl[1, 0], orl[1, 6]):
        (match,) = recognizer.identify(image)
        assert match.status == "unknown"
        assert {candidate.name for candidate in match.candidates[:2]} == {"s2", "s13"}


@pytest.mark.parametrize("method", METHODS[:3])
def test_too_small_a_gallery_says_what_to_add(orl, method):
    with pytest.raises(ef.TooFewFacesError, match="add 1 more"):
        fit(orl[:2], method=method, cropped=True)
    with pytest.raises(ef.InvalidValueError, match=r"add (different|some that differ)"):
        ef.train([orl[0, 0]] * 3 + [orl[1, 0]], "abca", method=method, cropped=True)
    with pytest.raises(ef.InvalidValueError, match="from 1 to 5"):
        fit(orl[:3, :2], method=method, cropped=True, n_components=6)


@pytest.mark.parametrize("method", METHODS[:3])
def test_the_smallest_gallery_names_its_own_photos_and_hardly_a_stranger(orl, method):
    recognizer = fit(orl[:3, :2], method=method, cropped=True)
    named = [each[0].name for each in recognizer.identify_many(orl[3:].reshape(-1, 112, 92))]
    assert sum(name is not None for name in named) <= 7
    assert recognizer.identify(orl[2, 0])[0].candidates[0].name == "s3"


@pytest.mark.parametrize("method", METHODS[:3])
def test_one_misfiled_photo_does_not_silence_the_gallery(orl, trained, method):
    people = [list(photos) for photos in orl[:20, :5]]
    people[1].append(orl[0, 0])
    before, after = (
        sum(
            each[0].status == "known"
            for each in r.identify_many(orl[2:20, 5:].reshape(-1, 112, 92))
        )
        for r in (trained(method, True), fit(people, method=method, cropped=True))
    )
    assert after >= 0.75 * before


@pytest.mark.parametrize("method", METHODS[:3])
def test_few_components_still_name_the_enrolled_photos(orl, method):
    recognizer = fit(orl[:20, :5], method=method, cropped=True, n_components=8)
    known = [each[0].status == "known" for each in recognizer.identify_many(orl[:20, 0])]
    assert sum(known) >= (20 if method != "robust" else 5)


@pytest.mark.parametrize("method", METHODS[:3])
def test_a_model_serves_people_that_it_never_saw(orl, trained, method):
    trained(method, True).model.save("space.npz")
    assert all(ef.verify(image, image, model="space.npz", cropped=True) for image in orl[20:, 0])
    gallery = ef.Gallery(model="space.npz")
    gallery.enroll_people({f"s{n}": orl[n, :5] for n in range(20, 30)}, cropped=True)
    members, strangers = (
        [each[0].name for each in gallery.recognizer(cropped=True).identify_many(images)]
        for images in (orl[20:30, 5:].reshape(-1, 112, 92), orl[30:].reshape(-1, 112, 92))
    )
    assert sum(name == f"s{20 + n // 5}" for n, name in enumerate(members)) >= 15
    # A single gallery may hold a look-alike; test_accuracy holds the mean.
    assert strangers.count(None) >= 93
    with pytest.raises(ef.InvalidValueError, match="--cropped"):
        gallery.enroll("whole", orl[0, 0])


def test_a_stricter_rate_gives_a_lower_threshold(orl):
    limits = [
        fit(orl[:5, :3], false_accept_rate=rate).identify(orl[9, 0])[0].threshold
        for rate in (1e-6, 0.001, 0.01, 0.2)
    ]
    assert np.all(np.diff(limits) > 0)
    with pytest.raises(ef.InvalidValueError, match="between 0 and 1"):
        fit(orl[:5, :3], false_accept_rate=5)


def test_a_model_of_ready_crops_refuses_detected_faces(orl, trained):
    with pytest.raises(ef.ModelError, match="--cropped"):
        trained("eigen", True).identify(scene(orl[0, 0]), cropped=False)


def test_verify_on_whole_photos(astronaut, admiral, orl):
    assert ef.verify(astronaut, astronaut[20:, ::-1] // 2)
    assert ef.verify(astronaut, admiral).status == "different"
    assert ef.verify(astronaut, patterns()[4]).status == "not_a_face"
    with pytest.raises(ef.FaceError, match="same size"):
        ef.verify(astronaut, scene(orl[2, 0], orl[4, 0]))
