"""From photos that nobody has labeled to names."""

import io
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import PROGRAM, ROOT, records, run, save, scene
from skimage.data import coffee

import eigenfaces as ef


@pytest.fixture
def holiday(orl):
    """Each photo's people, left to right. Person 9 is in only one."""
    photos = {
        "party.jpg": (1, 9, 4),
        "2020/a.jpg": (4, 1),
        "2021/a.jpg": (22, 1, 4),
        "b.jpg": (1, 22),
    }
    for shot, (file, people) in enumerate(photos.items()):
        save(scene(*(orl[person, shot] for person in people)), f"holiday/{file}", quality=95)
    save(coffee(), "holiday/cup.jpg")
    return {str(Path("holiday", file)): people for file, people in photos.items()}


def test_the_guides_path_from_a_folder_to_names(holiday):
    guide = (ROOT / "docs" / "guide.md").read_text("utf-8").split("\n### ")[1]
    for line in "".join(re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)).splitlines():
        program, *words = shlex.split(line)
        if program == "mv":
            shutil.move(*words)
        else:
            assert "Warning" not in run(*words).stderr or "--people" not in words
    assert records("list") == [
        {"name": n, "faces": k} for n, k in {"Ada": 6, "Bob": 3, "Cy": 1}.items()
    ]
    assert [
        r["name"]
        for r in sorted(records("identify", "holiday/party.jpg"), key=lambda r: r["number"])
    ] == ["Ada", "Cy", "Bob"]
    copies = {path.relative_to("labeled").as_posix() for path in Path("labeled").rglob("*.jpg")}
    assert copies == {"party.jpg", "b.jpg", "cup.jpg", "2020/a.jpg", "2021/a.jpg"}


def test_groups_follow_people_and_bear_the_gallerys_names(holiday, orl):
    def groups():
        found = records("group", "holiday")
        assert list(found[0]) == ["file", "number", "box", "group"]
        return {(holiday[each["file"]][each["number"] - 1], each["group"]) for each in found}

    assert groups() == {(1, "group-1"), (4, "group-2"), (22, "group-3"), (9, None)}
    assert not Path("gallery.db").exists()
    ef.Gallery().enroll_people({"Ada": orl[4, 7:], "group-1": orl[30, :2], "Cy": orl[9, :3]})
    assert groups() == {(1, "group-2"), (4, "Ada"), (22, "group-3"), (9, "Cy")}


def test_two_faces_of_one_photo_are_never_joined(orl):
    photos = [scene(orl[1, 0], orl[1, 0]), orl[1, 1], orl[1, 2], scene(orl[1, 3], orl[1, 4])]
    ef.Gallery().enroll("Ada", orl[1, :5])
    for faces in (ef.group(photos), ef.Gallery().group(photos)):
        titles = [face.group for face in faces]
        assert titles[2] == titles[3] is not None
        for pair in (titles[:2], titles[4:]):
            assert pair[0] != pair[1]


def test_the_output_replaces_nothing_and_a_bad_file_stops_nothing(holiday):
    assert "not empty" in run("group", "holiday", "--output", "holiday", status=1).stderr
    Path("holiday/bad.jpg").write_text("hello")
    assert "bad.jpg" in run("group", "holiday", "--output", "out", status=1).stderr
    assert {path.name for path in Path("out").iterdir()} == {
        "contact-sheet.html",
        "group-1",
        "group-2",
        "group-3",
    }
    assert len(records("detect", "holiday", status=1)) == 10


def test_groups_with_no_pictures_cannot_be_written(orl):
    with pytest.raises(ef.InvalidValueError, match="crops=True"):
        ef.write_groups(ef.group(list(orl[1, :3])), "out")
    assert not any(Path().iterdir())


