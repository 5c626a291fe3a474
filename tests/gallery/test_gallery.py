import os
import shutil
import stat
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, records, run, save, scene, sql

import eigenfaces as ef
from eigenfaces.gallery import fitting, misfiled
from eigenfaces.recognition.model import pretrained_model


def answers(source, images, **options):
    matches = [source.identify(image, **options)[0] for image in images]
    return [(m.name, [(n, pytest.approx(d, abs=1e-3)) for n, d in m.candidates]) for m in matches]


@pytest.mark.parametrize("method", ["pretrained", "eigen", "fisher", "robust"])
@pytest.mark.parametrize("cropped", [False, True])
def test_enrolling_in_steps_equals_training_at_once(orl, method, cropped):
    gallery = ef.Gallery()
    gallery.enroll_people({f"s{n}": orl[n, 1:3] for n in (3, 1, 2)}, cropped=cropped)
    gallery.train(method)
    for n in range(6):
        gallery.identify(orl[0, 0], cropped=cropped)
        ef.Gallery().enroll(f"s{n}", orl[n, 2::-1], cropped=cropped)
    names = [f"s{n // 3}" for n in range(18)]
    at_once = ef.train(orl[:6, :3].reshape(-1, 112, 92), names, method=method, cropped=cropped)
    assert answers(gallery, orl[:8, 5], cropped=cropped) == answers(at_once, orl[:8, 5])


def test_the_same_photo_is_stored_once(gallery, orl):
    results = gallery.enroll("s1", [save(orl[0, 0], "again.bmp"), orl[0, 7], orl[0, 7]])
    assert [result.status for result in results] == ["duplicate", "added", "duplicate"]
    assert len(gallery.faces("s1")) == 6
    large = save(np.kron(orl[0, 8], np.ones((5, 5), np.uint8)), "large.jpg")
    options = {}, {"min_face": 150}, {"cropped": True}
    statuses = [gallery.enroll("s1", large, **each)[0].status for each in options]
    assert statuses == ["added", "duplicate", "duplicate"]


def test_crops_and_whole_photos_mix(orl):
    gallery = ef.Gallery()
    gallery.enroll_people({f"s{n}": orl[n, :5] for n in range(8)}, cropped=True)
    for method in ("pretrained", "robust", "eigen"):
        gallery.train(method)
        assert gallery.identify(scene(orl[1, 2]))[0].candidates[0].name == "s1"
        assert gallery.identify(orl[1, 2], cropped=True)[0].name == "s1"
    with pytest.raises(ef.FaceError, match="not a face"):
        gallery.enroll("wall", np.full((112, 92), 128, np.uint8), cropped=True)


def test_enrolling_warns_of_mix_ups_and_only_of_those(gallery, orl):
    (wrong,) = gallery.enroll("s1", orl[1, 6])
    assert wrong.notes == ("unlike the other photos of s1", "looks like s2")
    assert gallery.enroll("twin", orl[4, 6])[0].notes == ("looks like s5",)
    assert [result.notes for result in gallery.enroll("s7", orl[6, :4])] == [()] * 4


def test_a_failed_switch_of_method_changes_nothing(gallery):
    with pytest.raises(ef.InvalidValueError, match="from 1 to 24"):
        gallery.train("eigen", n_components=25)
    assert gallery.method == "pretrained"


def test_a_gallery_that_shrinks_retrains_or_says_what_to_add(gallery, orl):
    gallery.train("eigen", n_components=24)
    gallery.remove("s1")
    assert gallery.identify(orl[1, 0])[0].name == "s2"
    gallery.remove("s3")
    gallery.remove("s4")
    assert gallery.identify(orl[1, 0])[0].name == "s2"
    gallery.remove("s5")
    with pytest.raises(ef.TooFewFacesError, match="add 1 more"):
        gallery.identify(orl[1, 0])


