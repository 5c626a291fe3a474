"""The HTTP API of a real server, against the commands and the library."""

import os
import re
import subprocess
import zipfile
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO
from pathlib import Path
from urllib.parse import quote, urlsplit

import numpy as np
import pytest
from conftest import ROOT, need_program, posix, records, run, save, scene
from hosting import ODD_NAMES, running, served, server  # noqa: F401
from PIL import Image

import eigenfaces as ef
from eigenfaces.server.sessions import MAX_SESSIONS
from eigenfaces.server.uploads import MAX_BYTES, MAX_FILES


def file(image, name="photo.png"):
    return Path(save(image, name))


def png(image):
    return file(image).read_bytes()


def routes(server):
    paths = server.send("GET", f"/openapi.json?token={server.token}").json["paths"]
    return [(method.upper(), path) for path in paths for method in paths[path]]


def test_the_records_are_those_of_the_commands(server, served, orl):
    party, one, other = (
        file(scene(orl[0, 5], orl[9, 0]), "party.png"),
        file(orl[9, 1], "one.png"),
        file(orl[9, 2], "other.png"),
    )
    Path("bad.png").write_text("no image")
    files, place = [party, Path("bad.png"), one], ("--gallery", served.path)
    identified = server.call("POST", "identify", files, top=2, threshold="inf").json
    assert identified == records(
        "identify", *files, "--top", 2, "--threshold", "inf", *place, status=1
    )
    assert [each["status"] for each in identified] == ["known", "known", "error", "known"]
    assert server.call("POST", "detect", [party]).json == records("detect", party)
    assert [server.call("POST", "verify", [one, other]).json] == records("verify", one, other)
    grouped = server.call("POST", "group", [party, one, other]).json
    assert grouped == records("group", party, one, other, *place)
    assert [each["group"] for each in grouped] == ["s1", "group-1", "group-1", "group-1"]
    assert server.call("GET", "people").json == records("list", *place)
    assert server.call("GET", "people", name="s2").json == records("list", "s2", *place)


@pytest.mark.parametrize("kind", [None, "application/x-www-form-urlencoded", "application/json"])
def test_the_body_is_the_image_under_any_content_type(server, orl, kind):
    headers = {"Authorization": f"bearer {server.token}"} | ({"Content-Type": kind} if kind else {})
    (record,) = server.send("POST", "/api/identify", png(orl[1, 6]), headers).json
    assert (record["file"], record["status"], record["name"]) == ("image", "known", "s2")


def test_the_options_apply(server, orl):
    def reason(image, **options):
        return server.call("POST", "identify", png(image), **options).json[0]["reason"]

    assert reason(orl[1, 6]) is None
    assert reason(orl[1, 6], threshold=0.01) == "far_from_everyone"
    assert reason(orl[1, 6], face_threshold=0.01) == "far_from_face_space"
    assert reason(orl[1, 6], min_face=300) == "no_face_found"
    assert reason(np.zeros((112, 92), np.uint8), cropped="true") != "no_face_found"
    strict, lenient = (
        server.call("POST", "identify", png(orl[1, 6]), false_accept_rate=rate).json[0]["threshold"]
        for rate in (0.001, 0.1)
    )
    assert strict < lenient


@posix
def test_the_manuals_examples_run_and_it_names_every_route(server, served, orl):
    need_program("curl")
    for name, image in {"ada1": orl[6, 0], "ada2": orl[6, 1], "bob": orl[7, 0]}.items():
        save(image, f"{name}.jpg")
    save(scene(orl[6, 2], orl[9, 0]), "party.jpg")
    manual = (ROOT / "docs" / "server.md").read_text("utf-8")
    (script,) = re.findall(r"```sh\n(API=.*?)```", manual, re.DOTALL)
    script = script.replace("127.0.0.1:8765", urlsplit(server.address).netloc)
    environment = os.environ | {"EIGENFACES_TOKEN": server.token, "no_proxy": "127.0.0.1"}
    command = ["sh", "-ec", script.replace("curl ", "curl -fsS ")]
    assert b'"status":"known","name":"Ada"' in subprocess.check_output(command, env=environment)
    assert served.people()[0] == ef.Person("Ada Lovelace", 2)
    assert zipfile.is_zipfile("backup.zip")
    named = set(re.findall(r"`(GET|POST|DELETE) (/[^`]+)`", manual))
    assert {(method, f"/api{path}") for method, path in named} == set(routes(server))


