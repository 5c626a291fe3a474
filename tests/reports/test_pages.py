"""The pages in a real browser."""

import warnings
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import need_program, run, scene
from PIL import Image
from playwright.sync_api import sync_playwright
from skimage.data import coffee

import eigenfaces as ef
from eigenfaces.recognition.match import STATUSES
from eigenfaces.reports import lesson
from eigenfaces.reports.curves import curves
from eigenfaces.reports.explain import explanation_figures, write_explanation
from eigenfaces.reports.figures import chart, render, set_name
from eigenfaces.reports.study import study_gallery

ANN = "<b>Ann</b> </script> $x^$"


@pytest.fixture(scope="module")
def browser():
    program = need_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def on_a_phone(browser, file, **options):
    page = browser.new_page(viewport={"width": 360, "height": 740}, **options)
    address, trouble = Path(file).absolute().as_uri(), []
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


def explained(gallery, image, **options):
    study = study_gallery(gallery, image, **options)
    write_explanation(study, "page.html")
    return study


def picture(page, name):
    return page.eval_on_selector(f"canvas.{name}", "canvas => canvas.toDataURL()")


@pytest.mark.parametrize(
    ("method", "features", "space"),
    [
        ("eigen", None, "Pixel space"),
        ("fisher", "lbp", "Pattern space"),
        ("pretrained", None, "Gradient space"),
    ],
)
def test_the_explanation(browser, gallery, orl, method, features, space):
    gallery.rename("s2", ANN)
    gallery.train(method, features=features)
    explained(gallery, orl[1, 0])
    with on_a_phone(browser, "page.html") as page:
        assert page.inner_text("body").startswith(f"the image is {ANN}, because ")
        assert ANN in page.inner_text("#nearest .named")
        assert ANN in page.inner_text(".face-space-map ul")
        assert page.locator("b b").count() == 0
        assert space in page.locator(".space").first.inner_text()
        assert picture(page, "rebuilt") == picture(page, "mean")
        seen = []
        for key in ("Home", "ArrowRight", "End"):
            page.get_by_role("slider", name="Eigenfaces used").press(key)
            seen.append((float(page.inner_text(".residual")), picture(page, "rebuilt")))
            assert picture(page, "moved") == seen[-1][1]
        assert seen[0][0] >= seen[1][0] > seen[2][0]
        assert len({image for _, image in seen}) == 3
        page.get_by_role("slider", name="Eigenface 1", exact=True).press("End")
        assert picture(page, "moved") != seen[-1][1]
        page.click(".reset")
        assert picture(page, "moved") == seen[-1][1]


def test_the_sliders_and_weights_agree_after_back(browser, gallery, orl):
    gallery.train("eigen")
    study = explained(gallery, orl[1, 0])
    with on_a_phone(browser, "page.html") as page:
        page.fill(".components", "3")
        terms = [each.split(" u")[0] for each in page.locator(".used").all_inner_texts()[1:]]
        weights = [float(term.replace("−", "-").replace(" ", "")) for term in terms]
        assert weights == pytest.approx(study.model.project(orl[1, 0])[:3], rel=0.01)
        page.goto("about:blank")
        page.go_back()
        page.wait_for_timeout(100)
        assert page.locator(".used").count() == 1 + int(page.input_value(".components"))
        assert picture(page, "moved") == picture(page, "rebuilt")


def test_a_model_on_the_users_own_features_is_explained(gallery, orl):
    names = ["a"] * 3 + ["b"] * 3
    model = ef.train(orl[:2, :3].reshape(6, 112, 92), names, method="eigen", features=np.sort).model
    study = explained(ef.Gallery(model=model), orl[1, 0])
    assert "Your function turns" in Path("page.html").read_text("utf-8")
    assert len(explanation_figures(study)) == 6


def test_several_faces_or_none_are_told_and_shown(browser, gallery, orl):
    for image, opening, told in (
        (scene(orl[0, 0], orl[1, 0]), "The largest face in the image is s", "holds 2 faces"),
        (coffee(), "the image is not a face, because the detector found none", "No face was"),
    ):
        explained(gallery, image)
        with on_a_phone(browser, "page.html") as page:
            assert page.inner_text("#verdict").startswith(opening)
            assert told in page.inner_text("#found")
            assert page.is_visible("#photo")


