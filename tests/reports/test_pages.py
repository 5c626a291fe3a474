"""The pages in a real browser."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import need_program, run, save
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage.data import coffee

import eigenfaces as ef

ANN = "<b>Ann</b> </script> $x^$"


@pytest.fixture(scope="module")
def browser():
    program = need_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def on_a_phone(browser, file):
    page, address, trouble = (
        browser.new_page(viewport={"width": 360, "height": 740}),
        Path(file).absolute().as_uri(),
        [],
    )
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on(
        "request", lambda r: r.url == address or r.url.startswith("data:") or trouble.append(r.url)
    )
    page.goto(address)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    yield page
    assert trouble == []
    page.close()


@pytest.mark.parametrize("method", ["eigen", "fisher", "robust", "pretrained"])
def test_the_explanation(browser, gallery, orl, method):
    gallery.rename("s2", ANN)
    gallery.train(method)
    run("explain", save(orl[1, 0], "probe.png"), "--output", "page.html")
    with on_a_phone(browser, "page.html") as page:

        def picture(canvas):
            return page.evaluate("id => document.getElementById(id).toDataURL()", canvas)

        assert ANN in page.inner_text("#nearest")
        assert page.locator("b b").count() == 0
        space = "Pixel space" if method in ("eigen", "fisher") else "Gradient space"
        assert space in page.locator(".space").first.inner_text()
        seen = []
        for key in ("Home", "ArrowRight", "End"):
            page.press("#components", key)
            seen.append((float(page.inner_text("#residual")), picture("rebuilt")))
        assert seen[0][0] >= seen[1][0] > seen[2][0]
        assert len({image for _, image in seen}) == 3
        still = picture("moved")
        page.locator(".move").first.press("End")
        assert picture("moved") != still
        page.click("#reset")
        assert picture("moved") == still


def test_the_report(browser, orl):
    for person, name in enumerate(["<img src=x>", "<b>Ann", "c", "d"]):
        for photo in range(4):
            save(orl[person if photo < 3 else (person + 1) % 4, photo], f"set/{name}/{photo}.png")
    run("evaluate", "set", "--protocol", "first:3", "--report", "report.html")
    with on_a_phone(browser, "report.html") as page:
        assert page.locator("#comparison tbody tr").count() == 4
        assert page.locator("details").last.locator(".mistake").count() == 4
        assert page.locator(".mistake").first.locator("img").count() == 3
        assert "was <b>Ann" in page.inner_text("body")


@pytest.mark.parametrize("kind", ["png", "svg"])
def test_figures_are_saved_even_for_one_face_and_no_probe(orl, kind):
    ef.Gallery().enroll("李", orl[0, 0], cropped=True)
    done = run("explain", "--figures", "f", "--figure-format", kind)
    assert "Warning" not in done.stderr
    assert len(files := list(Path("f").glob(f"*.{kind}"))) == 5
    assert (
        b"<svg" in files[0].read_bytes()
        if kind == "svg"
        else Image.open(files[0]).copy().width > 300
    )


def test_a_probe_with_no_face_is_explained(gallery):
    run("explain", save(coffee(), "cup.png"))
    assert "<b>not a face</b>" in Path("explain.html").read_text("utf-8")