@pytest.mark.parametrize("name", ODD_NAMES)
def test_any_name_works_in_every_route(server, served, orl, name):
    assert server.call("POST", "enroll", png(orl[6, 0]), name=name).json[0]["status"] == "added"
    assert server.call("POST", "identify", png(orl[6, 0])).json[0]["name"] == name
    in_path = f"people/{quote(name, safe='')}"
    (stored,) = server.call("GET", in_path).json
    picture = Image.open(BytesIO(server.call("GET", "crop", name=name, face=stored["id"]).content))
    np.testing.assert_array_equal(picture, served.crops(name)[0].crop)
    assert server.call("POST", "rename", old=name, new="x").json == {"name": "x", "faces": 1}
    assert server.call("POST", "move", name="x", face=stored["id"], other=name).status == 200
    assert server.call("POST", "merge", name="s1", into=name).json == {"name": name, "faces": 5}
    assert server.call("POST", "remove", name=name, face=stored["id"]).json["faces"] == 1
    assert server.call("DELETE", in_path).json == {"name": name, "faces": 5}
    assert [person.name for person in served.people()] == ["s2", "s3", "s4", "s5"]


def test_an_export_restores_the_gallery(server, served):
    served.rename("s1", "../a/b")
    zipfile.ZipFile(BytesIO(server.call("GET", "export").content)).extractall("backup")
    (restored := ef.Gallery("restored.db")).enroll_people("backup")
    assert restored.people() == served.people()


def test_a_change_by_the_command_line_shows_at_once(server, served, orl):
    before = server.call("GET", "status").json["revision"]
    assert server.call("POST", "identify", png(orl[1, 6])).json[0]["name"] == "s2"
    run("rename", "s2", "Ada", "--gallery", served.path)
    assert server.call("POST", "identify", png(orl[1, 6])).json[0]["name"] == "Ada"
    assert server.call("GET", "status").json["revision"] != before


def test_with_no_gallery_only_enrolling_makes_one(server, served, orl):
    served.path.unlink()
    assert server.call("GET", "people").json == server.call("GET", "warnings").json == []
    assert server.call("POST", "identify", png(orl[0, 0])).status == 409
    (face,) = server.call("POST", "scan", png(orl[0, 0])).json["faces"]
    assert face["reason"] == "nobody_enrolled"
    assert not served.path.exists()
    server.call("POST", "enroll", b64decode(face["crop"]), name="Ada")
    # The crop stands for its photo.
    assert served.enroll("Ada", orl[0, 0])[0].status == "duplicate"


