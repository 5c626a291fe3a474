"""The docs and the scripts do what they say."""

import dataclasses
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
    save(scene(orl[1, 5], orl[9, 0]), "party.jpg")


@pytest.mark.usefixtures("_photos")
def test_the_readmes_commands():
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    examples = [
        shlex.split(line, comments=True) for line in lines if line.startswith("eigenfaces ")
    ]
    outputs = [run(*words[1:]).stdout for words in examples if words[1] != "webcam"]
    assert len(outputs) >= 4
    assert re.search(r"party.jpg +known +Ada", "".join(outputs))


@pytest.mark.usefixtures("_photos")
@pytest.mark.parametrize("page", ["README.md", "docs/api.md"])
def test_the_python_examples(page, capsys):
    exec("\n".join(blocks(page, "python")), {})
    assert "known Ada" in capsys.readouterr().out


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in text("README.md").splitlines() if line.endswith("/pytest")]
    assert command in text(".ci/run").splitlines()


def test_the_manual_covers_every_command_option_and_name():
    for name, command in commands.commands.items():
        options = [p.opts[0] for p in command.params if p.opts[0].startswith("--")]
        assert [
            word for word in (f"## {name}", *options) if word not in text("docs/commands.md")
        ] == []
    assert [
        name for name in ef.__all__ if name not in text("docs/api.md") or not getattr(ef, name)
    ] == []
    fields = [field.name for field in dataclasses.fields(Result)]
    assert [name for name in fields if f"`{name}`" not in text("docs/api.md")] == []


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


def test_the_evaluation_script():
    assert script("evaluate_orl.py").count("rank-1") == 4
