"""Cameras (scripted), and streams and pipes (real ones, on loopback)."""

import base64
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from conftest import PROGRAM, need_program, posix, records, run
from staging import film, frames_of, stage

import eigenfaces as ef
from eigenfaces.video import source
from eigenfaces.video.address import may_hold_password, public_name, stream_location
from eigenfaces.video.source import Video

PASSWORD = "hunter2"
LIMIT = 120
"""No test waits longer than this many seconds for anything."""


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def until(condition, steps):
    """Take steps until the condition holds of one, and return that one."""
    deadline = time.monotonic() + LIMIT
    for step in steps:
        if condition(step):
            return step
        assert time.monotonic() < deadline
    pytest.fail("it ended first")


def is_frame(step):
    return step is not None


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        (timer := threading.Timer(LIMIT, process.kill)).start()
        try:
            yield process
        finally:
            timer.cancel()
            process.kill()


def watching(address, *more):
    command = "webcam", "--source", address, "--no-window", "--events", "--format", "jsonl", *more
    return running(*PROGRAM, *command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def next_event(process):
    record = json.loads(process.stdout.readline())
    return record["event"], record["name"]


class Camera:
    """Gives `count` frames that are filled with their number, a hundred a second."""

    def __init__(self, count):
        self.count, self.given, self.released = count, 0, False

    def read(self):
        time.sleep(0.01)
        self.given += 1
        return self.given <= self.count, np.full((4, 4, 3), self.given % 256, np.uint8)

    def get(self, _):
        return 0

    def release(self):
        self.released = True


def test_a_camera_is_read_at_its_newest_frame_and_released():
    camera = Camera(250)
    with Video(camera, "camera 0", live=True) as video:
        frames = iter(video)
        next(frames)
        while camera.given < 30:
            time.sleep(0.01)
        assert next(frames)[0, 0, 0] >= 29
    assert camera.released


@pytest.mark.parametrize(("count", "reason"), [(0, "gives no frames"), (5, "plug it in again")])
def test_a_camera_that_gives_nothing_or_is_unplugged(count, reason):
    camera = Camera(count)
    with (
        pytest.raises(ef.VideoError, match=reason),
        Video(camera, "it", live=True, patience=0.5) as video,
    ):
        list(video)
    assert camera.released


def test_a_camera_is_reopened_after_a_growing_wait_and_its_loss_is_told_once(monkeypatch):
    monkeypatch.setattr(source, "_FIRST_WAIT", 0.1)
    steps, attempts, news = [], [], []

    def reopen():
        attempts.append(len(steps))
        if len(attempts) < 4:
            raise ef.VideoError("unplugged")
        return Camera(10_000)

    first = Camera(3)
    with Video(first, "it", live=True, patience=1, reopen=reopen, notify=news.append) as video:
        until(lambda step: steps.append(step) or len(news) == 2, video.poll())
    assert [after - before for before, after in pairwise(attempts)] == [4, 8, 16]
    assert ["stopped" in each for each in news] == [True, False]
    assert first.released


def test_on_macos_a_camera_is_tried_while_permission_is_asked(monkeypatch):
    answers, news = iter([False, True]), []
    camera = Camera(10_000)
    camera.isOpened = lambda: next(answers)
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: camera)
    monkeypatch.setattr(sys, "platform", "darwin")
    with ef.open_video(0, notify=news.append) as video:
        assert next(iter(video)).shape == (4, 4, 3)
    assert "allow" in news[0]


