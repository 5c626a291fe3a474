"""The demo: two methods on ten ORL people, with a picture and three pages."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image
from PIL.PngImagePlugin import PngInfo
from skimage.data import coffee

from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.files import DEMO, check_replaceable, replacing
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.recognition.match import Match
from eigenfaces.reports.evaluate import evaluate
from eigenfaces.reports.explain import write_explanation
from eigenfaces.reports.figures import save_figure
from eigenfaces.reports.poster import poster
from eigenfaces.reports.study import study_gallery

PEOPLE, PHOTOS = 10, 5
FILES = {
    "demo.png": "the mean face, the eigenfaces and these answers",
    "textbook.html": "every step of the textbook method, with sliders",
    "explain.html": "the same for the default method",
    "report.html": "the four methods compared",
}

_MARK = "written by eigenfaces demo"
_METHODS = {
    "eigen": ("The textbook method", "textbook.html"),
    "pretrained": ("The default method", "explain.html"),
}


class Trial(NamedTuple):
    """One method's answers to the probes, and whether it names each new photo of a member
    rightly, and each photo of a stranger at all.
    """

    title: str
    matches: dict[str, Match]
    members_named: list[bool]
    strangers_named: list[bool]


def run_demo(orl: Dataset, folder: Path) -> Iterator[Trial]:
    """Yield each method's trial as it ends, then write `FILES` to a folder."""
    for name in FILES:
        check_replaceable(folder / name, DEMO)
    photos = orl.images.reshape(40, 10, *orl.images.shape[1:])
    members = {f"s{person + 1}": photos[person] for person in range(PEOPLE)}
    probes = {f"new photo of {name}": members[name][-1] for name in list(members)[1:5]}
    probes |= {"a stranger": photos[PEOPLE, 0], "a cup of coffee": coffee()[20:356, 150:426]}
    with TemporaryDirectory() as scratch:
        answers, models = {}, {}
        for method, (title, page) in _METHODS.items():
            cropped = method == "eigen"  # the textbook method takes each picture as it is
            gallery = Gallery(Path(scratch, f"{method}.db"))
            gallery.enroll_people(
                {n: each[:PHOTOS] for n, each in members.items()}, cropped=cropped
            )
            models[method] = gallery.train(method)
            recognizer = gallery.recognizer(cropped=cropped)
            answers[title] = {name: recognizer.identify(image)[0] for name, image in probes.items()}
            names = [matches[0].name for matches in recognizer.identify_many(orl.images)]
            yield Trial(
                f"{title} ({method})",
                answers[title],
                [names[n] == orl.names[n] for n in range(10 * PEOPLE) if n % 10 >= PHOTOS],
                [name is not None for name in names[10 * PEOPLE :]],
            )
            study = study_gallery(gallery, next(iter(probes.values())), cropped=cropped)
            write_explanation(study, Path(scratch, page))
        figure = poster(models["eigen"], probes, answers, orl.credit)
        save_figure(figure, Path(scratch, "demo.png"))
        evaluate(orl, protocol="first:5", report=Path(scratch, "report.html"))
        for name in FILES:
            _publish(Path(scratch, name), folder / name)


def _publish(file: Path, target: Path) -> None:
    """Copy a file with the demo's mark, which the pages that a user writes do not have."""
    with replacing(target, DEMO, private=file.suffix == ".html") as draft:
        if file.suffix == ".html":
            draft.write_bytes(file.read_bytes() + f"\n<!-- {_MARK} -->\n".encode())
        else:
            (text := PngInfo()).add_text("Comment", _MARK)
            with Image.open(file) as picture:
                picture.save(draft, pnginfo=text)
