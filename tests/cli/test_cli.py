import csv
import io
import os
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from conftest import PROGRAM, records, run, save, scene
from PIL import Image
from skimage.data import coffee

import eigenfaces as ef
from eigenfaces.cli import commands
from eigenfaces.reports.drawing import KNOWN, UNKNOWN
from eigenfaces.video.recorder import Recorder

NAMES = ["007", "7", "unknown", "Ann Lee", "ann lee", "O'Brien", "../x", "=1+1", "[red]x", "<b>"]
NAMES += [
    "..",
    ".hidden",
    "CON",
    "a/b",
    "a_b",
    "Zoë",
    "-1",
    "1-2",
    "TRUE",
    "Jan 2",
    "$x$",
    "Дмитрий" * 20,
]


def test_the_main_job_across_processes_with_the_photos_gone(orl):
    for person, name in enumerate(["Ada", "Bob"], 1):
        for photo in range(3):
            done = run("enroll", name, save(orl[person, photo], "photos/new.png"))
            assert (done.stdout, done.stderr) == ("", f"Enrolled 1 face of {name} in gallery.db.\n")
    shutil.rmtree("photos")
    party = scene(orl[1, 5], np.asarray(Image.fromarray(orl[9, 0]).resize((138, 168))))
    stranger, member, nothing = records(
        "identify", f"./{save(party, 'p.png')}", save(coffee(), "c.jpg")
    )
    assert list(member) == [
        *("file", "status", "name", "distance", "threshold", "face_distance"),
        *("box", "candidates", "error", "face_threshold", "reason", "suggestion", "number"),
    ]
    assert (member["file"], member["status"], member["name"]) == ("./p.png", "known", "Ada")
    assert member["candidates"][0] == {"name": "Ada", "distance": member["distance"]}
    assert (stranger["status"], stranger["name"], len(stranger["candidates"])) == (
        "unknown",
        None,
        2,
    )
    assert stranger["box"][0] > 150 > member["box"][0]
    assert (nothing["status"], nothing["box"], nothing["candidates"]) == ("not_a_face", None, [])
    assert len(records("identify", "p.png", "--top", 1)[0]["candidates"]) == 1
    assert "known" in run("identify", "p.png").stdout


def test_list_rename_and_remove(gallery):
    run("rename", "s1", "Ada")
    assert "enrolled already" in run("rename", "s2", "Ada", status=1).stderr
    faces = records("list", "Ada")
    run("remove", "Ada", "--face", faces[0]["id"], "--yes")
    assert "no face" in run("remove", "s2", "--face", faces[1]["id"], "--yes", status=1).stderr
    run("remove", "s3", input="n\n", status=1)
    assert "--yes" in run("remove", "s3", input="", status=1).stderr
    run("remove", "s4", input="y\n")
    assert records("list") == [{"name": "Ada", "faces": 4}] + [
        {"name": name, "faces": 5} for name in ("s2", "s3", "s5")
    ]
    gallery.path.rename("moved.db")
    assert "Ada" in run("list", env=os.environ | {"EIGENFACES_GALLERY": "moved.db"}).stdout


def test_both_forms_of_train(orl_folder, orl):
    run("enroll", "--people", orl_folder, "--cropped")
    assert "eigen, with 30 weights" in run("train", "--method", "eigen", "--components", 30).stderr
    assert records("identify", orl_folder / "s2" / "1.png", "--cropped")[0]["distance"] < 0.01
    run("train", orl_folder, "--method", "robust", "--cropped", "--output", "space.npz")
    options = "--gallery", "new.db", "--model", "space.npz", "--cropped"
    run("enroll", "Ada", save(orl[20, 0], "ada.png"), *options)
    assert records("identify", "ada.png", *options)[0]["name"] == "Ada"


def test_a_bad_or_empty_folder_is_named_and_the_rest_is_enrolled(orl):
    for n, name in enumerate(["Ann", "x" * 201]):
        save(orl[n, 0], f"people/{name}/1.png")
    Path("people/Cy").mkdir()
    messages = run("enroll", "--people", "people", status=1).stderr
    assert all(words in messages for words in ("cannot name this person", "Cy", "1 face of Ann"))


