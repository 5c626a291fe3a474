"""The command line owns its process. The library changes nothing in it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pillow_heif
import pytest
from conftest import PROGRAM, posix, run
from PIL import Image
from rich.cells import cell_len
from rich.text import Text

from eigenfaces.cli.output import write_table

# Every setting is compared while the library is at work, not only afterwards.
WATCHED = """
import os, signal, sys, warnings
import cv2, matplotlib.figure, numpy as np, pooch, scipy.linalg, scipy.special, threadpoolctl
from PIL import Image
Image.init()
def settings():
    return [
        cv2.getNumThreads(), [pool["num_threads"] for pool in threadpoolctl.threadpool_info()],
        Image.MAX_IMAGE_PIXELS, sorted(Image.OPEN), pooch.get_logger().level, dict(os.environ),
        matplotlib.rcParams["svg.hashsalt"], list(warnings.filters), np.geterr(),
        signal.getsignal(signal.SIGTERM),
    ]
before, looks = settings(), []
def look(*_):
    assert settings() == before, [pair for pair in zip(before, settings()) if pair[0] != pair[1]]
    looks.append(1)
import eigenfaces as ef
from eigenfaces.reports.figures import chart, render
gallery = ef.Gallery()
gallery.enroll("s1", "a.heic")
gallery.train("robust")
for _ in gallery.recognizer().identify_many(["a.heic"] * 12):
    look()
figure = chart("x", "y")[0]
figure.canvas.mpl_connect("draw_event", look)
render(figure, "svg")
look()
assert len(looks) > 13
"""

# A console that knows no escape codes, where rich must color text by calls to Windows.
CLASSIC_CONSOLE = """
import sys, types
import rich.console
from eigenfaces.cli.output import write_table
def render(segments, _):
    print("".join(segment.text for segment in segments))
sys.modules["rich._win32_console"] = types.SimpleNamespace(LegacyWindowsTerm=id)
sys.modules["rich._windows_renderer"] = types.SimpleNamespace(legacy_windows_render=render)
rich.console.WINDOWS, rich.console.detect_legacy_windows = True, lambda: True
write_table(["status"], [["known"]])
"""


def test_the_library_changes_no_setting_of_the_process(gallery, orl):
    pillow_heif.from_pillow(Image.fromarray(orl[0, 7])).save("a.heic")
    threads = {"OPENCV_FOR_THREADS_NUM": "2", "OPENBLAS_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", WATCHED], env=os.environ | threads, check=True)


@posix
@pytest.mark.parametrize(
    ("name", "arguments", "sign"),
    [
        ("SIGTERM", "demo", "*/eigen.db"),
        ("SIGHUP", "demo", "*/eigen.db"),
        ("SIGTERM", "evaluate orl --scores s.csv", ".*.draft.csv"),
    ],
)
def test_a_signal_leaves_no_draft_or_temporary_gallery(tmp_path, name, arguments, sign):
    number = getattr(signal, name)
    with subprocess.Popen(
        [*PROGRAM, *arguments.split()],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while not list(Path().glob(sign)):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.02)
        process.send_signal(number)
    assert process.returncode == 128 + number
    assert not list(Path().iterdir())


@posix
@pytest.mark.parametrize("closed", [(0,), (1,), (2,), (0, 1, 2)])
def test_closed_streams(gallery, closed):
    options = {"preexec_fn": lambda: list(map(os.close, closed)), "input": ""}
    listed = run("list", "--format", "csv", **options)
    assert listed.stdout.count("\n") == (0 if 1 in closed else 6)
    refused = run("remove", "s1", status=1, **options)
    assert ("nothing was removed" in refused.stderr) == (2 not in closed)
    assert run("remove", "s1", "--yes", **options).stdout == ""
    assert len(gallery.people()) == 4


@posix
def test_a_table_reaches_a_classic_windows_console_with_no_escape_codes():
    ours, theirs = os.openpty()
    environment = {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"}
    command = [sys.executable, "-c", CLASSIC_CONSOLE]
    subprocess.run(command, stdout=theirs, env=environment, check=True)
    shown = os.read(ours, 10**5)
    os.close(ours)
    os.close(theirs)
    assert b"known" in shown
    assert b"\x1b" not in shown


def test_a_table_fits_a_narrow_terminal_and_loses_no_letter(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    rows = [["山田太郎" * 5, "known", 0.5], ["[b]x " * 9, "unknown", None]]
    write_table(["name", "status", "distance>"], rows)
    lines = Text.from_ansi(capsys.readouterr().out).plain.splitlines()
    assert set(map(cell_len, lines)) == {30}
    assert ("".join(lines).count("郎"), "".join(lines).count("[b]x")) == (5, 9)
    assert lines[2].endswith("known       0.500")
