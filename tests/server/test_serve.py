"""The ``serve`` command: its address, its port, and its end."""

import os
import signal
import socket
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest
from conftest import posix, run, save

from bench.serving import serving


@posix
@pytest.mark.parametrize(("ending", "stalls"), [("SIGINT", False), ("SIGTERM", True)])
def test_the_demo_opens_a_browser_and_leaves_nothing(ending, stalls):
    (temporary := Path("temporary").absolute()).mkdir()
    (browser := Path("browser").absolute()).write_text('#!/bin/sh\necho "$1" > a && mv a opened')
    browser.chmod(0o700)
    environment = os.environ | {"TMPDIR": str(temporary), "BROWSER": str(browser)}

    def hear_ctrl_c():  # a job in the background is started deaf to it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options = {"env": environment, "stderr": subprocess.PIPE, "preexec_fn": hear_ctrl_c}
    with serving("--demo", **options) as server:
        assert server.address.startswith("http://127.0.0.1:")
        assert len(server.token) >= 32
        assert len(server.call("GET", "people").json) == 12
        assert "six people.jpg" in server.call("GET", "samples").json
        assert list(temporary.iterdir())
        deadline = time.monotonic() + 30
        while not Path("opened").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        assert Path("opened").read_text().strip() == server.address
        with closing(server.connect()) as upload:
            if stalls:
                path = f"/api/identify?token={server.token}"
                upload.request("POST", path, b"half", {"Content-Length": "8"})
                server.call("GET", "status")  # by now the server is waiting for the rest
            server.process.send_signal(getattr(signal, ending))
            assert server.process.wait(30) == 0
        assert "Traceback" not in server.process.stderr.read()
    assert not list(temporary.iterdir())
    assert not Path("gallery.db").exists()


def test_the_token_and_the_options_are_the_users(gallery, orl):
    environment = os.environ | {"EIGENFACES_TOKEN": "a+b&c/d"}
    photo = Path(save(orl[1, 6], "a.png")).read_bytes()
    with serving("--no-open", "--threshold", 0.01, env=environment) as server:
        assert server.token == "a+b&c/d"
        assert server.call("POST", "identify", photo).json[0]["name"] is None
        assert server.call("POST", "identify", photo, threshold=2).json[0]["name"] == "s2"


def test_a_port_in_use_is_an_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run("serve", "--no-open", "--port", port, status=1, timeout=60)
    assert f"port {port} is in use" in done.stderr
    assert not done.stdout


def test_no_other_command_loads_the_web_framework(gallery, orl):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = run("identify", save(orl[0, 6], "a.png"), env=environment)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cv2" in loaded
    assert not loaded & {"fastapi", "pydantic", "starlette", "uvicorn", "eigenfaces.server"}
