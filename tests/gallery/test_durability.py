"""Kills, a full disk, locks, and many processes or threads at once."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from conftest import limited, posix, run, save

import eigenfaces as ef
from eigenfaces.gallery import database

# Each line on stdin forks a worker, which makes changes without end, and kills it after that many
# seconds. The worker says what it begins, and "ok" when the call has returned.
KILLER = """
import os, random, signal, sys, time
import cv2, numpy as np
import eigenfaces as ef
cv2.setNumThreads(0)
orl = np.load("orl.npy")
ef.Gallery().train("eigen").save("model.npz")
ef.Gallery().enroll("warm", orl[0, :3]); ef.Gallery().remove("warm")
def say(text): os.write(1, f"{text}\\n".encode())
for number, line in enumerate(sys.stdin):
    if not (worker := os.fork()):
        random.seed(number)
        gallery = ef.Gallery()
        for step in range(10**6):
            guests = [p.name for p in gallery.people() if p.name.startswith("guest")]
            action = random.choice(["enroll", "enroll", "remove", "train"]) if guests else "enroll"
            if action == "train":
                say(f"train {(method := random.choice(['eigen', 'fisher']))}")
                gallery.train(method).save("model.npz")
            elif action == "remove" or len(guests) > 3:
                say(f"remove {guests[0]}")
                gallery.remove(guests[0])
            else:
                say(f"enroll guest-{number}-{step}")
                gallery.enroll(f"guest-{number}-{step}", orl[random.randrange(5, 40), :3])
            say("ok")
    time.sleep(float(line))
    os.kill(worker, signal.SIGKILL)
    os.waitpid(worker, 0)
    say("killed")
"""

WRITER = """
import sys
import numpy as np
import eigenfaces as ef
orl, me = np.load("orl.npy"), int(sys.argv[1])
for step in range(6):
    gallery = ef.Gallery()
    gallery.enroll(f"p{me}", orl[me, step])
    gallery.enroll(f"guest{me}", orl[20 + me, :2])
    assert {p.faces for p in gallery.people() if p.name.startswith("guest")} == {2}
    assert gallery.identify(orl[me, step])[0].candidates[0].name == f"p{me}"
    gallery.remove(f"guest{me}")
"""


THREADS = """
from concurrent.futures import ThreadPoolExecutor
import cv2, numpy as np
import eigenfaces as ef
orl, gallery = np.load("orl.npy"), ef.Gallery()
def change():
    for person in [*range(10, 40)] * 2:
        gallery.enroll("guest", orl[person, :3])
        gallery.remove("guest")
def identify():
    while not writer.done():
        assert gallery.identify(large, min_face=100)[0].name == "s2"
def blur():  # the program's own use of OpenCV
    while not writer.done():
        cv2.GaussianBlur(large, (5, 5), 0)
large = np.pad(cv2.resize(orl[1, 0], None, fx=4, fy=4), 300)
with ThreadPoolExecutor(3) as pool:
    writer = pool.submit(change)
    for job in (writer, pool.submit(identify), pool.submit(blur)):
        job.result()
"""

# Says when the command has first found the gallery locked.
WAITER = """
import sys, time
from eigenfaces.cli import main
clock = time.monotonic
def monotonic():
    if sys.exception():
        print("waiting", flush=True)
    return clock()