@pytest.mark.parametrize("method", ["pretrained", "eigen", "robust"])
def test_a_removed_person_leaves_no_byte_behind(orl, method):
    gallery, never = ef.Gallery(), ef.Gallery("elsewhere.db")
    others = {f"s{n}": orl[n, :3] for n in range(20)}
    gallery.enroll("Zebulon Quux", orl[30, :4])
    gallery.enroll_people(others)
    gallery.rename("Zebulon Quux", "Xanthe Quux")
    gallery.train(method)
    gallery.identify(orl[0, 0])
    traces = sql(
        "SELECT png FROM faces WHERE person = 1 UNION ALL SELECT digest FROM faces WHERE person = 1"
        " UNION ALL SELECT vector FROM weights WHERE face <= 4"
        " UNION ALL SELECT substr(templates, 1, 200) FROM blocks WHERE number = 0"
    )
    pieces = [b"Quux", *(t[at : at + 24] for (t,) in traces for at in (len(t) // 4, len(t) // 5))]
    assert sum(piece in Path("gallery.db").read_bytes() for piece in pieces) > 0.9 * len(pieces)
    gallery.remove("Xanthe Quux")
    assert [path.name for path in Path().iterdir()] == ["gallery.db"]
    assert not any(piece in Path("gallery.db").read_bytes() for piece in pieces)
    never.enroll_people(others)
    assert never.train(method).digest == gallery.recognizer().model.digest


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_files_of_faces_are_private(gallery):
    Path("out").mkdir(0o755)
    gallery.export("out")
    gallery.train("eigen").save("model.npz")
    run("explain", "--figures", "figures")
    files = [path for path in Path().rglob("*") if path.is_file() or "out" in path.parts]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in files} == {0}


@pytest.mark.parametrize("method", ["pretrained", "eigen"])
def test_a_read_only_gallery_can_be_searched(gallery, orl, method):
    gallery.train(method)
    sql("DELETE FROM spaces")
    sql("DELETE FROM blocks")
    Path("gallery.db").chmod(0o400)
    before = Path("gallery.db").read_bytes()
    assert records("identify", save(orl[1, 0], "a.png"))[0]["name"] == "s2"
    assert Path("gallery.db").read_bytes() == before


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "identify a.png",
        "rename a b",
        "remove a -y",
        "export o",
        "train --method eigen",
        "explain",
    ],
)
def test_a_mistyped_path_creates_nothing(command):
    assert "no gallery at typo.db" in run(*command.split(), "--gallery", "typo.db", status=1).stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda path: os.truncate(path, path.stat().st_size // 2), "cut short"),
        (lambda path: os.truncate(path, path.stat().st_size - 100), "cut short"),
        (lambda path: path.write_text("my shopping list\n" * 99), "not an eigenfaces gallery"),
        (lambda path: path.write_text("x"), "not an eigenfaces gallery"),
        (lambda path: sql("PRAGMA application_id = 0"), "not an eigenfaces gallery"),
        (lambda path: sql("PRAGMA user_version = 3"), "upgrade eigenfaces"),
    ],
)
def test_a_cut_foreign_or_newer_gallery_is_refused_untouched(gallery, orl, spoil, reason):
    spoil(gallery.path)
    before = gallery.path.read_bytes()
    for use in (ef.Gallery, gallery.people, lambda: gallery.enroll("x", orl[9, 0])):
        with pytest.raises(ef.GalleryError, match=reason):
            use()
    assert gallery.path.read_bytes() == before


def test_a_cut_foreign_newer_or_huge_model_is_refused(gallery, monkeypatch):
    gallery.train("eigen").save("good.npz")
    whole = Path("good.npz").read_bytes()
    with np.load("good.npz") as archive:
        arrays = dict(archive)
    Path("cut.npz").write_bytes(whole[:-999])
    Path("flipped.npz").write_bytes(whole[:9000] + b"flip" + whole[9004:])
    np.savez("foreign.npz", x=np.ones(3))
    np.savez("pickled.npz", **arrays | {"method": np.array([{}], object)})
    np.savez("misfit.npz", **arrays | {"space.subspace.mean": np.ones(3, np.float32)})
    for name in ("cut", "flipped", "foreign", "pickled", "misfit"):
        with pytest.raises(ef.ModelError, match="not an eigenfaces model"):
            ef.Model.load(f"{name}.npz")
    np.savez("newer.npz", **arrays | {"eigenfaces_format": 3})
    assert "upgrade" in run("identify", "a.png", "--model", "newer.npz", status=1).stderr
    with (
        zipfile.ZipFile("huge.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("x.npy", "w") as member,
    ):
        for _ in range(65):
            member.write(bytes(2**24))
    with pytest.raises(ef.ModelError, match="limit of 1024 MiB"):
        ef.Model.load("huge.npz")


def test_version_1_files_still_open(astronaut, admiral):
    shutil.copy(ROOT / "tests" / "data" / "format-1" / "pretrained.db", "old.db")
    gallery = ef.Gallery("old.db")
    assert [(p.name, p.faces) for p in gallery.people()] == [
        ("Eileen Collins", 2),
        ("Grace Hopper", 1),
    ]
    assert gallery.identify(astronaut[:, ::-1])[0].name == "Eileen Collins"
    assert gallery.identify(admiral[::2, ::2])[0].name == "Grace Hopper"
    model = ef.Model.load(ROOT / "tests" / "data" / "format-1" / "eigen-aligned.npz")
    assert (model.method, model.space.size) == ("eigen", 4)
    assert (
        ef.Gallery("old.db", model=model).identify(admiral)[0].candidates[0].name == "Grace Hopper"
    )


def test_a_gallery_made_under_another_shipped_model_answers_rightly(orl, monkeypatch):
    shipped = pretrained_model()
    lda = shipped.space.discriminant
    reordered = replace(lda, projection=lda.projection[::-1])
    older = replace(shipped, space=replace(shipped.space, discriminant=reordered))
    with monkeypatch.context() as patch:
        for module in (fitting, misfiled):
            patch.setattr(module, "pretrained_model", lambda: older)
        ef.Gallery().enroll_people({f"s{n}": orl[n, :3] for n in range(5)})
    assert sql("SELECT digest FROM spaces") == [(older.digest,)] != [(shipped.digest,)]
    assert ef.Gallery().identify(orl[1, 5])[0].name == "s1"
