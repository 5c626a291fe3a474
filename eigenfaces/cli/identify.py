"""``identify`` and ``verify``."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say, write_records, write_table
from eigenfaces.cli.records import HEADINGS, as_row
from eigenfaces.errors import FaceError, ImageError
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.progress import track
from eigenfaces.recognition.settings import DEFAULT_TOP
from eigenfaces.reports.records import FIELDS, VERIFY_FIELDS, identify_record, verify_record
from eigenfaces.text import counted

if TYPE_CHECKING:
    from eigenfaces.images.read import Source


@click.command(short_help="Name the faces in photos.")
@options.images
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="K",
    default=DEFAULT_TOP,
    show_default=True,
    help="How many of the nearest people to list.",
)
@click.option("--only", metavar="NAME", help="List only the faces that get this name.")
@options.annotate
@options.gallery
@options.model
@options.cropped
@options.recognition
@options.output_format
def identify(
    paths: tuple["Source", ...],
    top: int,
    only: str | None,
    annotate: str | None,
    gallery_path: str,
    model_path: str | None,
    output_format: str,
    **chosen: Any,
) -> None:
    """Name every face in photos, or folders of photos. A stranger is "unknown".

    \b
    Examples:
      eigenfaces identify party.jpg
      eigenfaces identify holiday/ --annotate labeled/ --format csv
      eigenfaces identify holiday/ --only Ada
    """
    from eigenfaces.images.read import label_of
    from eigenfaces.recognition.match import Match
    from eigenfaces.reports.album import open_album

    gallery = Gallery(gallery_path, model=model_path)
    wanted = None if only is None else gallery.faces(only)[0].name  # it refuses an unknown name
    recognizer = gallery.recognizer(**chosen)
    sources, album = open_album(paths, annotate)
    tally: Counter[str] = Counter()

    def results() -> Iterator[tuple[str, Match]]:
        answers = track(recognizer.identify_many(sources, top=top), "Identifying", len(sources))
        for matches, source in zip(answers, sources, strict=True):
            if matches[0].error:
                say(f"Not read: {matches[0].error}")
            elif album and (wanted is None or wanted in [match.name for match in matches]):
                try:
                    album.add(source, matches)
                except ImageError as error:
                    say(f"Not annotated: {error}")
                    matches = [Match("error", error=str(error), reason="unreadable")]
            tally.update(match.status for match in matches)
            yield from (
                (label_of(source), match) for match in matches if wanted in (None, match.name)
            )

    if output_format == "table":
        write_table(
            ["file", "number>", *HEADINGS],
            ([file, match.number, *as_row(match)] for file, match in results()),
        )
    else:
        records = (identify_record(file, match) for file, match in results())
        write_records(records, output_format, ["file", *FIELDS, "number"])
    if len(sources) > 1 or tally["error"]:
        say(
            f"{counted(len(sources), 'image')}: {counted(tally['known'], 'face')} known, "
            f"{tally['unknown']} unknown; {tally['not_a_face']} with no face, "
            f"{tally['error']} failed."
        )
    if album:
        say(f"Wrote {counted(len(album.written), 'picture')} to {annotate}.")
    sys.exit(1 if tally["error"] else 0)


@click.command(short_help="Say whether two photos show one person.")
@click.argument("first", type=options.IMAGE, metavar="IMAGE")
@click.argument("second", type=options.IMAGE, metavar="IMAGE")
@options.network
@options.gallery
@options.model
@options.cropped
@options.recognition
@options.output_format
def verify(
    first: "Source",
    second: "Source",
    features: str | None,
    gallery_path: str,
    model_path: str | None,
    output_format: str,
    **chosen: Any,
) -> None:
    """Say whether two photos show one person.

    No gallery is needed, but if it has a face network, that is used.

    "different" means not near enough to be called the same.

    \b
    Example:
      eigenfaces verify passport.jpg selfie.heic
    """
    import eigenfaces as ef
    from eigenfaces.images.read import label_of

    files = label_of(first), label_of(second)
    try:
        if model_path is None and features is None:
            verdict = Gallery(gallery_path).verify(first, second, **chosen)
        else:
            verdict = ef.verify(first, second, model=model_path, features=features, **chosen)
        record = verify_record(*files, verdict)
    except (ImageError, FaceError) as error:
        say(f"Error: {error}")
        reason = "several_faces" if isinstance(error, FaceError) else "unreadable"
        record = verify_record(*files, None)
        record |= {"status": "error", "error": str(error), "reason": reason}
    if output_format != "table":
        write_records([record], output_format, VERIFY_FIELDS)
    elif not record["error"]:
        status = str(record["status"]).replace("_", " ")
        row = [record["first"], record["second"], status, record["distance"], record["threshold"]]
        write_table(["first", "second", "status", "distance>", "threshold>"], [row])
    sys.exit(1 if record["error"] else 0)
