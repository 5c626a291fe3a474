"""``enroll``, ``list``, ``rename``, ``merge``, ``move``, ``remove`` and ``export``."""

import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say, write_records, write_table
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.text import counted, printable


@click.command(short_help="Add photos of a person to the gallery.")
@click.argument("name", required=False)
@click.argument("paths", nargs=-1, type=options.IMAGE, metavar="PATH...")
@click.option(
    "--people",
    type=options.PATH,
    metavar="DIR",
    help="A folder with a folder a person, or a path;label list.",
)
@click.option(
    "--pick", type=click.IntRange(min=1), metavar="N", help="Take face N; `detect` numbers them."
)
@options.gallery
@options.model
@options.cropped
@options.min_face
@options.output_format
def enroll(
    name: str | None,
    paths: tuple[str, ...],
    people: str | None,
    pick: int | None,
    gallery_path: str,
    model_path: str | None,
    output_format: str,
    **chosen: Any,
) -> None:
    """Add photos, or folders of photos, of a person. One photo is enough; three are better.

    \b
    Examples:
      eigenfaces enroll Ada ada.jpg
      eigenfaces enroll "Ann Lee" photos/ann/
      eigenfaces enroll Bob party.jpg --pick 2
      eigenfaces enroll --people family/
    """
    if (name, pick) != (None, None) if people is not None else not paths:
        raise click.UsageError("give NAME and at least one PATH, or else --people DIR")
    from eigenfaces.images.folders import passed_over

    gallery = Gallery(gallery_path, model=model_path)
    if people is None:
        results = gallery.enroll(str(name), paths, pick=pick, skip_bad=True, **chosen)
    else:
        results = gallery.enroll_people(people, skip_bad=True, **chosen)
    for result in results:
        if result.error:
            say(f"Not enrolled: {result.error}")
        for note in result.notes:
            say(f"Warning: {result.file} ({result.name}): {note}")
    if any(note.startswith("looks like") for result in results for note in result.notes):
        say(
            "If two names are one person, join them: `eigenfaces merge NAME INTO`. If a photo is "
            "misfiled: `eigenfaces move NAME --face ID OTHER`; `list NAME` shows the IDs."
        )
    if people is not None and (left := passed_over(people)):
        more = f" and {len(left) - 5} more" if len(left) > 5 else ""
        say(f"Warning: passed over, as no person's folder of images: {', '.join(left[:5])}{more}")
    if output_format != "table":
        write_records(map(asdict, results), output_format, list(asdict(results[0])))
    tally = Counter(result.status for result in results)
    names = {result.name for result in results if result.status == "added"}
    who = f" of {min(names) if len(names) == 1 else counted(len(names), 'person', 'people')}"
    say(
        f"Enrolled {counted(tally['added'], 'face')}{who if names else ''} in {gallery_path}"
        + (f"; {tally['duplicate']} there already" if tally["duplicate"] else "")
        + (f"; {tally['error']} failed" if tally["error"] else "")
        + "."
    )
    sys.exit(1 if tally["error"] else 0)


@click.command("list", short_help="Show who is enrolled, or one person's faces.")
@click.argument("name", required=False)
@options.gallery
@options.output_format
def list_people(name: str | None, gallery_path: str, output_format: str) -> None:
    """Show who is enrolled, or the numbered faces of NAME.

    \b
    Examples:
      eigenfaces list
      eigenfaces list Ada --format csv
    """
    gallery = Gallery(gallery_path)
    records = [vars(each) for each in (gallery.people() if name is None else gallery.faces(name))]
    headings = ["name", "faces>"] if name is None else ["id>", "name", "source", "added"]
    if output_format != "table":
        write_records(records, output_format, [heading.rstrip(">") for heading in headings])
        return
    write_table(headings, (list(record.values()) for record in records))
    if name is None:
        faces = counted(sum(record["faces"] for record in records), "face")
        people = counted(len(records), "person", "people")
        say(f"{people}, {faces}; method: {gallery.settings.title}.")


@click.command(short_help="Change a person's name.")
@click.argument("old")
@click.argument("new")
@options.gallery
def rename(old: str, new: str, gallery_path: str) -> None:
    """Change a person's name.

    \b
    Example:
      eigenfaces rename Ada "Ada Lovelace"
    """
    Gallery(gallery_path).rename(old, new)
    say(f"Renamed {old} to {new}.")


@click.command(short_help="Join two names that are one person.")
@click.argument("name")
@click.argument("into")
@options.gallery
def merge(name: str, into: str, gallery_path: str) -> None:
    """Give all the faces of NAME to INTO, and drop the first name.

    \b
    Example:
      eigenfaces merge Bobby Bob
    """
    say(f"Merged {counted(Gallery(gallery_path).merge(name, into), 'face')} of {name} into {into}.")


@click.command(short_help="Refile one face under another name.")
@click.argument("name")
@click.argument("other")
@click.option("--face", type=int, required=True, metavar="ID", help="`list NAME` shows the IDs.")
@options.gallery
def move(name: str, other: str, face: int, gallery_path: str) -> None:
    """Refile one face of NAME under OTHER, who may be new.

    \b
    Example:
      eigenfaces move Ada --face 3 Bob
    """
    Gallery(gallery_path).move(name, other, face=face)
    say(f"Moved face {face} from {name} to {other}.")


@click.command(short_help="Forget a person, or one of their faces.")
@click.argument("name")
@click.option("--face", type=int, metavar="ID", help="Only this face; `list NAME` shows the IDs.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@options.gallery
def remove(name: str, face: int | None, yes: bool, gallery_path: str) -> None:
    """Forget a person for good: their name, faces and weights are wiped from the gallery.

    \b
    Examples:
      eigenfaces remove Ada
      eigenfaces remove Ada --face 3 --yes
    """
    gallery = Gallery(gallery_path)
    faces = counted(len(gallery.faces(name)), "face")
    what = f"{name} and their {faces}" if face is None else f"face {face} of {name}"
    if not yes:
        try:
            click.confirm(printable(f"Remove {what} for good?"), abort=True, err=True)
        except click.Abort:
            raise click.ClickException("nothing was removed; --yes skips the question") from None
    gallery.remove(name, face=face)
    say(f"Removed {what}.")


@click.command(short_help="Write every stored face to a folder.")
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.gallery
def export(folder: str, gallery_path: str) -> None:
    """Write every stored face to a new folder, with a folder for each person.

    \b
    Example, and the way back:
      eigenfaces export backup/
      eigenfaces enroll --people backup/ --gallery restored.db
    """
    say(f"Exported {counted(Gallery(gallery_path).export(folder), 'face')} to {Path(folder)}.")