class Mjpeg(BaseHTTPRequestHandler):
    """A camera that wants a password. Its server's `state` is "on", "stalled" or "off"."""

    def do_GET(self):
        server, secret = self.server, base64.b64encode(f"ada:{PASSWORD}".encode()).decode()
        with suppress(OSError):
            if self.headers["Authorization"] != f"Basic {secret}":
                self.answer(401, "WWW-Authenticate", 'Basic realm="door"')
            elif self.path == "/list.m3u8":  # FFmpeg prints the address of a part that is missing
                self.answer(200, "Content-Type", "application/vnd.apple.mpegurl")
                self.wfile.write(b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\ngone.ts\n")
                self.wfile.write(b"#EXT-X-ENDLIST\n")
            elif self.path == "/clip.mkv":
                self.answer(200, "Content-Type", "video/x-matroska")
                self.wfile.write(Path("clip.mkv").read_bytes())
            elif self.path != "/live" or server.state == "off":
                self.answer(404, "Content-Length", "0")
            else:
                self.answer(200, "Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.send_frames()

    def answer(self, status, *header):
        self.send_response(status)
        self.send_header(*header)
        self.end_headers()

    def send_frames(self):
        for _ in range(30 * LIMIT):
            time.sleep(1 / 30)
            if self.server.state == "off":
                return
            if self.server.state == "on":
                jpeg = cv2.imencode(".jpg", self.server.frame)[1].tobytes()
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
                self.wfile.write(head % len(jpeg) + jpeg + b"\r\n")
                self.server.sent += 1

    def log_message(self, *_):
        pass


@pytest.fixture
def door():
    with ThreadingHTTPServer(("127.0.0.1", 0), Mjpeg) as server:
        server.state, server.frame, server.sent = "on", stage(), 0
        server.root = f"http://ada:{PASSWORD}@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.state = "off"
        server.shutdown()


def test_a_stream_is_read_at_its_newest_frame(door):
    with ef.open_video(f"{door.root}/live") as video:
        frames = iter(video)
        assert (video.live, video.length, next(frames).shape) == (True, None, (240, 480, 3))
        for door.frame, count in ((stage(), 45), (stage() + 100, 45)):
            goal = door.sent + count
            until(lambda _, goal=goal: time.sleep(0.01) or door.sent > goal, range(10**5))
        assert any(frame.mean() > 100 for frame in islice(frames, 3))


@pytest.mark.parametrize("trouble", ["off", "stalled"])
def test_a_stream_that_drops_or_stalls_is_reconnected(door, trouble):
    news = []
    with ef.open_video(f"{door.root}/live", notify=news.append) as video:
        steps = video.poll()
        until(is_frame, steps)
        door.state = trouble
        until(lambda _: news, steps)
        assert video.lost
        assert not any(map(is_frame, islice(steps, 40)))
        door.state, door.frame = "on", np.zeros((120, 160, 3), np.uint8)
        assert until(is_frame, steps).shape == (120, 160, 3)
    assert ["stopped" in each for each in news] == [True, False]
    assert all(f" http://127.0.0.1:{door.server_port} " in each for each in news)
    assert PASSWORD not in repr(video) + video.name


@posix
def test_events_come_at_once_and_go_on_through_an_outage(door, gallery, orl):
    door.frame = stage((orl[1, 5], 100))
    with watching(f"{door.root}/live", "--output", "o.avi") as process:
        assert next_event(process) == ("arrived", "s2")
        door.state = "off"
        assert next_event(process) == ("left", "s2")
        door.state, door.frame = "on", stage((orl[2, 5], 100))[:200, :300]
        assert next_event(process) == ("arrived", "s3")
        process.send_signal(signal.SIGTERM)
        assert next_event(process) == ("left", "s3")
        messages = process.stderr.read()
        assert process.wait() == 0
    assert messages.count("stopped giving frames") == 1
    assert PASSWORD not in messages
    assert {frame.shape for frame in frames_of("o.avi")} == {(240, 480, 3)}


def test_a_file_on_a_server_is_read_whole_and_once(door):
    film([stage()] * 40, "clip.mkv")
    assert len(frames_of(f"{door.root}/clip.mkv")) == 40


def test_no_password_is_printed_by_the_library_or_by_ffmpeg(door):
    script = "import sys, eigenfaces as ef; list(ef.open_video(sys.argv[1]))"
    loud = {"OPENCV_FFMPEG_DEBUG": "1", "OPENCV_FFMPEG_LOGLEVEL": "56", "OPENCV_LOG_LEVEL": "DEBUG"}
    bare = f"http://127.0.0.1:{door.server_port}"
    for address in (f"{door.root}/list.m3u8", f"{bare}/live?user=ada&pwd={PASSWORD}"):
        done = subprocess.run(
            [sys.executable, "-c", script, address],
            capture_output=True,
            text=True,
            env=os.environ | loud,
            timeout=LIMIT,
        )
        assert f"VideoError: {bare} cannot be opened" in done.stderr
        assert PASSWORD not in done.stdout + done.stderr


def test_no_password_is_printed_for_a_mistyped_command(gallery):
    for words, status in (
        ([f"rtsp://ada:{PASSWORD}@127.0.0.1/a"], 2),
        (["--source", f"rtsp:/ada:{PASSWORD}@127.0.0.1/a"], 1),
        (["--source", f"ada:{PASSWORD}@127.0.0.1/{'a' * 5000}"], 1),
    ):
        assert PASSWORD not in run("webcam", "--no-window", *words, status=status).stderr


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("RTSP://ada:se@cret@127.0.0.1:554/a", "rtsp://127.0.0.1:554"),
        ("rtsp://127.0.0.1/user=ada_password=secret_channel=1", "rtsp://127.0.0.1"),
        ("https://[::1]:8443?token=secret", "https://[::1]:8443"),
        ("rtsp://ada:123/secret@127.0.0.1/a", "the rtsp stream"),
        ("http://127.0.0.1/a?pwd=se@cret", "the http stream"),
        ("rtsp://ada:se#cret@127.0.0.1/a", None),
        ("rtsp://ada:secret", None),
        ("ftp://ada:secret@127.0.0.1/a", None),
        ("127.0.0.1/a?user=ada&p=secret", None),
    ],
)
def test_what_is_said_of_an_address(address, name):
    location = stream_location(address)
    assert (location and public_name(location)) == name
    assert may_hold_password(address)


