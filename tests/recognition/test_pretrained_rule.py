"""The threshold of `pretrained`, its suggestions, and photos that are spoiled alike."""

import math

import numpy as np
import pytest
from conftest import need, records, run, save

import eigenfaces as ef
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.model import pretrained_model
from eigenfaces.recognition.trainer import train_faces
from pretraining.degradations import DEGRADATIONS, degrade

GLASSES_DIFFER = {
    4: (4, 5, 6, 7, 10),
    7: (4, 5, 10),
    13: (3, 4),
    17: (3, 4),
    19: (4, 5, 7, 8, 9),
    20: (4, 6),
}
"""ORL's people, and their photos whose glasses differ from those of photos 1 and 2."""


@pytest.fixture(scope="module")
def faces(orl):
    return [[Face(image).aligned() for image in photos] for photos in orl]


def recognizer_of(people):
    """A recognizer of people s0, s1 and so on, from a list of faces for each."""
    labels = np.repeat(np.arange(len(people)), list(map(len, people)))
    model, index = train_faces([f for each in people for f in each], labels, ef.TrainingSettings())
    return ef.Recognizer(model, [f"s{n}" for n in range(len(people))], index)


def test_the_threshold_is_the_documented_formula(faces):
    model, members = pretrained_model(), [faces[0][:3], faces[1][:2], faces[2][:1]]
    (match,) = recognizer_of(members).identify_faces([faces[1][5]])
    probe, *people = (model.project_faces(each) for each in ([faces[1][5]], *members))
    means = [each.weights.mean(axis=0) for each in people]
    others = sum(probe.weights[0] @ mean / np.linalg.norm(mean) for mean in means[::2])
    distance = min(probe.face_distances[0], people[1].face_distances.mean())
    rate = math.sqrt(-math.log(1 - 0.99 ** (1 / 3)))
    terms = [1, rate, distance**2, others / 4, 1 / 4, np.vecdot(*people[1].weights), 2**-0.5]
    cosine = math.tanh(model.rule.coefficients @ terms)
    assert match.name == "s1"
    assert match.threshold == pytest.approx(math.sqrt(2 - 2 * cosine), abs=1e-5)


@pytest.mark.filterwarnings("ignore::eigenfaces.CalibrationWarning")
def test_any_rate_gives_a_threshold_that_grows_with_it(orl):
    rates = (5e-324, 1e-9, 0.001, 0.01, 0.3, 1 - 1e-16)
    verdicts = [ef.verify(orl[0, 0], orl[0, 0], false_accept_rate=rate) for rate in rates]
    assert all(verdicts)
    assert np.all(np.diff([verdict.threshold for verdict in verdicts]) > 0)


@pytest.mark.parametrize("people", [1, 5])
def test_the_rate_errs_low_on_posed_photos(faces, people):
    rng, rates, named = np.random.default_rng(0), (0.001, 0.01, 0.1, 0.3), []
    probes = pretrained_model().project_faces(face for photos in faces for face in photos)
    for _ in range(150):
        members = rng.choice(40, people, replace=False)
        recognizer = recognizer_of([faces[n][rng.integers(8) :][:3] for n in members])
        at_rates = (recognizer.with_options(false_accept_rate=rate) for rate in rates)
        reasons = [each.decide(probes, np.ones(400, bool)).reasons for each in at_rates]
        strangers = np.delete(np.reshape(reasons, (4, 40, 10)), members, axis=1)
        named.append(np.equal(strangers, None).mean(axis=(1, 2)))
    assert np.all(np.mean(named, axis=0) <= rates)


@pytest.mark.parametrize("rate", [0.01, 0.3])
def test_the_rate_is_nearly_met_on_unposed_photos(data, rate):
    options = {"protocol": "open-set:3", "enrolled": 5, "repeats": 300, "false_accept_rate": rate}
    (result,) = ef.evaluate(data / "cfp/tune", methods=["pretrained"], **options).results
    assert 0.3 * rate <= result.strangers_named <= rate
    assert result.members_named >= 0.72
    assert result.members_named + result.members_suggested >= 0.9
    assert result.strangers_named + result.strangers_suggested <= max(rate, 0.15)