def test_verify(orl):
    one, same, other = (save(orl[n, k], f"{n}-{k}.png") for n, k in ((1, 0), (1, 5), (9, 0)))
    assert records("verify", one, same)[0]["same"] is True
    assert "different" in run("verify", one, other).stdout
    assert records("verify", one, "gone.png", status=1)[0]["status"] == "error"


@pytest.mark.parametrize(
    "command",
    [
        *(
            "enroll",
            "enroll Ada",
            "enroll Ada a.png --people d",
            "enroll \x1b[2J a.png",
            "identify",
        ),
        *("identify a.png --top 0", "identify a.png --false-accept-rate 2", "list --format xml"),
        *("train", "train d --method eigen", "train --method pretrained --components 3"),
        *(
            "evaluate orl --report a --scores ./a",
            "evaluate orl --protocol leave-one-out --enrolled 2",
        ),
        "evaluate orl --method pretrained --components 3",
        *("train --method eigen --components 3 --variance 0.5", "evaluate orl --protocol best"),
    ],
)
def test_wrong_usage_is_status_2(gallery, command):
    assert run(*command.split(), status=2).stdout == ""


def test_names_stay_text(orl):
    gallery = ef.Gallery()
    gallery.enroll_people({name: orl[n, :2] for n, name in enumerate(NAMES)})
    gallery.enroll(unicodedata.normalize("NFD", "Zoë"), orl[15, 2])
    assert {record["name"] for record in records("list")} == set(NAMES)
    assert all(name in run("list").stdout for name in ("[red]x", "<b>", "007", NAMES[-1]))
    cells = {
        row["name"] for row in csv.DictReader(io.StringIO(run("list", "--format", "csv").stdout))
    }
    assert cells - set(NAMES) == {"'007", "'=1+1", "'-1", "'1-2", "'TRUE", "'Jan 2"}
    found = records("identify", *(save(orl[n, 0], f"in/{n}.png") for n in range(len(NAMES))))
    assert [record["name"] for record in found] == NAMES

    run("export", "out/backup")
    assert [path.name for path in Path("out").iterdir()] == ["backup"]
    assert "not empty" in run("export", "out/backup", status=1).stderr
    run("enroll", "--people", "out/backup", "--gallery", "restored.db", "--min-face", 120)
    assert records("list", "--gallery", "restored.db") == records("list")
    again = ef.Gallery("restored.db").identify(orl[3, 7])
    assert again[0].distance == pytest.approx(gallery.identify(orl[3, 7])[0].distance, abs=1e-5)
    assert "there already" in run("enroll", "--people", "out/backup").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs any bytes in a file name")
def test_a_file_name_cannot_drive_the_terminal(gallery, orl):
    name = save(orl[0, 8], os.fsdecode(b"=\x1b[2J\xff\n.png"))
    outputs = [run("enroll", "s2", name), run("list", "s2"), run("identify", f"{name}x", status=1)]
    outputs += [run("identify", name, "--format", form) for form in ("table", "csv", "jsonl")]
    assert not any("\x1b" in done.stdout + done.stderr for done in outputs)
    assert records("identify", name)[0]["file"] == name


def test_annotated_copies_replace_no_input_and_not_each_other(gallery, orl):
    inputs = save(scene(orl[1, 5]), "a/x.jpg"), save(scene(orl[9, 0]), "b/x.jpg")
    before = Path(inputs[0]).read_bytes()
    for paths in (inputs, ("a", "b")):
        run("identify", *paths, "--annotate", "a")
    assert sorted(path.name for path in Path("a").iterdir()) == ["x-2.jpg", "x-3.jpg", "x.jpg"]
    assert Path(inputs[0]).read_bytes() == before
    for file, color in (("a/x-2.jpg", KNOWN), ("a/x-3.jpg", UNKNOWN)):
        pixels = np.asarray(Image.open(file).copy(), int)
        assert np.sum(np.abs(pixels - color).max(axis=2) < 25) > 200


def test_a_picture_too_long_to_annotate_ends_no_batch(gallery, orl):
    long, good = save(scene(size=(60, 70_000)), "long.png"), save(orl[1, 5], "good.png")
    first, second = records("identify", long, good, "--annotate", "out", status=1)
    assert (first["status"], second["name"]) == ("error", "s2")
    assert "too long to annotate" in first["error"]
    assert [path.name for path in Path("out").iterdir()] == ["good.jpg"]


