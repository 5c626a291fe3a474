from functools import cache

import cv2
import numpy as np
import pytest
from conftest import scene
from skimage.data import coffee

import eigenfaces as ef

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


@pytest.mark.parametrize(
    ("method", "cropped", "floor"),
    [
        *[
            ("eigen", True, 55),
            ("fisher", True, 66),
            ("robust", True, 84),
            ("pretrained", True, 94),
        ],
        *[
            ("eigen", False, 50),
            ("fisher", False, 66),
            ("robust", False, 73),
            ("pretrained", False, 94),
        ],
    ],
)
def test_members_are_named_and_strangers_are_not(orl, trained, method, floor, cropped):
    recognizer = trained(method, cropped)
    members = [each[0] for each in recognizer.identify_many(orl[:20, 5:].reshape(-1, 112, 92))]
    strangers = [each[0] for each in recognizer.identify_many(orl[20:].reshape(-1, 112, 92))]
    assert all(match.name in (None, f"s{n // 5 + 1}") for n, match in enumerate(members))
    assert sum(match.status == "known" for match in members) >= floor
    assert sum(match.status == "unknown" for match in strangers) >= 196


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("cropped", [True, False])
@pytest.mark.parametrize(("people", "photos"), [(2, 2), (3, 2), (5, 5), (20, 5)])
def test_every_method_names_its_own_photos(orl, method, cropped, people, photos):
    recognizer = fit(orl[:people, :photos], method=method, cropped=cropped)
    answers = recognizer.identify_many(orl[:people, :photos].reshape(-1, 112, 92))
    assert [each[0].name for each in answers] == [
        f"s{n // photos + 1}" for n in range(people * photos)
    ]


@pytest.mark.parametrize("method", METHODS)
def test_each_record_explains_its_status(orl, trained, method):
    images = [*orl[:, 9], *patterns(), coffee()]
    matches = [each[0] for each in trained(method, True).identify_many(images)]
    for match in matches:
        if match.face_distance > match.face_threshold:
            assert (match.status, match.reason) == ("not_a_face", "far_from_face_space")
        elif match.status == "not_a_face":
            assert match.reason == "not_face_like"
        elif match.distance > match.threshold:
            assert (match.status, match.reason) == ("unknown", "far_from_everyone")
        else:
            assert (match.status, match.reason) == ("known", None)
    assert {match.status for match in matches} == {"known", "unknown", "not_a_face"}
    if method != "pretrained":
        model = trained(method, True).model
        pairs = {(match.threshold, match.face_threshold) for match in matches}
        assert pairs == {(model.threshold, model.face_threshold)}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("cropped", [True, False])
def test_a_given_threshold_is_applied_exactly(orl, trained, method, cropped):
    recognizer, image = trained(method, cropped), orl[30, 0]
    (plain,) = recognizer.identify(image)
    for keyword, distance, refused in (
        ("threshold", plain.distance, "unknown"),
        ("face_threshold", plain.face_distance, "not_a_face"),
    ):
        limits = (distance, np.nextafter(distance, 0), np.inf, 0)
        options = [{"threshold": np.inf, keyword: limit} for limit in limits]
        matches = [recognizer.identify(image, **each)[0] for each in options]
        assert [match.status for match in matches] == ["known", refused] * 2
        assert tuple(getattr(match, keyword) for match in matches) == limits
    for bad in (-1, np.nan):
        with pytest.raises(ef.InvalidValueError, match="0 or more"):
            recognizer.identify(image, threshold=bad)


@pytest.mark.parametrize("method", METHODS)
def test_given_thresholds_leave_no_second_test(orl, method):
    both = {"threshold": np.inf, "face_threshold": np.inf}
    recognizer = fit([*orl[:3, :3], orl[1, :3]], method=method, cropped=True, **both)
    assert {each[0].status for each in recognizer.identify_many([orl[1, 5], *patterns()])} == {
        "known"
    }