@pytest.mark.parametrize(
    ("method", "route", "body", "query", "status", "words"),
    [
        ("POST", "identify", None, {}, 400, "no image"),
        ("POST", "identify", b"GIF89a", {"file": "a.gif"}, 422, "a.gif: not an image"),
        ("POST", "identify", b"start.db", {}, 422, "not an image"),
        ("POST", "identify", "face", {"threshold": "nan"}, 400, "threshold"),
        ("POST", "identify", "face", {"min_face": 10**400}, 400, "min_face"),
        ("POST", "identify", "face", {"gallery": "start.db"}, 400, "no parameter 'gallery'"),
        ("GET", "identify", None, {}, 405, "/openapi.json"),
        ("POST", "verify", "face", {}, 400, "two images"),
        ("POST", "enroll", "face", {}, 400, "name is missing"),
        ("POST", "enroll", "face", {"name": "a\nb"}, 400, "cannot be a name"),
        ("POST", "enroll", "two", {"name": "Ada"}, 422, "2 faces"),
        ("POST", "rename", None, {"old": "s1", "new": "s2"}, 409, "enrolled already"),
        ("POST", "remove", None, {"name": "Ada"}, 404, "nobody named"),
        ("DELETE", "people/s1", None, {"faec": 1}, 400, "no parameter 'faec'"),
        ("DELETE", "people/s1", b"face=1", {}, 400, "takes no body"),
        ("POST", "remove", b'{"face": 1}', {"name": "s1"}, 400, "takes no body"),
        ("POST", "train", b"method=eigen", {}, 400, "takes no body"),
        ("POST", "enroll", "face", {"name": "Zoë".encode("latin-1")}, 400, "not UTF-8"),
        ("GET", "crop", None, {"name": "s1", "face": 10**30}, 404, "no face"),
        ("POST", "train", None, {"features": "/any/file.onnx"}, 400, "features"),
        ("POST", "train", None, {"components": 5}, 400, "fixed"),
        ("POST", "live/none", "face", {}, 404, "has ended"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(
    server, served, orl, method, route, body, query, status, words
):
    images = {"face": orl[6, 0], "two": scene(orl[6, 0], orl[7, 0])}
    before = served.revision
    answer = server.call(method, route, png(images[body]) if body in images else body, **query)
    assert (answer.status, served.revision) == (status, before)
    assert words in answer.json["error"]


def test_no_route_passes_over_a_parameter(server, served, orl):
    for method, path in routes(server):
        body = png(orl[0, 6]) if method == "POST" else None
        answer = server.call(method, path.removeprefix("/api/"), body, odd=1)
        if "takes no body" in answer.json["error"]:
            answer = server.call(method, path.removeprefix("/api/"), odd=1)
        assert "no parameter 'odd'" in answer.json["error"], path
    twice = server.send("POST", f"/api/remove?name=s1&token={server.token}&name=s2")
    assert (twice.status, len(served.people())) == (400, 5)


def test_a_form_that_is_broken_or_too_long_is_refused(server):
    form = {"Content-Type": "multipart/form-data; boundary=part"}
    part = b'--part\r\nContent-Disposition: form-data; name="name"%b\r\n\r\nAda\r\n'
    for body, words in (
        (b"rubbish", "cannot be read"),
        (part % b'; filename="a"' * 2, "closing boundary"),
        (part % b"" + b"--part--", "parameters go in the address"),
        (part % b'; filename="a"' * (MAX_FILES + 1) + b"--part--", str(MAX_FILES)),
    ):
        answer = server.send("POST", f"/api/detect?token={server.token}", body, form)
        assert answer.status == 400
        assert words in answer.json["error"]


def test_a_large_upload_is_refused_whether_or_not_it_states_its_length(server):
    path = f"/api/identify?token={server.token}"
    assert server.send("POST", path, None, {"Content-Length": str(MAX_BYTES + 1)}).status == 413
    chunks = (bytes(2**20) for _ in range(MAX_BYTES // 2**20 + 1))
    assert server.send("POST", path, chunks).status == 413


def test_an_upload_that_is_cut_off_stores_nothing(server, served, orl):
    with closing(server.connect()) as connection:
        path = f"/api/enroll?name=Ada&token={server.token}"
        connection.request("POST", path, png(orl[6, 0]), {"Content-Length": "1000000"})
    assert len(server.call("GET", "people").json) == 5


def test_no_photo_is_kept(server, served, orl):
    photo = file(np.kron(orl[0, 6], np.ones((12, 12), np.uint8)), "large.bmp")
    for route in ("identify", "scan", "face-space"):
        assert server.call("POST", route, [photo]).status == 200
    assert server.call("GET", "export").status == 200
    kept = {each.name for each in served.path.parent.rglob("*")}
    assert kept == {"gallery.db", "start.db", "log", "temporary"}


def test_eight_clients_at_once_lose_nothing(server, served, orl):
    photos = [[png(photo) for photo in person[:3]] for person in orl[10:18]]

    def client(number):
        for photo in photos[number]:
            assert server.call("POST", "enroll", photo, name=f"c{number}").status == 200
            assert server.call("POST", "identify", photo).json[0]["name"] == f"c{number}"

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(client, range(8)))
    assert served.people()[:8] == [ef.Person(f"c{number}", 3) for number in range(8)]


def test_a_misfiled_photo_is_warned_of_until_it_is_moved(server, served, orl):
    assert server.call("GET", "warnings").json == []
    (added,) = served.enroll("s1", orl[1, 6])
    (warning,) = server.call("GET", "warnings").json
    assert warning == {"face": added.face, "name": "s1", "notes": list(added.notes)}
    assert "looks like s2" in warning["notes"]
    served.move("s1", "s2", face=added.face)
    assert server.call("GET", "warnings").json == []


def test_review_groups_strangers_but_never_two_of_one_photo(server, orl):
    crops = []
    for n, image in enumerate([orl[1, 6], orl[13, 0], orl[13, 1]]):
        (face,) = server.call("POST", "scan", png(image)).json["faces"]
        crops.append(Path(f"{n}.png"))
        crops[-1].write_bytes(b64decode(face["crop"]))
    answer = server.call("POST", "review", crops).json
    assert [(each["name"], each["group"]) for each in answer] == [
        ("s2", None),
        *[(None, "group-1")] * 2,
    ]
    assert [each["group"] for each in server.call("POST", "review", crops[1:2] * 2).json] == [
        None
    ] * 2


def test_trying_a_method_changes_nothing_and_shows_what_training_would(server, served):
    before, settings = served.revision, {"method": "eigen", "components": 7}
    tried = server.call("POST", "face-space", **settings).json
    held_out = server.call("GET", "holdout", threshold="inf", **settings).json
    assert (served.revision, len(tried["face_space"]["weights"])) == (before, 7)
    assert {(each["person"], each["member"]) for each in held_out} == {
        (f"s{n}", n != 4) for n in range(1, 6)
    }
    assert all(each["distance"] > 0.1 and each["name"] not in (None, "s4") for each in held_out)
    server.call("POST", "train", **settings)
    assert server.call("POST", "face-space").json == tried
    assert server.call("POST", "train", false_accept_rate=0.1).json["false_accept_rate"] == 0.1
    assert served.settings == ef.TrainingSettings("eigen", 7, false_accept_rate=0.1)


def test_a_live_frame_is_rebuilt_as_the_library_rebuilds_it(server, served, orl):
    model, frame = served.train("eigen"), png(scene(orl[1, 0]))
    route = f"live/{server.call('POST', 'live').json['id']}"
    first, _, last = (server.call("POST", route, frame, components=4).json for _ in range(3))
    assert [face["name"] for face in last["faces"]] == ["s2"]
    rebuilt = np.frombuffer(b64decode(first["reconstruction"]["rebuilt"]), np.uint8)
    np.testing.assert_allclose(
        rebuilt, 255 * model.reconstruct(frame, 4).ravel().clip(0, 1), atol=3
    )
    assert server.call("DELETE", route).status == 204
    assert server.call("POST", route, frame).status == 404


def test_live_sessions_are_limited(server):
    answers = [server.call("POST", "live") for _ in range(MAX_SESSIONS + 1)]
    assert [answer.status for answer in answers] == [201] * MAX_SESSIONS + [429]
    for answer in answers[:-1]:
        server.call("DELETE", f"live/{answer.json['id']}")


def test_every_request_needs_the_token(server, served):
    page = server.send("GET", f"/?token={server.token}")
    cookie = {"Cookie": page.headers["Set-Cookie"].partition(";")[0]}
    assert server.token not in cookie["Cookie"]
    api = [("GET", "/openapi.json"), ("GET", "/nowhere"), *routes(server)]
    files = [("GET", "/"), ("GET", "/static/main.js")]
    for method, path in api + files:
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}):
            assert server.send(method, f"{path}?name=s1&token=", None, headers).status == 401
    assert {server.send(*each, None, cookie).status for each in api} == {401}
    assert {server.send(*each, None, cookie).status for each in files} == {200}
    assert server.send("GET", "/?token=wrong", None, cookie).status == 401
    for path in ("/static/../api/people", "/static/..%2Fapp.py", "/static/explain.html"):
        assert server.send("GET", path, None, cookie).status == 404
    assert len(served.people()) == 5


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}],
)
def test_another_site_is_refused_even_with_the_token(server, served, headers):
    answer = server.send("POST", f"/api/remove?name=s1&token={server.token}", None, headers)
    assert (answer.status, len(served.people())) == (403, 5)
    assert "Access-Control-Allow-Origin" not in answer.headers
