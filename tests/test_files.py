"""An output replaces a file of its own kind, and no other."""

from pathlib import Path

import pytest
from conftest import run, save

import eigenfaces as ef
from eigenfaces import files
from eigenfaces.reports.explain import write_explanation
from eigenfaces.reports.figures import chart, render, save_figure
from eigenfaces.reports.study import study_gallery

OWN_PAGE = "<!doctype html><html><body>My report, made with eigenfaces</body></html>"


@pytest.fixture
def others(gallery, orl):
    """A user's own files, each in a format that some command writes."""
    Path("page.html").write_text(OWN_PAGE)
    Path("table.csv").write_text("method,split\n1,2\n")
    return ["page.html", "table.csv", save(orl[0, 0], "b.jpg"), save(orl[0, 0], "b.png")]


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_each_command_replaces_its_own_output_and_no_other(others, orl_folder):
    evaluate = "evaluate", orl_folder, "--protocol", "first:2", "--method", "eigen", "--cropped"
    commands = {
        "out.html": ("explain", "--output"),
        "out.npz": ("train", orl_folder, "--method", "eigen", "--cropped", "--output"),
        "out.csv": (*evaluate, "--scores"),
    }
    for output, command in commands.items():
        Path(output).touch()
        run(*command, output)
        first = Path(output).stat().st_ino
        run(*command, output)
        assert Path(output).stat().st_ino != first
    before = contents()
    for output, command in commands.items():
        for other in {*others[:3], *commands} - {output}:
            assert "choose another output" in run(*command, other, status=1).stderr
    assert contents() == before


def test_the_library_is_as_careful(gallery, others):
    model, study, figure = gallery.train("eigen"), study_gallery(gallery, None), chart("x", "y")[0]
    for name in ("own.png", "own.svg") * 2:
        save_figure(figure, Path(name))
    before = contents()
    for write in (
        *(lambda name=name: model.save(name) for name in (*others, "gallery.db", "own.png")),
        lambda: write_explanation(study, "page.html"),
        lambda: save_figure(figure, Path("b.png")),
    ):
        with pytest.raises(ef.OutputError, match="choose another output"):
            write()
    assert contents() == before


@pytest.mark.parametrize(
    "command",
    [
        ("explain", "--figures", "b.jpg"),
        ("explain", "--output", "b.jpg/pages/a.html"),
        ("identify", "b.png", "--annotate", "b.jpg"),
        ("evaluate", "--scores", "b.jpg/scores.csv"),
        ("demo", "--output", "b.jpg"),
    ],
)
def test_a_file_in_a_folders_place_is_named_and_nothing_is_written(others, command):
    before = set(contents())
    assert "b.jpg is a file, where a folder is needed" in run(*command, status=1).stderr
    assert set(contents()) == before


def test_a_file_that_comes_during_the_writing_stays():
    with pytest.raises(ef.OutputError), files.replacing("a.html", files.PAGE):
        Path("a.html").write_text(OWN_PAGE)
    assert contents() == {Path("a.html"): OWN_PAGE.encode()}


def test_the_demo_replaces_only_its_own_files(gallery):
    run("explain")
    before = contents()
    assert "explain.html exists" in run("demo", "--output", ".", status=1).stderr
    assert contents() == before
    Path("explain.html").unlink()
    run("demo", "--output", ".")
    written = set(contents()) - {gallery.path}
    assert len(written) == 4
    assert all(files.DEMO.matches(path) for path in written)


def test_a_figure_is_the_same_on_every_run():
    def draw():
        figure, axes = chart("x", "y")
        axes.imshow([[0, 1]])
        axes.scatter([0, 1], [0, 0], c=[0, 1])
        return render(figure, "svg")

    assert draw() == draw()
