import json
import os
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import PROGRAM, ROOT, limited, need_program, posix, records, run
from PIL import ImageGrab
from staging import film, follow, frames_of, stage

import eigenfaces as ef
from eigenfaces.reports.drawing import KNOWN, label


def test_a_moving_face_keeps_its_track_and_its_name(gallery, orl):
    seen = follow(
        [stage((orl[1, 5 + n // 15], 10 + 5 * n)) for n in range(60)], gallery.recognizer()
    )
    assert {sighting.track for (sighting,) in seen} == {1}
    assert [sighting.match.name for (sighting,) in seen] == [None] * 2 + ["s2"] * 58
    assert [sighting.match.suggestion for (sighting,) in seen] == ["s2"] * 2 + [None] * 58


def test_a_cut_carries_no_name_over(gallery, orl):
    for stranger in orl[5:, 0]:
        seen = follow(
            [stage((orl[1, 5], 100))] * 5 + [stage((stranger, 100))] * 5, gallery.recognizer()
        )
        assert seen[4][0].match.name == "s2"
        assert {sighting.match.name for frame in seen[5:] for sighting in frame} == {None}


@pytest.mark.parametrize("step", [2, 9])
@pytest.mark.parametrize("stranger", [9, 13, 22])
def test_a_crossing_carries_no_name_over(gallery, orl, step, stranger):
    places = range(40, 340, step)
    frames = [stage((orl[1, 5], 190), (orl[stranger, 0], x)) for x in places]
    seen = follow(frames, gallery.recognizer())
    for x, sightings in zip(places, seen, strict=True):
        for match in (sighting.match for sighting in sightings if sighting.match.name):
            assert abs(x - 190) > 30, "the member is hidden"
            assert abs(match.box.x + match.box.width / 2 - 236) < 20
    assert {sighting.match.name for sighting in seen[-1]} == {"s2", None}


def test_many_frames_give_strangers_no_more_chances(gallery, orl):
    recognizer = gallery.recognizer()
    for person in orl[5:25]:
        seen = follow([stage((person[n // 4], 100 + n)) for n in range(40)], recognizer)
        assert not any(sighting.match.name for frame in seen for sighting in frame)


def test_memory_does_not_grow_with_faces_that_come_and_go(gallery, orl):
    tracker, recognizer, used = ef.Tracker(), gallery.recognizer(), []
    tracemalloc.start()
    for n in range(600):
        tracker.update(stage((orl[n // 3 % 40, 0], 50 + n // 3 % 2 * 200)), recognizer)
        if n in (199, 599):
            used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] - used[0] < 100_000


def test_the_sample_clips(data, gallery):
    first, second = (frames_of(data / "video" / f"one-person-{part}.mkv") for part in "ab")
    assert not any(
        s.match.name for frame in follow(first + second, gallery.recognizer()) for s in frame
    )
    ef.Gallery("one.db").enroll("Signer", first[::22])

    def names(clip):
        options = "--source", data / "video" / clip, "--no-window", "--gallery", "one.db"
        return [record["name"] for record in records("webcam", *options)]

    assert names("one-person-b.mkv").count("Signer") >= 0.9 * len(second)
    assert set(names("two-people.gif")) == set(names("no-faces.mp4")) == {None}


def test_a_head_that_turns_far_keeps_its_track(data):
    frames = frames_of(data / "video" / "one-person-b.mkv")
    for view in (frames, [cv2.flip(frame, 1) for frame in frames], [f[1:, 3:] for f in frames]):
        assert {sighting.track for frame in follow(view, None) for sighting in frame} == {1}


def test_enrolling_from_a_clip_with_no_gallery_yet(orl):
    clip = film(stage((orl[1, n // 8 % 10], 100 + n)) for n in range(120))
    found = records(
        "webcam", "--source", clip, "--no-window", "--enroll", "Zoë", "--output", "o.mp4"
    )
    assert [record["frame"] for record in found] == list(range(120))
    assert (found[0]["status"], found[-1]["name"]) == ("unknown", "Zoë")
    assert records("list") == [{"name": "Zoë", "faces": 8}]
    assert len(frames_of("o.mp4")) == 120
    crowd = film([stage((orl[2, 0], 50), (orl[4, 0], 250))] * 60)
    done = run("webcam", "--source", crowd, "--no-window", "--enroll", "Bob", status=1)
    assert "Bob was not enrolled" in done.stderr
    assert len(records("list")) == 1


def test_each_failure_gets_one_message(gallery, orl):
    whole = Path(film(stage((orl[1, 0], n)) for n in range(60))).read_bytes()
    Path("cut.avi").write_bytes(whole[: len(whole) // 2])
    Path("text.mp4").write_text("hello")
    reasons = {"97": "cannot be opened", "gone.mp4": "no video file"}
    for source, reason in (reasons | {"cut.avi": "cut short", "text.mp4": "not a video"}).items():
        (line,) = run("webcam", "--source", source, "--no-window", status=1).stderr.splitlines()
        assert reason in line


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("display", ["", ":987"])
def test_no_display(gallery, display):
    environment = os.environ | {"DISPLAY": display, "WAYLAND_DISPLAY": "", "QT_QPA_PLATFORM": "xcb"}
    (line,) = run(
        "webcam", "--source", film([stage()]), status=1, env=environment
    ).stderr.splitlines()
    assert "--no-window" in line


def test_an_opencv_without_windows(monkeypatch):
    monkeypatch.setattr(cv2, "getBuildInformation", lambda: "  GUI:   NONE\n")
    with pytest.raises(ef.VideoError, match="opencv-python-headless"):
        ef.Window()


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_run_follows_the_gallery_and_ctrl_c_leaves_a_playable_file(gallery, orl):
    clip = film([stage((orl[6, 5], 100))] * 3000)
    command = [*PROGRAM, "webcam", "--source", clip, "--no-window", "--format", "jsonl"]
    with subprocess.Popen([*command, "--output", "o.mp4"], stdout=subprocess.PIPE) as process:
        names = (json.loads(line)["name"] for line in process.stdout)
        assert [next(names) for _ in range(10)] == [None] * 10
        gallery.enroll("Late", orl[6, :3])
        assert "Late" in names
        gallery.remove("Late")
        assert None in names
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 0
    assert 10 < len(frames_of("o.mp4")) < 3000


@posix
@pytest.mark.parametrize("output", ["o.avi", "o.mkv", "o.mp4", "o.mov"])
def test_a_full_disk_keeps_the_old_video(gallery, orl, output):
    clip = film(stage((orl[1, n % 10], 4 * n)) for n in range(60))
    command = "webcam", "--source", clip, "--no-window", "--output", output
    film([stage()], output)
    run(*command)
    assert len(frames_of(output)) == 60
    before = Path(output).read_bytes()
    for room in (len(before) // 2, len(before) - 40):
        assert "cannot write" in run(*command, status=1, **limited(FSIZE=room)).stderr
        assert Path(output).read_bytes() == before
    assert {path.name for path in Path().iterdir()} == {"gallery.db", clip, output}


def test_a_video_from_elsewhere_is_not_replaced():
    writer = cv2.VideoWriter("mine.avi", cv2.VideoWriter.fourcc(*"MJPG"), 30, (480, 240))
    writer.write(stage())
    writer.release()
    with pytest.raises(ef.OutputError, match="not a video that eigenfaces wrote"):
        film([stage()] * 2, "mine.avi")
    assert len(frames_of("mine.avi")) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a window would open")
def test_the_trial_window_runs_nothing_from_the_current_folder(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("numpy", "cv2"):
        Path(f"{name}.py").write_text("open('ran', 'w')")
    with pytest.raises(ef.VideoError):
        ef.Window()
    assert not Path("ran").exists()


def test_names_in_other_alphabets_have_their_own_letters():
    tiles = [label(text, 20).tobytes() for text in ("Zoë", "Zoe", "Zo?", "Д", "Ж")]
    assert len(set(tiles)) == 5


@pytest.fixture
def display():
    need_program("xdotool")
    command = [need_program("Xvfb"), "-noreset", "-displayfd", "1", "-screen", "0", "800x600x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


def test_the_real_window_and_its_keys(gallery, orl, display):
    def screen_until(wanted):
        for _ in range(300):
            screen = np.asarray(ImageGrab.grab(xdisplay=display["DISPLAY"]).convert("RGB"))
            if wanted(screen):
                return screen
            time.sleep(0.1)
        pytest.fail("the window never showed it")

    def green(screen):
        return (screen == KNOWN).all(axis=2)

    def press(key):
        subprocess.run(
            ["xdotool", "mousemove", str(x), str(y), "key", key], env=display, check=True
        )

    clip = film([stage((orl[1, 5], 60))] * 2000)
    with subprocess.Popen([*PROGRAM, "webcam", "--source", clip], env=display) as process:
        try:
            plain = screen_until(lambda screen: green(screen).sum() > 300)
            y, x = np.argwhere(green(plain)).mean(axis=0).astype(int)
            press("p")
            screen_until(
                lambda screen: np.sum(screen[:y, x + 100 :] != plain[:y, x + 100 :]) > 9000
            )
            press("q")
            assert process.wait(20) == 0
        finally:
            process.kill()
    script = [
        sys.executable,
        ROOT / "scripts" / "webcam_demo.py",
        film([stage((orl[1, 5], 60))] * 9),
    ]
    assert subprocess.run(script, env=display).returncode == 0
