"""The docs and the scripts do what they say."""

import dataclasses
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, run, save, scene

import eigenfaces as ef
from eigenfaces.cli import commands
from eigenfaces.evaluation.result import Result

PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md"), *ROOT.glob("[md]*/README.md")]


def text(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


def script(name, *arguments):
    command = [sys.executable, ROOT / "scripts" / name, *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


@pytest.fixture
def _photos(orl):
    for name, image in {"ada1": orl[1, 0], "ada2": orl[1, 1], "bob": orl[2, 0]}.items():
        save(image, f"{name}.jpg")
    for name in ("party.jpg", "holiday/1.jpg", "holiday/2.jpg"):
        save(scene(orl[1, 5], orl[9, 0]), name)


@pytest.mark.usefixtures("_photos")
def test_the_readmes_commands():
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    examples = [
        shlex.split(line, comments=True) for line in lines if line.startswith("eigenfaces ")
    ]
    outputs = [run(*words[1:]).stdout for words in examples if words[1] not in ("webcam", "serve")]
    assert len(outputs) >= 4
    assert re.search(r"party.jpg +\d+ +known +Ada", "".join(outputs))


@pytest.mark.usefixtures("_photos")
@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_python_examples(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert re.search(r"^known Ada\b", capsys.readouterr().out, re.MULTILINE)


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in text("README.md").splitlines() if ".venv/bin/pytest" in line]
    assert command in text(".ci/run").splitlines()


def section(page, heading):
    (body,) = re.findall(rf"^#+ {heading}\n(.*?)(?=^#+ |\Z)", text(page), re.DOTALL | re.MULTILINE)
    return body


def code_words(markdown):
    """The whole words that are set as inline code."""
    prose = re.sub(r"```.*?```", "", markdown, flags=re.DOTALL)
    return set(re.findall(r"[-\w]+", " ".join(re.findall(r"`([^`]+)`", prose))))


@pytest.mark.parametrize("name", commands.commands)
def test_the_manual_has_each_option_under_its_command_or_among_the_shared(name):
    own = code_words(section("docs/commands.md", name))
    rows = re.findall(r"^\| (`--.*?) \| ", section("docs/commands.md", "Commands"), re.MULTILINE)
    options = {p.opts[0] for p in commands.commands[name].params if p.opts[0].startswith("--")}
    assert name in own
    assert options - own - code_words(" ".join(rows)) == set()


def test_the_manual_names_no_option_that_does_not_exist():
    real = {opt for each in commands.commands.values() for p in each.params for opt in p.opts}
    named = {word for word in code_words(text("docs/commands.md")) if re.match(r"--\w", word)}
    assert named - real == set()


def test_the_manual_has_every_public_name_and_every_field_of_a_result():
    assert all(hasattr(ef, name) for name in ef.__all__)
    called = re.findall(r"\bef\.(\w+)\(", "".join(blocks("docs/api.md", "python")))
    assert set(ef.__all__) - code_words(text("docs/api.md")) - set(called) == set()
    fields = {field.name for field in dataclasses.fields(Result)}
    assert fields - code_words(section("docs/api.md", "Results")) == set()


def test_no_link_is_broken():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", text(page))
    ]
    assert len(links) > 15
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_shipped_models_are_small():
    assert 0 < sum(file.stat().st_size for file in (ROOT / "models").iterdir()) <= 10**7


def test_the_lesson():
    output = script("pca_lesson.py", "--output", "figures")
    assert "[[6.25, 4.25], [4.25, 3.5]], the eigenvalues are 9.34 and 0.41" in output
    assert "across the discriminant for 100%" in output
    assert {f.name for f in Path("figures").iterdir()} == set(
        re.findall(r"\w+\.png", text("docs/lesson.md"))
    )


def test_the_notebook():
    cells = json.loads(text("docs/eigenfaces.ipynb"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    Path("notebook.py").write_text(code, "utf-8")
    environment = os.environ | {"MPLBACKEND": "agg"}
    output = subprocess.check_output([sys.executable, "notebook.py"], env=environment, text=True)
    assert output.endswith("a member: s2\na stranger: unknown\na cup: not_a_face\n")


def test_every_type_that_a_user_receives_can_be_imported(gallery, orl):
    (match,) = gallery.identify(orl[0, 5])
    evaluation = ef.evaluate(methods=["eigen"], protocol="first:5")
    result, recognizer = evaluation.results[0], gallery.recognizer()
    received = [match, match.box, *match.candidates, evaluation, evaluation.dataset, result]
    received += [result.roc, *result.mistakes, recognizer, recognizer.model, recognizer.options]
    received += [*gallery.people(), *gallery.faces("s1"), *gallery.crops("s1")]
    received += [*gallery.enroll("s1", orl[0, 5]), ef.verify(*orl[0, :2]), ef.fit_pca(orl[0, 0])]
    received += ef.Tracker().update(scene(orl[0, 0]))
    assert all(getattr(ef, type(each).__name__) is type(each) for each in received)


def test_the_evaluation_script():
    rates = re.findall(r"^(\w+) .*rank-1 +([\d.]+)%", script("evaluate_orl.py"), re.MULTILINE)
    assert [method for method, _ in rates] == ["eigen", "fisher", "robust", "pretrained"]
    assert all(85 < float(rate) <= 100 for _, rate in rates)
