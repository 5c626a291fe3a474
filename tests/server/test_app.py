"""The app in Chromium, from end to end, with a shared clip as its camera."""

import os
import re
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from conftest import need_program, save, scene
from hosting import ODD_NAMES, running, served, server  # noqa: F401
from playwright.sync_api import expect, sync_playwright

import eigenfaces as ef
from bench.serving import camera_arguments, serving

MARKUP = ODD_NAMES[2]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = need_program("chromium", "chromium-browser", "google-chrome")
    camera = ["--use-fake-device-for-media-stream"]
    if data := os.environ.get("EIGENFACES_DATA"):
        clip = Path(data, "video", "one-person-a.mkv")
        camera = camera_arguments(clip, tmp_path_factory.mktemp("camera"))
    options = {"executable_path": program, "args": [*camera, "--deny-permission-prompts"]}
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A phone's screen. A script error, a blocked resource or any outside request is a failure."""
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        page, trouble = context.new_page(), []
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.on("console", lambda m: "Failed to load resource" in m.text or trouble.append(m.text))
        context.route(
            re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda r: trouble.append(r.request.url)
        )
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert trouble == []


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def answer(page, text, confirm):
    """Fill in the open dialog, and wait for it to close."""
    if text is not None:
        page.locator("dialog input").fill(text)
    press(page.locator("dialog"), confirm)
    expect(page.locator("dialog")).to_have_count(0)


def add_photos(page, files, button="Add photos"):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(files)


def picture(page, selector):
    return page.eval_on_selector(selector, "canvas => canvas.toDataURL()")


@pytest.mark.usefixtures("data")
def test_a_newcomer_enrolls_from_the_camera_and_is_named(page, server, served):
    served.path.unlink()
    page.context.grant_permissions(["camera"])
    page.goto(server.address)
    expect(page.locator(".cover")).to_contain_text("Nobody is enrolled yet")
    press(page, "Start the camera")
    expect(page.locator(".box")).to_have_text("Unknown")
    page.get_by_label("Your name").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".guide")).to_contain_text(re.compile("[1-7] of 8 views"))
    first = picture(page, ".pair figure:last-child canvas")
    expect(page.locator(".box.known")).to_have_text(MARKUP)
    assert served.people() == [ef.Person(MARKUP, 8)]
    assert picture(page, ".pair figure:last-child canvas") != first
    expect(page.locator(".meter .numbers")).to_have_text([re.compile(r"\d ≤ \d")] * 2)
    page.get_by_role("slider", name="Eigenfaces used").press("Home")
    expect(page.locator(".bars .unused")).to_have_count(8)

    # While a frame goes unanswered, no other is sent.
    held = []
    page.route("**/api/live/*", lambda route: held.append(route))
    while not held:
        page.wait_for_timeout(20)
    page.wait_for_timeout(300)
    assert len(held) == 1
    track = page.evaluate_handle("document.querySelector('video').srcObject.getTracks()[0]")
    page.get_by_role("link", name="People").click()
    expect(page.locator(".person b")).to_have_text(MARKUP)
    assert track.evaluate("track => track.readyState") == "ended"
    held[0].abort()


def test_an_empty_gallery_and_a_refused_camera_say_what_to_do(page, server, served):
    served.path.unlink()
    page.goto(server.address)
    assert "token" not in page.url
    press(page, "Start the camera")
    expect(page.locator(".cover")).to_contain_text("Allow it in this site's settings")
    for screen, words in {
        "Photos": "Drop photos or a folder here",
        "People": "Nobody is enrolled yet",
        "Face space": "There are no faces to show yet",
    }.items():
        page.get_by_role("link", name=screen, exact=True).press("Enter")
        expect(page.get_by_role("heading", name=words)).to_be_visible()
        expect(page.locator("h1")).to_be_focused()
    page.reload()
    expect(page.locator("h1")).to_have_text("Face space")