@pytest.mark.parametrize(
    ("reason", "outcomes"),
    [
        (None, ["named", "not the nearest", "too far"]),
        ("ambiguous", ["tied", "tied", "too far"]),
        ("not_face_like", []),
        ("far_from_face_space", []),
    ],
)
def test_nearness_alone_never_draws_a_name(browser, gallery, orl, reason, outcomes):
    study = study_gallery(gallery, orl[0, 0])
    near = tuple(map(ef.Candidate, ("s1", "s2", "s3"), (0.2, 0.2001, 0.9)))
    status, name = STATUSES[reason], None if reason else "s1"
    match = ef.Match(status, name, 0.2, 0.5, 1, None, near, face_threshold=0.9999, reason=reason)
    write_explanation(replace(study, match=match), "page.html")
    with on_a_phone(browser, "page.html") as page:
        bars = page.locator("#nearest .bar").all_inner_texts()
        assert [text.strip().split(", ")[-1] for text in bars] == outcomes
        if reason == "far_from_face_space":
            assert "1.0000 from face space, beyond the limit of 0.9999" in page.inner_text("h1")


def test_the_report(browser, orl):
    names = [name for name in ["<img src=x>", "<b>Ann", "c", "d"] for _ in range(4)]
    images = [orl[(n // 4 + (n % 4 == 3)) % 4, n % 4] for n in range(16)]
    options = {"protocol": "first:3", "cropped": True, "report": "report.html"}
    ef.evaluate(images, names, methods=["eigen", "pretrained"], **options)
    with on_a_phone(browser, "report.html", color_scheme="dark") as page:
        assert page.locator("#comparison tbody tr").count() == 2
        assert page.locator("[data-method=pretrained] .mistake").count() == 4
        assert page.locator(".mistake").first.locator("img").count() == 3
        assert "was <b>Ann" in page.inner_text("body")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(26, 26, 26)"
        assert page.eval_on_selector(".scroll", "box => (box.scrollLeft = 999, box.scrollLeft)") > 0
        assert page.locator("#comparison tbody th").first.bounding_box()["x"] >= 0


def test_a_shuffled_run_says_so_first(browser, orl_folder):
    options = "--method", "eigen", "--cropped", "--protocol", "first:5", "--report", "report.html"
    assert run("evaluate", orl_folder, "--shuffle-labels", *options).stdout.startswith("LABELS SH")
    with on_a_phone(browser, "report.html") as page:
        assert page.inner_text("body").startswith("LABELS SHUFFLED")


def test_tied_curves_differ_in_more_than_color(orl_set):
    methods = {"one": "eigen", "_other": "eigen"}
    for curve in curves(ef.evaluate(orl_set, protocol="first:2", methods=methods)).values():
        under, over = (line for line in curve.figure.axes[0].lines if line.get_label().isdigit())
        np.testing.assert_array_equal(under.get_ydata(), over.get_ydata())
        assert under.get_linewidth() > over.get_linewidth()
        assert under.get_marker() != over.get_marker()
        assert under.get_markevery() != over.get_markevery()
        assert [text.get_text() for text in curve.figure.legends[0].texts] == [*methods]


def test_a_name_in_a_figure_is_whole_and_never_empty_boxes():
    figure, axes = chart("x", "y")
    long = "Maria de los Ángeles Fernández de Córdoba"
    set_name(axes.title, long, "person 1")
    assert axes.title.get_text().split() == long.split()
    set_name(axes.title, "山田 花子", "person 1")
    assert axes.title.get_text() in ("山田 花子", "person 1")
    with warnings.catch_warnings(action="error"):  # Matplotlib warns of each missing glyph
        render(figure, "png")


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


def test_every_plot_of_the_lesson_has_axis_labels():
    experiments = set(lesson.EXPERIMENTS) - {lesson.small_matrix}  # slow; test_project.py runs it
    plots = [axes for each in experiments for axes in each()[0].axes if axes.axison]
    assert len(plots) == 10
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in plots)
