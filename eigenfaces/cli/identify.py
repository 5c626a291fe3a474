"""``identify`` and ``verify``."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say, write_records, write_table
from eigenfaces.cli.records import FIELDS, HEADINGS, as_record, as_row
from eigenfaces.errors import FaceError, ImageError
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.progress import track
from eigenfaces.recognition.settings import DEFAULT_TOP
from eigenfaces.text import counted


@click.command(short_help="Name the faces in photos.")
@click.argument("paths", nargs=-1, required=True, type=options.PATH, metavar="PATH...")
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="K",
    default=DEFAULT_TOP,
    show_default=True,
    help="How many of the nearest people to list.",
)
@click.option(
    "--annotate", type=options.PATH, metavar="DIR", help="Write copies with boxes and names here."
)
@options.gallery
@options.model
@options.cropped
@options.recognition
@options.output_format
def identify(
    paths: tuple[str, ...],
    top: int,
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
    """
    from eigenfaces.images.folders import expand
    from eigenfaces.images.read import label_of
    from eigenfaces.recognition.match import Match

    recognizer = Gallery(gallery_path, model=model_path).recognizer(**chosen)
    sources = list(expand(paths))
    album = None
    if annotate is not None:
        from eigenfaces.reports.album import Album, is_annotated

        sources = [s for s in sources if s in paths or not is_annotated(s)]
        album = Album(Path(annotate), sources)
    tally: Counter[str] = Counter()

    def results() -> Iterator[tuple[str, Match]]:
        answers = track(recognizer.identify_many(sources, top=top), "Identifying", len(sources))
        for matches, source in zip(answers, sources, strict=True):
            if matches[0].error:
                say(f"Not read: {matches[0].error}")
            elif album:
                try:
                    album.add(source, matches)
                except ImageError as error:
                    say(f"Not annotated: {error}")
                    matches = [Match("error", error=str(error), reason="unreadable")]
            tally.update(match.status for match in matches)
            yield from ((label_of(source), match) for match in matches)

    if output_format == "table":
        write_table(["file", *HEADINGS], ([file, *as_row(match)] for file, match in results()))
    else:
        records = ({"file": file} | as_record(match) for file, match in results())
        write_records(records, output_format, ["file", *FIELDS])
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
@click.argument("first", type=options.PATH, metavar="IMAGE")
@click.argument("second", type=options.PATH, metavar="IMAGE")
@click.option("--features", metavar="sface|FILE.onnx", help="Use this face network.")
@options.gallery
@options.model
@options.cropped
@options.recognition
@options.output_format
def verify(
    first: str,
    second: str,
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

    fields = ["first", "second", "status", "same", "distance", "threshold", "error"]
    fields += ["face_distance", "face_threshold", "reason"]
    record: dict[str, object] = dict.fromkeys(fields) | {"first": first, "second": second}
    try:
        if model_path is None and features is None:
            verdict = Gallery(gallery_path).verify(first, second, **chosen)
        else:
            verdict = ef.verify(first, second, model=model_path, features=features, **chosen)
        record |= vars(verdict) | {"same": verdict.same}
    except (ImageError, FaceError) as error:
        say(f"Error: {error}")
        record |= {"status": "error", "error": str(error), "reason": "unreadable"}
    if output_format != "table":
        write_records([record], output_format, fields)
    elif not record["error"]:
        status = str(record["status"]).replace("_", " ")
        row = [first, second, status, record["distance"], record["threshold"]]
        write_table(["first", "second", "status", "distance>", "threshold>"], [row])
    sys.exit(1 if record["error"] else 0)
