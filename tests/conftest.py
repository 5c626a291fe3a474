"""Real faces for every test: ORL from the `demo` extra, and two public-domain portraits.

EIGENFACES_DATA names the folder of large data sets. Where it is set, a test that lacks its data,
its browser or its display fails; where it is not, such a test is skipped and listed.
"""

import compileall
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from matplotlib import cbook
from PIL import Image
from skimage import data as sample

import eigenfaces as ef
from eigenfaces.evaluation.orl import load_orl
from eigenfaces.parallel import CORES

ROOT = Path(__file__).parents[1]
PROGRAM = [sys.executable, "-m", "eigenfaces"]

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, modes and resource limits")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """A worker for each core and one for the tests that wait, each with one BLAS thread."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return min(CORES + 1, 6)


def pytest_sessionstart():
    """Compile an editable install as pip does any other, since hundreds of tests start it."""
    compileall.compile_dir(Path(ef.__file__).parent, quiet=2)


def need(found, what):
    if not found:
        (pytest.fail if os.environ.get("EIGENFACES_DATA") else pytest.skip)(f"needs {what}")
    return found


def need_program(*names):
    return need(next(filter(None, map(shutil.which, names)), None), names[0])


def run(*arguments, status=0, **options):
    """Run the real command line, and check its exit status."""
    done = subprocess.run(
        [*PROGRAM, *map(str, arguments)], capture_output=True, encoding="utf-8", **options
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def records(*arguments, **options):
    lines = run(*arguments, "--format", "jsonl", **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def limited(**limits):
    """Options for a subprocess under resource limits, such as ``FSIZE=0``."""
    import resource

    def apply():
        for name, size in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (size, size))

    return {"preexec_fn": apply}


def sql(statement, *values, path="gallery.db"):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA foreign_keys = ON")
        return connection.execute(statement, values).fetchall()


def save(image, path, *arguments, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path, *arguments, **options)
    return str(path)


def scene(*faces, size=(300, 640), step=150):
    """Faces side by side on a plain ground."""
    canvas = np.full(size, 45, np.uint8)
    for place, face in enumerate(faces):
        canvas[20 : 20 + face.shape[0], 20 + step * place :][:, : face.shape[1]] = face
    return canvas


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EIGENFACES_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("EIGENFACES_GALLERY", raising=False)
        yield


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data():
    folder = Path(need(os.environ.get("EIGENFACES_DATA"), "EIGENFACES_DATA"))
    assert folder.is_absolute(), "EIGENFACES_DATA must be an absolute path"
    assert folder.is_dir(), f"{folder} is missing"
    return folder


@pytest.fixture(scope="session")
def orl_set(_private_cache):
    return load_orl()


@pytest.fixture(scope="session")
def orl(orl_set):
    """orl[person, photo] is an image."""
    return np.array(orl_set.sources).reshape(40, 10, 112, 92)


@pytest.fixture(scope="session")
def orl_folder(orl, tmp_path_factory):
    """Twelve people's photos, as s1/1.png and so on."""
    folder = tmp_path_factory.mktemp("orl")
    for person, photo in np.ndindex(12, 10):
        save(orl[person, photo], folder / f"s{person + 1}" / f"{photo + 1}.png")
    return folder


@pytest.fixture(scope="session")
def astronaut():
    return sample.astronaut()


@pytest.fixture(scope="session")
def admiral():
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        return np.asarray(Image.open(file))


@pytest.fixture
def gallery(orl):
    """gallery.db, with five photos each of s1 to s5."""
    with ef.Gallery("gallery.db") as made:
        made.enroll_people({f"s{n + 1}": orl[n, :5] for n in range(5)})
        yield made


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The file that a server on loopback offers for every download."""
    (folder := tmp_path / "served").mkdir()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        for variable in ("EIGENFACES_ORL_URL", "EIGENFACES_SFACE_URL"):
            monkeypatch.setenv(variable, f"http://127.0.0.1:{server.server_port}/a.zip")
        monkeypatch.setenv("EIGENFACES_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield folder / "a.zip"
        server.shutdown()