def test_faces_in_photos_are_named_singly_by_suggestion_and_by_group(page, server, served, orl):
    save(scene(orl[1, 6], orl[13, 0], orl[20, 0]), "photos/party.png")
    for n in (1, 2):
        save(orl[13, n], f"photos/more/{n}.pgm")
    save(orl[0, 6], "photos/likely.png")
    Path("photos/notes.txt").write_text("passed over")
    page.goto(f"{server.address}#photos")
    add_photos(page, "photos", "Add a folder")
    add_photos(page, {"name": "<b>bad.jpg", "mimeType": "image/jpeg", "buffer": b"no"})
    expect(page.locator(".photo")).to_have_count(5)
    expect(page.locator(".photo:has(.fault)")).to_contain_text(
        re.compile("Not an image.*<b>bad.jpg")
    )
    party = page.locator(".photo", has_text="party.png")
    expect(party.locator(".chip b")).to_have_text(["s2", "Unknown", "Unknown"])
    expect(party.locator(".chip small").last).to_have_text("far from everyone")

    group = page.locator(".group", has_text="Someone new, in 3 photos")
    group.get_by_label("Include the face in party.png").uncheck()
    group.get_by_label("Name this person").fill(MARKUP)
    press(group, "Name all")
    expect(party.locator(".chip b")).to_have_text(["s2", MARKUP, "Unknown"])
    assert [face.source for face in served.faces(MARKUP)] == ["1.pgm", "2.pgm"]

    press(page.locator(".group", has_text="Is this s1?"), "Yes, confirm")
    undo = page.locator(".toast", has_text="Added 1 face to s1")
    expect(undo).to_be_visible()
    assert len(served.faces("s1")) == 6
    press(undo, "Undo")
    expect(page.locator(".group", has_text="Is this s1?")).to_be_visible()
    assert len(served.faces("s1")) == 5

    for name in ("Cyd", "Cy"):  # the second name corrects the first
        party.locator(".box").last.click()
        answer(page, name, "Name this face")
        expect(party.locator(".chip b").last).to_have_text(name)
    assert [person.name for person in served.people()][:3] == [MARKUP, "Cy", "s1"]


