"""``detect`` and ``group``: the commands that need no gallery."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say, write_records, write_table
from eigenfaces.errors import ImageError
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.progress import track
from eigenfaces.reports.records import GROUP_FIELDS, detect_record, group_record
from eigenfaces.text import counted

if TYPE_CHECKING:
    from eigenfaces.images.read import Source
    from eigenfaces.normalization.detect import DetectedFace


@click.command(short_help="List the faces in photos.")
@options.images
@options.annotate
@options.min_face
@options.output_format
def detect(
    paths: tuple["Source", ...], annotate: str | None, min_face: int | None, output_format: str
) -> None:
    """List the faces in photos, or folders of photos, numbered from left to right.

    \b
    Examples:
      eigenfaces detect party.jpg --annotate numbered/
      eigenfaces detect holiday/ --format jsonl
    """
    import eigenfaces as ef
    from eigenfaces.images.read import label_of
    from eigenfaces.parallel import map_photos
    from eigenfaces.reports.album import open_album

    sources, album = open_album(paths, annotate)
    found, errors = 0, 0

    def attempt(source: "Source") -> "list[DetectedFace] | ImageError":
        try:
            return ef.detect(source, min_face=min_face)
        except ImageError as error:
            return error.detached()

    def records() -> Iterator[dict[str, Any]]:
        nonlocal found, errors
        answers = map_photos(lambda batch: list(map(attempt, batch)), sources)
        for faces, source in zip(
            track(answers, "Finding faces", len(sources)), sources, strict=True
        ):
            try:
                if isinstance(faces, ImageError):
                    raise faces
                if album:
                    album.add(source, faces)
            except ImageError as error:
                say(f"Not read: {error}")
                errors += 1
                continue
            found += len(faces)
            yield from (detect_record(label_of(source), face) for face in faces)

    if output_format == "table":
        rows = ([each["file"], each["number"], each["box"].words] for each in records())
        write_table(["file", "number>", "box"], rows)
    else:
        write_records(records(), output_format, ["file", "number", "box", "landmarks"])
    say(f"{counted(len(sources), 'image')}: {counted(found, 'face')}{_failed(errors)}.")
    if album:
        say(f"Wrote {counted(len(album.written), 'picture')} to {annotate}.")
    sys.exit(1 if errors else 0)


@click.command(short_help="Sort the faces in photos by person.")
@options.images
@click.option(
    "--output",
    type=options.PATH,
    metavar="DIR",
    help="Write a folder a group, and a contact sheet.",
)
@options.network
@options.gallery
@options.min_face
@options.output_format
def group(
    paths: tuple["Source", ...],
    output: str | None,
    features: str | None,
    gallery_path: str,
    min_face: int | None,
    output_format: str,
) -> None:
    """Sort the faces in photos by person. A group that the gallery knows bears their name.

    \b
    Example, from a folder to names:
      eigenfaces group holiday/ --output people/
      mv people/group-1 people/Ada
      eigenfaces enroll --people people/
    """
    from eigenfaces.images.people_folder import check_empty
    from eigenfaces.reports.album import photos_in

    if output is not None:
        check_empty(Path(output))
    errors: list[ImageError] = []

    def leave_out(error: ImageError) -> None:
        say(f"Not read: {error}")
        errors.append(error)

    faces = Gallery(gallery_path).group(
        photos_in(paths),
        features=features,
        min_face=min_face,
        crops=output is not None,
        on_error=leave_out,
    )
    if output is not None:
        from eigenfaces.reports.contact_sheet import SHEET, write_groups

        write_groups(faces, output)
    if output_format == "table":
        rows = ([each.file, each.number, each.box.words, each.group] for each in faces)
        write_table(["file", "number>", "box", "group"], rows)
    else:
        write_records(map(group_record, faces), output_format, GROUP_FIELDS)
    titles = [each.group for each in faces]
    groups = f"{counted(len(set(titles) - {None}), 'group')}, and {titles.count(None):,} alone"
    say(f"{counted(len(faces), 'face')}: {groups}{_failed(len(errors))}.")
    if output is not None:
        say(f"Look through {Path(output, SHEET)}, rename the folders, and enroll them.")
    sys.exit(1 if errors else 0)


def _failed(images: int) -> str:
    return f"; {counted(images, 'image')} failed" if images else ""
