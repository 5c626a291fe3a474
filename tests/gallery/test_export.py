"""An export appears whole or not at all, and keeps every name in any locale."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import limited, posix, records, run, save

import eigenfaces as ef

# The command line, which sends itself a signal once the export has written ten faces.
INTERRUPTED = """
import os, signal, sys
from eigenfaces.cli import main
from eigenfaces.gallery import export
name, write, written = sys.argv.pop(), export.write_private, []
signal.signal(signal.SIGINT, signal.default_int_handler)
def write_ten(*arguments):
    written.append(write(*arguments))
    if len(written) == 10:
        os.kill(os.getpid(), getattr(signal, name))
export.write_private = write_ten
main()
"""


@posix
@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_an_interrupted_export_cannot_pass_for_a_backup(gallery, exists, name, status):
    if exists:
        Path("out").mkdir()
    before = set(Path().rglob("*"))
    done = subprocess.run([sys.executable, "-c", INTERRUPTED, "export", "out", name])
    assert done.returncode == status
    assert (set(Path().rglob("*")) == before) == (name != "SIGKILL")
    with pytest.raises(ef.DatasetError):
        ef.Gallery("restored.db").enroll_people("out")


@posix
def test_an_export_to_a_full_disk_leaves_nothing(gallery):
    assert "cannot write out" in run("export", "out", status=1, **limited(FSIZE=999)).stderr
    assert [path.name for path in Path().iterdir()] == ["gallery.db"]


def test_an_export_fills_the_current_folder(gallery, monkeypatch):
    gallery.rename("s5", "unfinished export")
    Path("out").mkdir()
    monkeypatch.chdir("out")
    gallery.export(".")
    restored = ef.Gallery("../restored.db")
    restored.enroll_people(".")
    assert restored.people() == gallery.people()


@posix
def test_names_survive_a_locale_that_is_not_utf_8(gallery):
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    gallery.rename("s1", "José")
    gallery.rename("s2", "李/雷")
    for number, (writer, reader) in enumerate([(plain, plain), (plain, None), (None, plain)]):
        run("export", number, env=writer)
        run("enroll", "--people", number, "--gallery", f"{number}.db", env=reader)
        assert records("list", "--gallery", f"{number}.db", env=reader) == records("list")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_a_name_file_in_another_encoding_is_named(orl, encoding):
    save(orl[0, 0], "people/a/1.png")
    (label := Path("people/a/name.txt")).write_text("José", encoding)
    with pytest.raises(ef.ImageError, match="save this file as UTF-8") as caught:
        ef.Gallery().enroll_people("people")
    assert str(label) in str(caught.value)
