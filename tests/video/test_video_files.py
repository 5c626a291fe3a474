"""Ordinary video files in, and playable ones out."""

import struct
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import need_program, run
from staging import film, follow, frames_of, stage

import eigenfaces as ef
from eigenfaces.video import recorder
from eigenfaces.video.recorder import Recorder


def ffmpeg(words):
    command = [need_program("ffmpeg"), "-nostdin", "-v", "error", "-y", *words.split()]
    subprocess.run(command, check=True)
    return command[-1]


@pytest.fixture
def clip(orl):
    return film(stage((orl[1, 5], 100 + n)) for n in range(40))


def turned(source, degrees, name):
    """A copy whose header tells players to turn it counterclockwise."""
    content = Path(source).read_bytes()
    cos, sin = (round(65536 * f(np.radians(degrees))) for f in (np.cos, np.sin))
    at = content.rindex(b"tkhd") + 44
    matrix = struct.pack(">5i", cos, -sin, 0, sin, cos)
    Path(name).write_bytes(content[:at] + matrix + content[at + len(matrix) :])
    return name


def test_frames_that_an_edit_list_hides_are_not_missed(clip):
    ffmpeg(f"-i {clip} whole.mp4")
    assert len(frames_of(ffmpeg("-ss 1 -i whole.mp4 -c copy trimmed.mp4"))) == 10


def test_an_interlaced_video(gallery, clip):
    made = ffmpeg(f"-i {clip} -c:v libx264 -pix_fmt yuv420p -flags +ildct+ilme -top 1 a.mts")
    seen = follow(frames_of(made), gallery.recognizer())
    assert [sighting.match.name for (sighting,) in seen[2:]] == ["s2"] * 38


@pytest.mark.parametrize("ending", ["mp4", "mov", "mkv", "webm", "avi", "flv", "wmv"])
def test_a_longer_sound_is_no_fault_and_a_cut_is(clip, ending):
    whole = ffmpeg(f"-i {clip} -f lavfi -i sine=d=3 -movflags +faststart whole.{ending}")
    assert len(frames_of(whole)) == 40
    content = Path(whole).read_bytes()
    for share in (0.5, 0.98):
        Path(f"cut.{ending}").write_bytes(content[: int(share * len(content))])
        with pytest.raises(ef.VideoError, match="cut short"):
            frames_of(f"cut.{ending}")


def test_what_follows_the_last_element_and_an_unstated_length_are_no_fault(clip):
    with Path(ffmpeg(f"-i {clip} phone.mp4")).open("ab") as file:
        file.write(b"a trailer that some phones add")
    for name in ("phone.mp4", ffmpeg(f"-i {clip} -live 1 browser.mkv")):
        assert len(frames_of(name)) == 40


@pytest.mark.parametrize("hole", [(0.5, 0.7), (0.5, 1)])
def test_a_file_of_the_right_size_with_a_hole_is_reported(clip, hole):
    content = bytearray(Path(ffmpeg(f"-i {clip} -g 1 -movflags +faststart a.mp4")).read_bytes())
    start, end = (int(share * len(content)) for share in hole)
    content[start:end] = bytes(end - start)
    Path("a.mp4").write_bytes(content)
    with pytest.raises(ef.VideoError, match="damaged"):
        frames_of("a.mp4")


@pytest.mark.parametrize("squeeze", ["240:240", "480:120"])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_frames_are_upright_with_square_pixels(clip, squeeze, degrees):
    ffmpeg(f"-i {clip} -frames:v 2 -vf scale={squeeze},setdar=2 squeezed.mp4")
    frame = frames_of(turned("squeezed.mp4", degrees, "turned.mp4"))[0]
    expected = np.rot90(frames_of(clip)[0], degrees // 90)
    assert frame.shape == expected.shape
    assert cv2.absdiff(frame, expected.copy()).mean() < 4


def test_a_missing_codec_is_named(clip):
    Path("odd.avi").write_bytes(
        Path(ffmpeg(f"-i {clip} -c:v mpeg4 a.avi")).read_bytes().replace(b"FMP4", b"ZZZ9")
    )
    with pytest.raises(ef.VideoError, match=r"cannot decode the codec of odd\.avi, ZZZ9"):
        frames_of("odd.avi")


def test_a_missing_encoder_is_named(monkeypatch):
    monkeypatch.setitem(recorder._CONTAINERS, ".webm", ("ZZZ9", b""))
    with pytest.raises(ef.OutputError, match="no ZZZ9 codec"):
        film([stage()], "o.webm")
    assert list(Path().iterdir()) == []


def test_an_opencv_without_ffmpeg_is_named(monkeypatch, clip):
    Path("a.mp4").write_text("what the system's own decoder cannot read")
    monkeypatch.setattr(cv2.videoio_registry, "hasBackend", lambda _: False)
    assert len(frames_of(clip)) == 40
    for source in ("a.mp4", "-"):
        with pytest.raises(ef.VideoError, match="no FFmpeg"):
            ef.open_video(source)
    with pytest.raises(ef.OutputError, match="no FFmpeg"):
        Recorder("o.mp4", 30)


@pytest.mark.parametrize("fps", [119.953, 239.761, 30000 / 1001, 0.2])
def test_any_rate_can_be_written(fps):
    with Recorder("o.mp4", fps) as made:
        for _ in range(3):
            made.write(stage())
    with ef.open_video("o.mp4") as video:
        assert video.fps == pytest.approx(fps, abs=0.01)


def test_a_live_recording_keeps_its_pace_and_leaves_an_outage_out(monkeypatch):
    monkeypatch.setattr(recorder, "_TO_REPEAT", 100)
    with Recorder("o.avi", 10) as made:
        for seconds in (0, 0.01, 0.5, 3600, 3600.5):
            made.write_at(stage(), seconds)
    assert len(frames_of("o.avi")) == 1 + 0 + 5 + 10 + 5


def test_a_browser_plays_the_output(gallery, clip):
    from playwright.sync_api import sync_playwright

    chromium = need_program("chromium", "chromium-browser", "google-chrome")
    done = run("webcam", "--source", clip, "--no-window", "--output", "o.webm")
    assert done.stderr == "Wrote 40 frames to o.webm.\n"
    Path("page.html").write_text('<video src="o.webm" muted></video>')
    play = """video => new Promise((done, fail) => {
        video.onended = () => done([video.videoWidth, video.duration]);
        video.onerror = fail;
        video.play().catch(fail);
    })"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(Path("page.html").absolute().as_uri())
        assert page.eval_on_selector("video", play) == [480, pytest.approx(40 / 30, abs=0.05)]
