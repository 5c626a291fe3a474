"""One server for each file of tests, whose gallery is put back before each test."""

import shutil

import pytest

import eigenfaces as ef
from bench.serving import serving

ODD_NAMES = ["a/b\\c", "..", '<img src=x onerror="alert(1)">', "O'Neil & ?#%2F +", "山田 花子"]


@pytest.fixture(scope="module")
def running(orl, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    ef.Gallery(folder / "start.db").enroll_people({f"s{n + 1}": orl[n, :5] for n in range(5)})
    (temporary := folder / "temporary").mkdir()
    with pytest.MonkeyPatch.context() as patch, (folder / "log").open("w") as log:
        patch.setenv("TMPDIR", str(temporary))
        with serving("--no-open", cwd=folder, stderr=log) as server:
            patch.undo()
            yield server, folder
    assert (folder / "log").read_text().count("\n") == 1  # its greeting, and no traceback


@pytest.fixture
def served(running):
    """The server's gallery, with five photos each of s1 to s5."""
    _, folder = running
    draft = shutil.copy(folder / "start.db", folder / "draft")
    return ef.Gallery(draft.replace(folder / "gallery.db"))


@pytest.fixture
def server(running, served):
    return running[0]
