"""``demo`` and ``fetch``."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import printable, say, write_table
from eigenfaces.cli.records import as_row
from eigenfaces.files import DEMO, check_replaceable, replacing
from eigenfaces.gallery.gallery import Gallery

_PEOPLE = 10
_PHOTOS = 5
_MARK = "written by eigenfaces demo"
_FILES = {
    "demo.png": "the mean face, the eigenfaces and these matches",
    "explain.html": "every step, with sliders",
    "textbook.html": "the same for the textbook method",
    "report.html": "the four methods compared",
}
_NEXT_STEPS = """
Now with your own photos:

  eigenfaces enroll Ada ada1.jpg ada2.jpg
  eigenfaces identify party.jpg --annotate labeled/
  eigenfaces webcam --enroll Ada
"""


@click.command(short_help="See it work on the ORL faces, in seconds.")
@click.option(
    "--output",
    type=options.PATH,
    metavar="DIR",
    default="eigenfaces-demo",
    show_default=True,
    help="Where to write the picture and the pages.",
)
def demo(output: str) -> None:
    """Enroll some ORL people, name new photos of them, and turn away a stranger and a cup.

    Your own gallery is not touched.

    \b
    Example:
      eigenfaces demo --output tour/
    """
    folder = Path(output)
    for name in _FILES:
        check_replaceable(folder / name, DEMO)
    with TemporaryDirectory() as scratch:
        credit = _tour(Path(scratch))
        print()
        for name, what in _FILES.items():
            _publish(Path(scratch, name), folder / name)
            print(printable(f"Wrote {folder / name}: {what}"))
    print(f"{_NEXT_STEPS}\n{credit}")


def _tour(folder: Path) -> str:
    """Print the results, write the files to a scratch folder, and return the data's credit."""
    from skimage.data import coffee

    import eigenfaces as ef
    from eigenfaces.evaluation.orl import load_orl
    from eigenfaces.reports.explain import write_explanation
    from eigenfaces.reports.figures import save_figure
    from eigenfaces.reports.poster import poster
    from eigenfaces.reports.report import write_report
    from eigenfaces.reports.study import study_gallery

    orl = load_orl()
    photos = {f"s{n + 1}": orl.sources[10 * n : 10 * n + 10] for n in range(_PEOPLE + 1)}
    stranger = photos.popitem()
    probes = {f"new photo of {name}": photos[name][_PHOTOS] for name in list(photos)[:4]}
    probes |= {"a stranger": stranger[1][0], "a cup of coffee": coffee()}
    with Gallery(folder / "gallery.db") as gallery:
        gallery.enroll_people({name: images[:_PHOTOS] for name, images in photos.items()})
        print(f"Enrolled {_PEOPLE} people, {_PHOTOS} photos each, from {orl.title}.\n")
        matches = {title: gallery.identify(image)[0] for title, image in probes.items()}
        rows = [[title, *as_row(match)[:4]] for title, match in matches.items()]
        write_table(["probe", "status", "name", "distance>", "threshold>"], rows)
        answers = gallery.recognizer().identify_many(orl.sources)
        print(_tally(orl.names, [each[0].name for each in answers], set(photos)))
        write_explanation(study_gallery(gallery, photos["s1"][_PHOTOS]), folder / "explain.html")
        gallery.train("eigen")
        write_explanation(study_gallery(gallery, photos["s1"][_PHOTOS]), folder / "textbook.html")
    textbook = ef.train(orl.sources, orl.names, method="eigen", cropped=True).model
    shown = [(title, probes[title], match) for title, match in matches.items()]
    portraits = {name: images[0] for name, images in photos.items()}
    save_figure(poster(textbook, shown, portraits, orl.credit), folder / "demo.png")
    write_report(ef.evaluate(orl, protocol="first:5"), folder / "report.html")
    return orl.credit


def _publish(file: Path, target: Path) -> None:
    """Copy a file with the demo's mark, which the pages that a user writes do not have."""
    from PIL import Image, PngImagePlugin

    with replacing(target, DEMO, private=file.suffix == ".html") as draft:
        if file.suffix == ".html":
            draft.write_bytes(file.read_bytes() + f"\n<!-- {_MARK} -->\n".encode())
        else:
            (text := PngImagePlugin.PngInfo()).add_text("Comment", _MARK)
            with Image.open(file) as picture:
                picture.save(draft, pnginfo=text)


def _tally(truths: list[str], answers: list[str | None], enrolled: set[str]) -> str:
    pairs = list(zip(truths, answers, strict=True))
    new = [
        truth == answer
        for index, (truth, answer) in enumerate(pairs)
        if truth in enrolled and index % 10 >= _PHOTOS
    ]
    strangers = [answer is not None for truth, answer in pairs if truth not in enrolled]
    return (
        f"\nIn all, it names {sum(new)} of their {len(new)} new photos rightly, "
        f"and {sum(strangers)} of {len(strangers)} photos of strangers."
    )


@click.command(short_help="Download the ORL faces.")
@click.argument("name", type=click.Choice(["orl"]))
def fetch(name: str) -> None:
    """Download the original ORL archive to your cache, check it, and print its folder.

    EIGENFACES_CACHE moves the cache, and EIGENFACES_ORL_URL names a mirror.

    \b
    Example:
      eigenfaces fetch orl
    """
    from eigenfaces.evaluation.orl import CREDIT, fetch_orl

    print(fetch_orl())
    say(CREDIT)
