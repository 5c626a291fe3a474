"""OpenCV's list of labeled images, as people save it."""

from pathlib import Path

import pytest
from conftest import records, run, save

import eigenfaces as ef

ROWS = [("a/1.png", "0"), ("b/1.png", "Zoë Lee"), ("a/2.png", "0"), ("b/2.png", "Zoë Lee")]


def listed(line="{0};{1}\n", head=""):
    Path("set/list.csv").write_bytes((head + "".join(line.format(*row) for row in ROWS)).encode())
    return "set/list.csv"


@pytest.fixture(autouse=True)
def _photos(_empty_folder, orl):
    for (file, _), image in zip(ROWS, orl[[0, 1, 0, 1], [0, 0, 1, 1]], strict=True):
        save(image, f"set/{file}")


@pytest.mark.parametrize(
    ("line", "head"),
    [
        ("{0};{1}\n", ""),
        ("{0};{1}\r\n", "\ufeff"),
        ('"{0}","{1}",,\n\n', "My faces, 2026\n\npath,label,,\n"),
        ("set/{0}\t{1}\n", "# from the current folder\n"),
        (".\\{0} ; {1} \n;\n", "sep=;\n"),
        ("{1};{0}\n", ""),
        ("7,{0},{1},indoors\n", ",File,Label,Note\n"),
    ],
)
def test_any_way_of_saving_gives_the_same_people(line, head):
    dataset = ef.Dataset.from_folder(listed(line, head))
    assert dataset.names == ["0", "0", "Zoë Lee", "Zoë Lee"]
    assert [*map(Path, dataset.files)] == [Path("set", file) for file, _ in sorted(ROWS)]


@pytest.mark.parametrize(
    ("line", "head", "reason"),
    [
        ("{0};{1}\n", "a/1.png;\n", "line 1: expected one path and one label"),
        ("{0};{1}\n", "a/1.png\n", "neither a folder of people nor a list"),
        ("{0},{1}, Jr\n", "path,label\n", "line 2"),
        ("{0};{1}\n", "a/1.png;#N/A\n", "line 1"),
        ("{0};{1};x\n", "", "head the labels'"),
        ("", "", "neither a folder of people nor a list"),
    ],
)
def test_a_list_in_doubt_is_refused(line, head, reason):
    with pytest.raises(ef.DatasetError, match=reason):
        ef.Dataset.from_folder(listed(line, head))


def test_one_label_spelled_two_ways_is_one_person():
    head = "a/1.png;0.0\na/2.png;０\nb/1.png;Zoë\xa0Lee\n"
    assert ef.Dataset.from_folder(listed(head=head)).people == ["0", "Zoë Lee"]


def test_a_list_serves_wherever_a_folder_does():
    found = records("enroll", "--people", listed(head="gone.png;0\n"), "--cropped", status=1)
    assert [each["status"] for each in found] == ["error", *["added"] * 4]
    options = listed(), "--method", "eigen", "--cropped"
    assert "4 photos of 2 people" in run("train", *options, "--output", "m.npz").stderr
    (result,) = records("evaluate", *options, "--probes", "set/list.csv")
    assert (result["rank1"], result["probes"]) == (1, 4)