@pytest.mark.parametrize("path", ["me@home.mp4", r"C:\clips\me@home.mp4", "C:/clips/a.mp4"])
def test_a_path_is_not_taken_for_an_address(path):
    assert not may_hold_password(path)


def test_a_real_rtsp_server(gallery, orl):
    mediamtx, ffmpeg = need_program("mediamtx"), need_program("ffmpeg")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    user = {
        "user": "ada",
        "pass": PASSWORD,
        "permissions": [{"action": "publish"}, {"action": "read"}],
    }
    settings = dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": [user],
        "paths": {"door": {}},
    }
    Path("server.yml").write_text(json.dumps(settings))
    address = f"rtsp://ada:{PASSWORD}@127.0.0.1:{port}/door"

    @contextmanager
    def camera(face):
        clip = film([stage((face, 100))] * 30)
        encode = "-c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 15 -rtsp_transport tcp -f rtsp"
        publish = f"-nostdin -v quiet -re -stream_loop {LIMIT} -i {clip} {encode} {address}"
        with running(mediamtx, "server.yml", stdout=subprocess.PIPE) as server:
            until(lambda line: "[RTSP]" in line, server.stdout)
            with running(ffmpeg, *publish.split()):
                until(lambda line: "is publishing" in line, server.stdout)
                yield

    with ExitStack() as stack:
        with camera(orl[1, 5]):
            wrong = address.replace(PASSWORD, PASSWORD + "x")
            refusal = run("webcam", "--source", wrong, "--no-window", status=1).stderr
            process = stack.enter_context(watching(address))
            assert next_event(process) == ("arrived", "s2")
        assert next_event(process) == ("left", "s2")
        with camera(orl[2, 5]):
            assert next_event(process) == ("arrived", "s3")
            process.terminate()
            messages = process.stderr.read()
    assert "password" in refusal
    assert messages.count("stopped giving frames") == 1
    assert PASSWORD not in refusal + messages


@posix
@pytest.mark.parametrize("name", ["-", "/dev/stdin", "fifo"])
def test_a_file_through_a_pipe_gives_every_frame(gallery, orl, name):
    clip = film([stage((orl[1, 5], 100))] * 40, "clip.mkv")
    os.mkfifo("fifo")
    command = "exec cat $0 > fifo" if name == "fifo" else "cat $0"
    with running("sh", "-c", command, clip, stdout=subprocess.PIPE) as writer:
        found = records(
            "webcam", "--source", name, "--no-window", stdin=writer.stdout, timeout=LIMIT
        )
    assert [record["name"] for record in found[2:]] == ["s2"] * 38


def test_a_redirected_file_that_states_no_length_gives_every_frame(gallery, orl):
    Path("bare.mjpeg").write_bytes(cv2.imencode(".jpg", stage((orl[1, 5], 100)))[1].tobytes() * 60)
    with Path("bare.mjpeg").open("rb") as file:
        assert len(records("webcam", "--source", "-", "--no-window", stdin=file)) == 60


@posix
def test_a_live_pipe_that_stalls_is_waited_for_and_ends_with_its_writer(orl):
    os.mkfifo("fifo")
    jpeg, news = cv2.imencode(".jpg", stage((orl[1, 5], 100)))[1].tobytes(), []

    def write():
        with Path("fifo").open("wb", buffering=0) as pipe:
            pipe.write(jpeg * 200)
            until(lambda _: time.sleep(0.05) or news, range(10**5))
            pipe.write(jpeg * 20)

    threading.Thread(target=write, daemon=True).start()
    with ef.open_video("fifo", notify=news.append) as video:
        assert video.live
        assert len(list(video)) >= 2
    assert ["waiting" in each for each in news] == [True, False]


@posix
def test_a_stream_that_is_joined_long_before_a_key_frame(gallery, orl):
    clip = film(stage((orl[1, 5], 100 + n)) for n in range(100))
    encode = f"-v error -i {clip} -c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 90 a.ts"
    subprocess.run([need_program("ffmpeg"), *encode.split()], check=True)
    Path("late.ts").write_bytes(Path("a.ts").read_bytes()[188 * 10 :])
    with running("cat", "late.ts", stdout=subprocess.PIPE) as writer:
        found = records("webcam", "--source", "-", "--no-window", stdin=writer.stdout)
    assert found[0]["candidates"][0]["name"] == "s2"
