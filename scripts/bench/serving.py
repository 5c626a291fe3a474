"""A real server, a client for it, and a camera for Chromium: for its benchmark and its tests."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

import cv2

import eigenfaces as ef


class Answer(NamedTuple):
    status: int
    headers: HTTPMessage
    content: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.content)


@dataclass(frozen=True)
class Served:
    """A running ``eigenfaces serve``, and the address that it printed."""

    process: subprocess.Popen[str]
    address: str

    @property
    def token(self) -> str:
        return parse_qs(urlsplit(self.address).query)["token"][0]

    def connect(self) -> HTTPConnection:
        return HTTPConnection(urlsplit(self.address).netloc, timeout=60)

    def send(
        self, method: str, path: str, body: Any = None, headers: Mapping[str, str] | None = None
    ) -> Answer:
        """One request, with just these headers."""
        with closing(self.connect()) as connection:
            connection.request(method, path, body, dict(headers or {}))
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def call(
        self, method: str, route: str, body: bytes | list[Path] | None = None, /, **query: object
    ) -> Answer:
        """A call to the API. A list of files is sent as a form."""
        headers = {"Authorization": f"Bearer {self.token}"}
        if isinstance(body, list):
            head = '--part\r\nContent-Disposition: form-data; name="image"; filename="{}"\r\n\r\n'
            parts = [head.format(file).encode() + file.read_bytes() + b"\r\n" for file in body]
            body = b"".join([*parts, b"--part--\r\n"])
            headers["Content-Type"] = "multipart/form-data; boundary=part"
        return self.send(method, f"/api/{route}?{urlencode(query)}", body, headers)


@contextmanager
def serving(*arguments: object, **options: Any) -> Iterator[Served]:
    """Run the command on a free port. The options are those of `subprocess.Popen`."""
    command = [sys.executable, "-m", "eigenfaces", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            assert process.stdout is not None
            if not (address := process.stdout.readline().strip()):
                raise RuntimeError("the server did not start")
            yield Served(process, address)
        finally:
            process.terminate()


def camera_arguments(clip: Path, folder: Path) -> list[str]:
    """Chromium's arguments for a camera that plays a clip in a loop, at 30 frames a second."""
    with ef.open_video(clip) as video:
        frames = [cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420) for frame in video]
    height, width = frames[0].shape[0] * 2 // 3, frames[0].shape[1]
    with (file := folder / "camera.y4m").open("wb") as stream:
        stream.write(f"YUV4MPEG2 W{width} H{height} F30:1 Ip A1:1 C420jpeg\n".encode())
        stream.writelines(b"FRAME\n" + frame.tobytes() for frame in frames)
    return ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={file}"]