time.monotonic = monotonic
main()
"""


def state():
    gallery = ef.Gallery()
    people = {person.name: person.faces for person in gallery.people()}
    with closing(sqlite3.connect("gallery.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
    return people, gallery.method


def after(before, action, what):
    people, method = before
    if action == "train":
        return people, what
    others = {name: faces for name, faces in people.items() if name != what}
    return others | ({what: 3} if action == "enroll" else {}), method


@posix
def test_200_kills_lose_nothing_and_leave_no_half_change(gallery, orl):
    np.save("orl.npy", orl)
    expected, interrupted = (state()[0], "eigen"), []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with subprocess.Popen([sys.executable, "-c", KILLER], env=environment, **pipes) as killer:
        for delay in np.random.default_rng(0).uniform(0.005, 0.25, 200):
            print(delay, file=killer.stdin)
            begun = None
            while (line := killer.stdout.readline().split()) != ["killed"]:
                assert line, "the killer itself died"
                expected, begun = (
                    (after(expected, *begun), None) if line == ["ok"] else (expected, line)
                )
            found = state()
            assert found in (expected, begun and after(expected, *begun))
            assert ef.Model.load("model.npz").method in ("eigen", "fisher")
            expected = found
            interrupted += begun[:1] if begun else []
    assert set(interrupted) == {"enroll", "remove", "train"}
    assert ef.Gallery().identify(orl[1, 0])[0].name == "s2"


@posix
def test_a_full_disk_loses_nothing(gallery, orl, orl_folder):
    gallery.train("eigen").save("model.npz")
    before, model = state(), Path("model.npz").read_bytes()
    for size in (0, 40_000, gallery.path.stat().st_size):
        done = run("enroll", "--people", orl_folder, status=1, **limited(FSIZE=size))
        assert "nothing was changed" in done.stderr
        assert state() == before
    run("remove", "s1", "--yes", status=1, **limited(FSIZE=40_000))
    run(
        "train",
        orl_folder,
        "--method",
        "eigen",
        "--output",
        "model.npz",
        status=1,
        **limited(FSIZE=40_000),
    )
    assert (state(), Path("model.npz").read_bytes()) == (before, model)
    assert sorted(path.name for path in Path().iterdir()) == ["gallery.db", "model.npz"]
    assert "s2" in run("identify", save(orl[1, 0], "a.png"), **limited(FSIZE=0)).stdout


def test_8_processes_at_once(orl):
    np.save("orl.npy", orl)
    workers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n)]) for n in range(8)]
    assert [worker.wait() for worker in workers] == [0] * 8
    assert state()[0] == {f"p{n}": 6 for n in range(8)}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_one_thread_identifies_while_another_enrolls_and_removes(gallery, orl):
    np.save("orl.npy", orl)
    threads = {"OPENCV_FOR_THREADS_NUM": "2", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    command = [sys.executable, "-c", THREADS]
    subprocess.run(command, env=os.environ | threads, check=True, timeout=200, **limited(AS=2**31))


@posix
@pytest.mark.parametrize("command", ["list", "rename s1 Ada"])
def test_ctrl_c_ends_the_wait_for_a_lock(gallery, command):
    with closing(sqlite3.connect("gallery.db")) as holder:
        holder.execute("BEGIN EXCLUSIVE" if command == "list" else "BEGIN IMMEDIATE")
        with subprocess.Popen(
            [sys.executable, "-c", WAITER, *command.split()],
            stdout=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as waiter:
            assert waiter.stdout.readline() == b"waiting\n"
            waiter.send_signal(signal.SIGINT)
            assert waiter.wait(60) == 130


def test_a_lock_that_is_never_freed_is_an_error(gallery, monkeypatch):
    monkeypatch.setattr(database, "_WAIT_SECONDS", 0.3)
    with closing(sqlite3.connect("gallery.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        with pytest.raises(ef.GalleryError, match="locked; nothing was changed"):
            gallery.rename("s1", "Ada")


@pytest.mark.parametrize(
    ("path", "address"),
    [
        (r"\\nas\share\my faces.db", "file:////nas/share/my%20faces.db?mode=rw"),
        (r"C:\a#b\100%.db", "file:///C:/a%23b/100%25.db?mode=rw"),
    ],
)
def test_a_windows_path_becomes_a_uri_with_no_authority(path, address):
    assert database.address_of(PureWindowsPath(path)) == address


@posix
def test_a_path_of_two_slashes_and_odd_characters_opens(gallery):
    odd = gallery.path.rename("a?b#c%41 é.db").absolute()
    assert len(ef.Gallery(f"/{odd}").people()) == 5