def test_a_rate_beyond_the_calibration_gets_one_warning(gallery, orl):
    with pytest.warns(ef.CalibrationWarning, match="0.001 to 0.3"):
        gallery.identify(orl[0, 5], false_accept_rate=0.5)
    photo = save(orl[0, 5], "probe.png")
    (line,) = run("identify", photo, "--false-accept-rate", 1e-5).stderr.splitlines()
    assert line.startswith("Warning: a false-accept rate of 1e-05 is beyond the calibration")
    assert run("identify", photo, "--false-accept-rate", 0.001).stderr == ""


def test_a_suggestion_is_shown_with_a_question_mark_and_is_never_a_name(gallery, orl):
    strangers = orl[5:].reshape(-1, 112, 92)
    matches = [each[0] for each in gallery.recognizer(cropped=True).identify_many(strangers)]
    suggested = [place for place, match in enumerate(matches) if match.suggestion]
    assert 0 < len(suggested) <= 0.3 * len(matches)
    assert {(matches[n].status, matches[n].name) for n in suggested} == {("unknown", None)}
    image, match = strangers[suggested[0]], matches[suggested[0]]
    assert match.suggestion == match.candidates[0].name
    arguments = "identify", save(image, "probe.png"), "--cropped"
    (record,) = records(*arguments)
    assert (record["name"], record["suggestion"]) == (None, match.suggestion)
    assert f" {match.suggestion}? " in run(*arguments).stdout
    assert records(*arguments, "--threshold", 0.5)[0]["suggestion"] is None
    plain = ef.Match("unknown", box=match.box)
    assert not np.array_equal(ef.annotate(image, [match]), ef.annotate(image, [plain]))


@pytest.mark.parametrize("degradation", DEGRADATIONS, ids=lambda each: each.__name__)
def test_a_member_spoiled_like_the_strangers_seldom_names_them(faces, degradation):
    matches, own = [], []
    for seed in range(8):
        order = np.roll(np.arange(40), -5 * seed)
        spoiled = [degrade(face, degradation, seed) for face in faces[order[0]][:3]]
        recognizer = recognizer_of([spoiled, *(faces[n][:3] for n in order[1:5])])
        own += recognizer.identify_faces([face for face in spoiled if face.is_face])
        matches += recognizer.identify_faces(
            [degrade(faces[n][0], degradation, seed) for n in order[5:]]
        )
    assert np.mean([match.name is not None for match in matches]) <= 1 / 40
    assert np.mean([match.name == "s0" for match in own]) >= 0.9


@pytest.mark.parametrize("case", ["blurred", "sunglasses"])
def test_nobody_is_known_by_their_blur_or_sunglasses(data, case):
    folder = data.parent / "cases" / case
    need(folder.is_dir(), folder)
    with ef.Gallery("gallery.db") as gallery:
        gallery.enroll_people(folder / "people", skip_bad=True)
        answers = list(gallery.recognizer().identify_many(folder / "strangers"))
    assert sum(matches[0].status == "unknown" for matches in answers) >= 36
    assert sum(matches[0].status == "known" for matches in answers) <= 1


def test_people_are_named_when_their_glasses_come_or_go(faces):
    recognizer = recognizer_of([faces[person - 1][:2] for person in GLASSES_DIFFER])
    right = [
        match.name == f"s{place}"
        for place, (person, photos) in enumerate(GLASSES_DIFFER.items())
        for match in recognizer.identify_faces([faces[person - 1][n - 1] for n in photos])
    ]
    assert sum(right) >= 16


def test_every_enrolled_photo_gets_its_own_name(faces):
    recognizer = recognizer_of(faces)
    for person, photos in enumerate(faces):
        assert {match.name for match in recognizer.identify_faces(photos)} == {f"s{person}"}
