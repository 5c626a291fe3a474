"""On Linux the command line shares a folder's photos out among forked workers."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import PROGRAM, records, run, save, scene

from eigenfaces.parallel import CORES

pytestmark = pytest.mark.skipif(sys.platform != "linux" or CORES < 2, reason="needs forked workers")


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.fixture
def busy(gallery, orl):
    """A long `identify` in a session of its own, and the workers that it has started."""
    photo = save(scene(orl[0, 6], orl[1, 6]), "photo.png")
    command = [*PROGRAM, "identify", *[photo] * 3000, "--format", "jsonl"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        command,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        env=os.environ | {"OPENCV_FOR_THREADS_NUM": "1"},
        **pipes,
    ) as process:
        process.stdout.readline()
        parents = ["ps", "--no-headers", "-o", "pid", "--ppid", str(process.pid)]
        workers = list(map(int, subprocess.check_output(parents).split()))
        assert len(workers) >= 2
        yield process, workers
        process.kill()


def test_workers_give_the_librarys_answers_in_order(gallery, orl):
    files = [save(scene(orl[n % 8, 6], orl[9, n % 10]), f"many/{n:02}.png") for n in range(30)]
    Path(files[17]).write_text("no image")
    given = records("identify", "many", status=1)
    answers = zip(files, gallery.recognizer().identify_many(files), strict=True)
    expected = [(file, m.status, m.name, m.error) for file, matches in answers for m in matches]
    assert [(r["file"], r["status"], r["name"], r["error"]) for r in given] == expected
    assert len(records("detect", "many", status=1)) == 58
    assert "17.png" in run("enroll", "Ada", "many", status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, 9])
def test_workers_end_with_the_command(busy, number):
    process, workers = busy
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    assert process.communicate(timeout=60)[1] == ""
    assert process.returncode in (128 + number, -9)
    deadline = time.monotonic() + 30
    while any(map(is_running, workers)):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_killed_worker_is_an_error_and_no_hang(busy):
    process, workers = busy
    os.kill(workers[0], signal.SIGKILL)
    (line,) = process.communicate(timeout=60)[1].splitlines()
    assert "a worker was killed" in line
    assert process.returncode == 1
