"""Galleries of format 1 open whole, and become format 2 when they are first written."""

import shutil
from pathlib import Path

import pytest
from conftest import ROOT, sql

import eigenfaces as ef

pytestmark = pytest.mark.parametrize("method", ["pretrained", "eigen", "fisher", "robust"])

FACES = "SELECT id, person, digest, source, added, landmarks, png FROM faces"
SHAPE = (
    "SELECT m.name, type.name FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) type"
    " ORDER BY 1, 2"
)


@pytest.fixture
def old(method):
    return Path(shutil.copyfile(ROOT / f"tests/data/format-1/{method}.db", "gallery.db"))


def test_a_read_only_one_is_searched_and_stays_untouched(old, method, admiral):
    sql("UPDATE blocks SET names = replace(names, 'Grace', 'Trace')")
    old.chmod(0o400)
    before, gallery = old.read_bytes(), ef.Gallery()
    assert gallery.method == method
    assert gallery.identify(admiral)[0].candidates[0].name == "Grace Hopper"
    assert gallery.export("out") == len(sql(FACES))
    assert old.read_bytes() == before


def test_the_first_write_keeps_the_truth_and_wipes_the_cache(old, method, admiral):
    leftover = b"weights of a space that saw someone who was removed"
    sql("INSERT INTO spaces (id, digest, aligned) VALUES (99, 'stale', 1)")
    sql("INSERT INTO weights SELECT 99, id, ? FROM faces", leftover)
    faces, people = sql(FACES), ef.Gallery().people()
    ((components,),) = sql("SELECT components FROM settings")
    assert sql("PRAGMA user_version") == [(1,)]
    assert ef.Gallery().identify(admiral)[0].candidates[0].name == "Grace Hopper"
    assert sql("PRAGMA user_version") == [(2,)]
    assert (sql(FACES), ef.Gallery().people(), ef.Gallery().method) == (faces, people, method)
    assert sql("SELECT json_extract(training, '$.n_components') FROM settings") == [(components,)]
    assert leftover not in old.read_bytes()
    assert sql("PRAGMA integrity_check") == [("ok",)]
    assert ef.Gallery().export("out") == len(faces)
    ef.Gallery("new.db").enroll("Grace Hopper", admiral)
    assert sql(SHAPE) == sql(SHAPE, path="new.db")


def test_a_change_that_fails_does_not_migrate(old):
    before = old.read_bytes()
    with pytest.raises(ef.GalleryError, match="nobody named"):
        ef.Gallery().remove("nobody")
    assert old.read_bytes() == before


def test_a_removal_under_format_1_is_remembered(old):
    sql("DELETE FROM faces WHERE id = 1")
    ef.Gallery().rename("Grace Hopper", "Grace")
    assert sql("SELECT ever_removed FROM settings") == [(1,)]
