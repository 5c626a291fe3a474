"""The cache holds nothing of a removed face, follows every change, and is never trusted blindly."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from conftest import run, sql

import eigenfaces as ef
from eigenfaces.gallery import cache, fitting
from eigenfaces.gallery.database import Database
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.model import pretrained_model


def cached_models():
    return {digest for (digest,) in sql("SELECT digest FROM spaces")}


def answer(faces):
    """What a new process would say."""
    matches = ef.Gallery().recognizer().identify_faces(faces, top=99)
    return [(m.name, {name: round(d, 2) for name, d in m.candidates}) for m in matches]


def overwrite(whole, place, value):
    Path("gallery.db").write_bytes(whole[:place] + bytes([value]) + whole[place + 1 :])


@pytest.fixture
def probes(orl):
    return [Normalizer().subject(image).face for image in orl[:6, 6]]


@pytest.mark.parametrize("method", ["eigen", "robust"])
@pytest.mark.parametrize(
    ("module", "step"),
    [(fitting, "train_subjects"), (fitting, "current_model"), (cache, "_project")],
)
def test_a_removal_during_a_refit_leaves_nothing_of_it(
    gallery, orl, monkeypatch, method, module, step
):
    gallery.train(method)
    gallery.enroll("s6", orl[5, :3])
    original = getattr(module, step)

    def step_then_remove(*arguments):
        monkeypatch.setattr(module, step, original)
        result = original(*arguments)
        ef.Gallery().remove("s1")
        return result

    monkeypatch.setattr(module, step, step_then_remove)
    stale = gallery.recognizer().model
    assert cached_models() == {pretrained_model().digest}
    assert gallery.recognizer().model.digest in cached_models() - {stale.digest}


def test_weights_go_with_a_removal_though_a_lock_kept_their_model_out(gallery, orl):
    gallery.train("eigen")
    gallery.enroll("s6", orl[5, :3])
    database = Database(gallery.path)
    with closing(sqlite3.connect("gallery.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        model = fitting.current_model(database, cropped=False)
    cache.load_recognizer(database, model)
    assert model.digest in cached_models()
    gallery.remove("s1")
    assert cached_models() == {pretrained_model().digest}


def test_a_model_file_leaves_no_weights_after_a_removal(gallery, orl):
    gallery.train("eigen").save("own.npz")
    gallery.train("pretrained")
    ef.Gallery(model="own.npz").recognizer()
    rows = sql("SELECT vector FROM weights JOIN spaces ON space = id WHERE origin = 'given'")
    assert len(rows) == 25
    gallery.remove("s1")
    assert ef.Gallery(model="own.npz").identify(orl[1, 0])[0].candidates[0].name == "s2"
    assert cached_models() == {pretrained_model().digest}
    assert not any(row in gallery.path.read_bytes() for (row,) in rows)


@pytest.mark.parametrize("method", ["pretrained", "eigen"])
def test_the_cache_follows_faces_that_move_to_another_person(orl, probes, method):
    gallery = ef.Gallery()
    gallery.enroll_people({f"s{n + 1}": orl[n, :2] for n in range(18)})
    gallery.train(method)
    before = answer(probes)
    sql("UPDATE faces SET person = 18 WHERE id = 1")
    assert sql("SELECT count(*) FROM blocks") == [(0,)]
    after = answer(probes)
    sql("DELETE FROM spaces")
    assert before != after == answer(probes)


@pytest.mark.parametrize(
    ("table", "column"),
    [
        *(("blocks", "names"), ("blocks", "counts"), ("blocks", "templates")),
        *(("weights", "vector"), ("spaces", "archive")),
    ],
)
@pytest.mark.parametrize("mode", [0o600, 0o400])
def test_a_changed_byte_in_the_cache_is_noticed(gallery, probes, table, column, mode):
    gallery.train("eigen")
    expected = answer(probes)
    if table == "weights":
        sql("DELETE FROM blocks")
    ((row, value),) = sql(f"SELECT max(rowid), {column} FROM {table}")
    spoilt = value[:3] + bytes([value[3] ^ 0x40]) + value[4:]
    sql(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", spoilt, row)
    gallery.path.chmod(mode)
    assert answer(probes) == expected
    assert sql(f"SELECT count(*) FROM {table} WHERE {column} = ?", spoilt) == [(mode == 0o400,)]
    assert sql("SELECT count(*) > 0 FROM weights") == [(1,)]


def test_no_changed_byte_in_the_caches_pages_changes_an_answer(gallery, probes):
    """The bytes are drawn from the pages' own headers, the rows' keys, and the indexes."""
    expected, whole = answer(probes), gallery.path.read_bytes()
    gallery.remove("s1", face=1)
    after_removal = answer(probes)
    gallery.path.write_bytes(whole)
    ((size,),) = sql("PRAGMA page_size")
    ((removed,),) = sql("SELECT vector FROM weights WHERE face = 1")
    roots = sql(
        "SELECT rootpage - 1 FROM sqlite_master"
        " WHERE rootpage AND tbl_name IN ('spaces', 'weights', 'blocks')"
    )
    rng = np.random.default_rng(0)
    for (page,) in roots:
        used = np.flatnonzero(np.frombuffer(whole, np.uint8, size, page * size))[:24]
        for turn, place in enumerate(page * size + rng.choice(used, 10)):
            overwrite(whole, place, whole[place] ^ int(rng.integers(1, 256)))
            if turn % 2:
                assert answer(probes) == expected
            gallery.remove("s1", face=1)
            assert removed not in gallery.path.read_bytes()
            assert answer(probes) == after_removal


@pytest.mark.parametrize("column", ["png", "landmarks", "digest"])
def test_a_damaged_face_is_named_and_can_be_removed(gallery, column):
    whole, ((value,),) = gallery.path.read_bytes(), sql(f"SELECT {column} FROM faces WHERE id = 7")
    sql(f"UPDATE faces SET {column} = ? WHERE id = 7", value[:-1] + bytes([value[-1] ^ 1]))
    assert gallery.path.read_bytes() != whole
    with pytest.raises(ef.GalleryError, match=r"face 7 of s2 .* damaged"):
        gallery.train("eigen")
    assert "--face 7" in run("export", "out", status=1).stderr
    assert [path.name for path in Path().iterdir()] == ["gallery.db"]
    gallery.remove("s2", face=7)
    assert gallery.export("out") == 24


def test_damaged_training_settings_can_be_chosen_again(gallery):
    sql("UPDATE settings SET training = '{\"methoe\": 1}'")
    with pytest.raises(ef.GalleryError, match="settings are damaged"):
        gallery.recognizer()
    gallery.train("eigen", n_components=np.int64(5))
    assert ef.Gallery().recognizer().model.method == "eigen"