def test_every_command_numbers_faces_alike(orl):
    large = cv2.resize(orl[2, 0], None, None, 1.1, 1.1)
    photo = save(scene(orl[1, 0], large, orl[4, 0]), "party.png")
    found = records("detect", photo)
    assert [(each["number"], each["box"][0] // 150) for each in found] == [(1, 0), (2, 1), (3, 2)]
    for each in found:
        x, y, width, height = each["box"]
        points = np.array(each["landmarks"])
        assert ((points > (x, y)) & (points < (x + width, y + height))).all()
        assert points[0, 0] < points[2, 0] < points[1, 0]
        assert points[0, 1] < points[2, 1] < points[3, 1]
    refusal = run("enroll", "Ada", photo, status=1).stderr
    assert "--pick" in refusal
    assert all("{}: {}×{} at".format(each["number"], *each["box"][2:]) in refusal for each in found)
    assert "has no face 4" in run("enroll", "Ada", photo, "--pick", 4, status=1).stderr
    run("enroll", "Ada", photo, photo, "--pick", 1, status=2)
    statuses = [records("enroll", "Ada", photo, "--pick", n)[0]["status"] for n in (3, 3, 1)]
    assert statuses == ["added", "duplicate", "added"]
    run("move", "Ada", "--face", records("list", "Ada")[1]["id"], "Bob")
    named = records("identify", photo)
    assert {each["number"]: each["box"] for each in named} == {e["number"]: e["box"] for e in found}
    assert {each["number"]: each["name"] for each in named} == {1: "Bob", 2: None, 3: "Ada"}


def test_only_lists_one_persons_photos(holiday, orl):
    ef.Gallery().enroll_people({"Ada": orl[22, :4], "Bob": orl[1, :4]})
    found = records("identify", "holiday", "--only", "Ada", "--annotate", "out")
    assert {each["file"] for each in found} == {f for f, people in holiday.items() if 22 in people}
    assert {each["name"] for each in found} == {"Ada"}
    assert len(list(Path("out").rglob("*.jpg"))) == 2
    assert "nobody named 'ada'" in run("identify", "holiday", "--only", "ada", status=1).stderr


def test_merge_and_move_are_what_a_warning_points_to(gallery, orl):
    hint = run("enroll", "twin", save(orl[1, 0], "a.png"), save(orl[1, 7], "b.png")).stderr
    assert all(words in hint for words in ("looks like s2", "eigenfaces merge", "eigenfaces move"))
    run("merge", "twin", "twin", status=2)
    assert "nobody named 's9'" in run("merge", "twin", "s9", status=1).stderr
    run("move", "twin", "--face", gallery.faces("s1")[0].id, "new", status=1)
    run("merge", "twin", "s2")
    assert {p.name: p.faces for p in gallery.people()} == {
        "s1": 5,
        "s2": 6,
        "s3": 5,
        "s4": 5,
        "s5": 5,
    }
    assert gallery.identify(orl[1, 8])[0].name == "s2"


def test_bytes_open_files_and_stdin_are_images(gallery, orl):
    path = Path(save(scene(orl[1, 5]), "a.jpg"))
    expected = ef.detect(path)
    with path.open("rb") as file:
        for image in (path.read_bytes(), io.BytesIO(path.read_bytes()), file, file):
            assert ef.detect(image) == expected
            assert gallery.identify(image)[0].name == "s2"
        assert gallery.enroll("s2", file)[0].file == "a.jpg"
    assert gallery.enroll("s2", path.read_bytes())[0].status == "duplicate"
    with path.open(encoding="latin-1") as text, pytest.raises(ef.ImageError, match="binary mode"):
        ef.detect(text)
    for command, field, value in (
        (("identify", "-", "--annotate", "out"), "name", "s2"),
        (("detect", "-"), "file", "-"),
        (("enroll", "s2", "-"), "status", "duplicate"),
        (("verify", "-", "a.jpg"), "same", True),
    ):
        output = subprocess.check_output(
            [*PROGRAM, *command, "--format", "jsonl"], input=path.read_bytes()
        )
        assert json.loads(output)[field] == value
    assert Path("out/stdin.jpg").exists()
    assert "is empty" in run("detect", "-", input="", status=1).stderr


def test_a_model_projects_what_detect_finds(orl):
    model, photo = ef.pretrained_model(), scene(orl[1, 0], orl[4, 0])
    faces = ef.detect(photo)
    weights = model.project(faces)
    np.testing.assert_allclose(model.project(faces[1]), weights[1], atol=1e-5)
    match = ef.train([orl[4, 3]], ["Ada"]).identify(photo)
    distances = np.linalg.norm(weights - model.project(orl[4, 3]), axis=1)
    assert [m.distance for m in sorted(match, key=lambda m: m.number)] == pytest.approx(
        distances, abs=1e-4
    )
    assert model.project(ef.detect(coffee())).shape == (0, weights.shape[1])
    assert (ef.annotate(photo, faces) != photo[..., None]).any()