def test_a_dropped_photo_is_read_and_a_slow_job_says_so(page, server, orl):
    page.goto(server.address)
    expect(page.locator("h1")).to_have_text("Live")
    held = []
    page.route("**/api/review*", lambda route: held.append(route))
    drop = """bytes => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], "a.png"));
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, list(Path(save(orl[1, 6], "a.png")).read_bytes()))
    expect(page.locator(".chip b")).to_have_text("s2")
    expect(page.locator(".toast.busy")).to_contain_text("Comparing faces")
    for route in held:
        route.continue_()
    page.unroute("**/api/review*")
    expect(page.locator(".toast.busy")).to_have_count(0)


def test_people_are_changed_and_follow_the_library(page, server, served, orl):
    page.goto(f"{server.address}#people")
    expect(page.locator(".person")).to_have_count(5)
    served.enroll("s1", orl[1, 6])
    served.rename("s3", "..")
    expect(page.locator(".doubts")).to_contain_text("Looks like s2")
    page.locator(".doubts").get_by_role("button", name="Move").first.click()
    answer(page, "s2", "Move")
    expect(page.locator(".doubts")).to_be_hidden()

    page.get_by_label("Search people").fill(".")
    page.locator(".person").click()
    expect(page.locator(".face")).to_have_count(5)
    press(page, "Rename")
    page.locator("dialog input").fill("s1")
    page.keyboard.press("Enter")
    expect(page.locator("dialog .fault")).to_contain_text("enrolled already")
    answer(page, ODD_NAMES[3], "Rename")
    expect(page.locator("h1")).to_have_text(ODD_NAMES[3])
    press(page, "Merge")
    page.locator("dialog input").fill("s9")
    page.keyboard.press("Enter")
    expect(page.locator("dialog .fault")).to_contain_text("Choose one from the list")
    answer(page, "s4", "Merge")
    expect(page.locator(".face")).to_have_count(10)
    press(page, "Remove")
    page.keyboard.press("Enter")  # the focus starts on Cancel
    expect(page.locator("dialog")).to_have_count(0)
    assert len(served.faces("s4")) == 10
    press(page, "Remove")
    answer(page, None, "Remove")
    assert served.people() == [ef.Person("s1", 5), ef.Person("s2", 6), ef.Person("s5", 5)]
    with page.expect_download() as download:
        press(page, "Export")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert sum(name.endswith(".png") for name in archive.namelist()) == 16


def test_face_space_shows_what_a_setting_does_before_it_is_used(page, server, served):
    served.rename("s2", MARKUP)
    page.goto(f"{server.address}#space")
    expect(page.locator(".face-space-map ul")).to_contain_text(MARKUP)
    shipped = picture(page, "canvas.mean")
    page.get_by_role("radio", name="The textbook method").check()
    expect(page.locator(".parts")).to_contain_text("24 eigenfaces of this gallery")
    assert picture(page, "canvas.mean") != shipped
    page.get_by_role("slider", name="Eigenfaces kept").fill("3")
    expect(page.locator("canvas.eigenface")).to_have_count(3)
    for key, named in (("End", "5 of 5"), ("Home", "0 of 5")):
        page.get_by_role("slider", name="Threshold", exact=True).press(key)
        expect(page.locator(".score", has_text="strangers")).to_contain_text(named)
    assert served.method == "pretrained"
    press(page, "Use for this gallery")
    answer(page, None, "Use them")
    assert served.settings == ef.TrainingSettings("eigen", 3)
    served.train("eigen", features="lbp")
    expect(page.get_by_role("radio", name="Eigen on lbp")).to_be_checked()
    add_photos(page, save(np.zeros((99, 99), np.uint8), "dark.png"), "Follow a photo of your own")
    expect(page.locator(".parts")).to_contain_text("An enrolled face is shown in its place")


def test_another_site_can_neither_read_nor_change_anything(page, server, served):
    page.goto(server.address)
    expect(page.locator("#summary")).to_contain_text("5 people")
    Path("index.html").write_text("<title>another site</title>")
    handler = partial(SimpleHTTPRequestHandler, directory=Path.cwd())
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        other = page.context.new_page()
        other.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
    attempts = """async app => {
      const options = { credentials: "include" };
      const change = { ...options, method: "POST", mode: "no-cors" };
      await fetch(`${app}/api/remove?name=s1`, change).catch(() => {});
      const image = Object.assign(new Image(), { src: `${app}/api/crop?name=s1` });
      const frame = Object.assign(document.createElement("iframe"), { src: app });
      await new Promise((onload) => document.body.append(Object.assign(frame, { onload })));
      const reads = await Promise.allSettled([fetch(`${app}/api/people`, options), image.decode()]);
      return reads.map((read) => read.status);
    }"""
    assert other.evaluate(attempts, server.address.partition("/?")[0]) == ["rejected"] * 2
    assert other.frames[1].locator("nav").count() == 0
    assert len(served.people()) == 5


def test_the_demo_needs_no_camera_and_a_stopped_server_is_told(page):
    with serving("--no-open", "--demo") as demo:
        page.goto(demo.address)
        expect(page.locator(".group", has_text="Someone new")).to_have_count(2)
        expect(page.locator("#credit")).to_contain_text("AT&T Laboratories Cambridge")
        page.get_by_role("link", name="Live").click()
        press(page, "Play the sample faces")
        expect(page.locator(".stage .box.known").first).to_have_text(re.compile(r"s\d+"))
    expect(page.locator("#outage")).to_contain_text("Run eigenfaces serve again")
    page.get_by_role("link", name="Photos").click()
    add_photos(page, {"name": "good.jpg", "mimeType": "image/jpeg", "buffer": b"never sent"})
    expect(page.locator(".photo .fault")).to_contain_text("Add this photo again")