@pytest.mark.parametrize("method", METHODS)
def test_noise_is_not_trained_on(orl, method):
    images, names = [*orl[:3, 0], orl[0, 1], patterns()[11]], "abcad"
    with pytest.raises(ef.FaceError, match="not a face"):
        ef.train(images, names, method=method, cropped=True)
    errors = []
    recognizer = ef.train(images, names, method=method, cropped=True, on_error=errors.append)
    assert (recognizer.names, len(errors)) == (["a", "b", "c"], 1)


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
        assert method == "pretrained" or match.reason == "ambiguous"
        assert {candidate.name for candidate in match.candidates[:2]} == {"s2", "s13"}


@pytest.mark.parametrize("method", METHODS[:3])
def test_too_small_a_gallery_says_what_to_add(orl, method):
    with pytest.raises(ef.TooFewFacesError, match="add 1 more"):
        fit(orl[:1], method=method, cropped=True)
    for images in ([orl[0, 0]] * 3 + [orl[1, 0]], [orl[0, 0]] * 4):
        with pytest.raises(ef.TooFewFacesError, match=r"add (different|a second) photo"):
            ef.train(images, "abca", method=method, cropped=True)
    with pytest.raises(ef.InvalidValueError, match="from 1 to 5"):
        fit(orl[:3, :2], method=method, cropped=True, n_components=6)


@pytest.mark.parametrize("method", ["eigen", "robust"])
def test_two_people_with_one_photo_each_are_enough(orl, method):
    recognizer = fit(orl[:2, :1], method=method, cropped=True)
    assert [each[0].name for each in recognizer.identify_many(orl[:2, 0])] == ["s1", "s2"]


@pytest.mark.parametrize("method", METHODS[:3])
def test_a_small_gallery_names_hardly_a_stranger(orl, method):
    recognizer = fit(orl[:3, :2], method=method, cropped=True)
    named = [each[0].name for each in recognizer.identify_many(orl[3:].reshape(-1, 112, 92))]
    assert sum(name is not None for name in named) <= 7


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
    assert after >= 0.95 * before


@pytest.mark.parametrize(("method", "components"), [("eigen", 8), ("fisher", 8), ("robust", 40)])
def test_few_components_still_name_the_enrolled_photos(orl, method, components):
    recognizer = fit(orl[:20, :5], method=method, cropped=True, n_components=components)
    known = [each[0].status == "known" for each in recognizer.identify_many(orl[:20, 0])]
    assert all(known)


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


@pytest.mark.filterwarnings("ignore::eigenfaces.CalibrationWarning")
@pytest.mark.parametrize("method", METHODS)
def test_a_stricter_rate_gives_a_lower_threshold(orl, method):
    limits = [
        fit(orl[:5, :3], method=method, false_accept_rate=rate).identify(orl[9, 0])[0].threshold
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


@pytest.mark.parametrize("method", METHODS[:3])
def test_a_model_reused_on_its_own_people_keeps_the_promise(orl, method):
    named = []
    for first in range(0, 40, 5):
        people = orl[first : first + 5, :5]
        gallery = ef.Gallery(f"{first}.db", model=fit(people, method=method, cropped=True).model)
        gallery.enroll_people(dict(zip("abcde", people, strict=True)), cropped=True)
        strangers = np.delete(orl, np.s_[first : first + 5], axis=0).reshape(-1, 112, 92)
        named += [
            each[0].status == "known"
            for each in gallery.recognizer(cropped=True).identify_many(strangers)
        ]
    assert np.mean(named) <= 0.01


def test_verify_takes_both_thresholds(orl):
    pair = orl[1, 0], orl[9, 0]
    plain = ef.verify(*pair)
    assert (plain.status, plain.reason) == ("different", "far_from_everyone")
    assert ef.verify(*pair, threshold=plain.distance)
    assert ef.verify(*pair, face_threshold=plain.face_distance).status == "different"
    for images in (pair, pair[::-1]):
        refused = ef.verify(*images, face_threshold=0.999 * plain.face_distance)
        assert (refused.status, refused.reason) == ("not_a_face", "far_from_face_space")


def test_one_direction_for_many_people_is_refused_as_that(orl):
    with pytest.raises(ef.InvalidValueError, match="keep more components"):
        fit(orl[:6, :3], method="robust", cropped=True, n_components=1)