def test_no_output_replaces_an_input_or_a_gallery(gallery, orl):
    photo = Path(save(orl[0, 0], "set/s1/a.png"))
    before = photo.read_bytes(), gallery.path.read_bytes()
    for output in (photo, "gallery.db"):
        run("explain", photo, "--output", output, status=1)
        run("train", "set", "--method", "eigen", "--output", output, status=1)
        run("webcam", "--source", photo, "--no-window", "--output", output, status=1)
        for option in ("--report", "--scores"):
            assert "another output" in run("evaluate", "set", option, output, status=1).stderr
    assert (photo.read_bytes(), gallery.path.read_bytes()) == before


@pytest.mark.parametrize("command", ["--help", "--version", "list", "identify --help"])
def test_light_commands_load_no_heavy_library(gallery, command):
    done = run(*command.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "cv2", "skimage", "PIL", "matplotlib"}


def test_every_command_has_an_example():
    assert all(f"eigenfaces {name}" in command.help for name, command in commands.commands.items())


def test_shell_completion():
    typed = {
        "_EIGENFACES_COMPLETE": "bash_complete",
        "COMP_WORDS": "eigenfaces ide",
        "COMP_CWORD": "1",
    }
    assert run(env=os.environ | typed).stdout == "plain,identify\n"


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_and_stays_out_of_the_results(gallery, orl_folder):
    ours, theirs = os.openpty()
    command = [*PROGRAM, "identify", orl_folder / "s1", "--format", "jsonl"]
    done = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    assert b"Identifying" in os.read(ours, 10**5)
    assert [line[:1] for line in done.stdout.splitlines()] == [b"{"] * 10
    os.close(ours)
    os.close(theirs)


def test_nothing_touches_the_network(orl_folder):
    script = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
from eigenfaces.cli import commands
for line in (["enroll", "--people", sys.argv[1]], ["identify", sys.argv[1]], ["explain"], ["demo"]):
    try:
        commands(line)
    except SystemExit as end:
        assert not end.code
"""
    done = subprocess.run(
        [sys.executable, "-c", script, orl_folder], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "a stranger       unknown" in done.stdout
    cups = [line for line in done.stdout.splitlines() if "a cup of coffee  not a face" in line]
    assert [line.split("  ")[-1] for line in cups] == ["not face like", "no face found"]
    assert len(list(Path("eigenfaces-demo").iterdir())) == 4


def test_both_thresholds_are_taken_wherever_a_face_is_judged(gallery, orl, orl_folder):
    stranger, other = save(scene(orl[9, 0]), "a.png"), save(orl[20, 0], "b.png")
    with Recorder("clip.avi", 30) as recorder:
        recorder.write(np.dstack([scene(orl[9, 0])] * 3))
    for command, accepted in (
        (("identify", stranger), "known"),
        (("verify", stranger, other), "same"),
        (("webcam", "--source", "clip.avi", "--no-window"), "known"),
    ):
        (record,) = records(*command, "--threshold", "inf", "--face-threshold", "inf")
        assert (record["status"], record["threshold"], record["reason"]) == (accepted, None, None)
        (record,) = records(*command, "--threshold", 9, "--face-threshold", 0.01)
        assert (record["threshold"], record["face_threshold"]) == (9, 0.01)
        assert (record["status"], record["reason"]) == ("not_a_face", "far_from_face_space")
    run("explain", stranger, "--threshold", "inf", "--face-threshold", "inf")
    assert "<b>is s" in Path("explain.html").read_text("utf-8")
    options = "--protocol", "open-set:3", "--repeats", 1, "--threshold", "inf", "--size", "20x24"
    assert {r["strangers_named"] for r in records("evaluate", orl_folder, *options)} == {1}


def test_verify_follows_the_rate_that_the_gallery_was_trained_with(gallery, orl):
    pair = save(orl[1, 0], "a.png"), save(orl[9, 0], "b.png")
    (expected,) = records("verify", *pair, "--false-accept-rate", 0.2)
    gallery.train("pretrained", false_accept_rate=0.2)
    assert records("verify", *pair) == [expected]
    crowd = save(scene(orl[1, 0], orl[4, 0]), "crowd.png")
    assert records("verify", pair[0], crowd, status=1)[0]["reason"] == "several_faces"
