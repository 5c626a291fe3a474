"""The evaluation report on a desktop."""

from pathlib import Path

from conftest import need_program
from playwright.sync_api import sync_playwright
from skimage.data import coffee

import eigenfaces as ef


def test_the_comparison_shows_all_its_columns_with_no_scrolling(orl_set):
    options = {"protocol": "open-set:3", "repeats": 2, "non_faces": [coffee()]}
    ef.evaluate(orl_set, methods=["eigen", "pretrained"], report="report.html", **options)
    program = need_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.goto(Path("report.html").absolute().as_uri())
        table = page.locator("#comparison")
        assert table.locator("thead th").count() == 11
        assert table.evaluate("table => table.offsetWidth <= table.parentNode.clientWidth")
