"""Finding the images in folders as people really keep them."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image

from eigenfaces.errors import DatasetError, ImageError
from eigenfaces.files import PathLike
from eigenfaces.images.formats import IMAGE_ENDING
from eigenfaces.images.lists import read_list
from eigenfaces.images.read import DeadEnd, Source, open_image
from eigenfaces.text import clean_name, from_file_name

NAME_FILE = "name.txt"
"""In a person's folder, the name, where a folder cannot bear it."""
UNFINISHED = "unfinished export"
"""A folder that an export keeps among the people's until all of them are written."""

_Other = TypeVar("_Other")

_CLUTTER = re.compile(r"\..*|__MACOSX|@eaDir|Thumbs\.db", re.IGNORECASE | re.DOTALL)


def expand(sources: Source | Iterable[Source | _Other]) -> Iterator[Source | _Other]:
    """One source or many, with each folder replaced by the images under it, in natural order."""
    for source in [sources] if is_one_image(sources) else sources:  # type: ignore[union-attr]
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112
            folder = os.fspath(source)
            yield from list(_walk(folder, ())) or [DeadEnd(folder, "no images in this folder")]
        else:
            yield source  # type: ignore[misc]


def is_one_image(sources: object) -> bool:
    """Whether this stands for one image or folder, and not for several. RGB is one image."""
    if isinstance(sources, np.ndarray):
        return sources.ndim < 3 or (sources.ndim == 3 and sources.shape[2] in (1, 3, 4))
    if isinstance(sources, str | bytes | bytearray | memoryview | DeadEnd):
        return True
    return hasattr(sources, "read") or not isinstance(sources, Iterable)


def people_in(folder: PathLike) -> dict[str, list[Source]]:
    """The images of each person in a folder that holds one folder a person, or in a list."""
    root = os.fspath(folder)
    if os.path.isfile(root):  # noqa: PTH113
        return read_list(root)
    people: dict[str, list[Source]] = {}
    try:
        folders = [entry for entry in _entries(root) if _is_folder(entry)]
    except OSError as error:
        raise DatasetError(f"cannot read {root}: {error.strerror}") from error
    if any(entry.name == UNFINISHED for entry in folders):
        raise DatasetError(f"{root} is an export that was never finished: export the gallery again")
    for entry in folders:
        if images := list(_walk(entry.path, (os.path.realpath(root),))):
            label = Path(entry.path, NAME_FILE)
            named_by = str(label) if (labeled := label.is_file()) else entry.path
            try:
                text = label.read_text("utf-8-sig") if labeled else from_file_name(entry.name)
                name = clean_name(text)
            except (OSError, ValueError) as error:
                reason = "save this file as UTF-8" if isinstance(error, UnicodeError) else error
                name, images = "?", [DeadEnd(named_by, f"cannot name this person: {reason}")]
            people.setdefault(name, []).extend(images)
    if not people:
        raise DatasetError(
            f"{root} has no folders with images: put each person's photos in a folder of their name"
        )
    return people


def passed_over(folder: PathLike) -> list[str]:
    """What `people_in` leaves: images in nobody's folder, and folders with no image."""
    if Path(folder).is_file():
        return []
    return [
        entry.path
        for entry in _entries(os.fspath(folder))
        if (
            next(_walk(entry.path, ()), None) is None if _is_folder(entry) else _may_be_image(entry)
        )
    ]


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is passed over unread."""
    return bool(_CLUTTER.fullmatch(name))


def _walk(folder: str, above: tuple[str, ...]) -> Iterator[Source]:
    real = os.path.realpath(folder)
    if real in above:
        yield DeadEnd(folder, "a link loop: it leads back to a folder that holds it")
        return
    try:
        entries = _entries(folder)
    except OSError as error:
        yield DeadEnd(folder, str(error.strerror).lower())
        return
    for entry in entries:
        if _is_folder(entry):
            yield from _walk(entry.path, (*above, real))
        elif _may_be_image(entry):
            yield entry.path


def _entries(folder: str) -> list[os.DirEntry[str]]:
    def natural(entry: os.DirEntry[str]) -> tuple[list[str], str]:
        return [
            part.zfill(20) if index % 2 else part
            for index, part in enumerate(re.split(r"([0-9]+)", entry.name.casefold()))
        ], entry.name

    with os.scandir(folder) as found:
        return sorted((entry for entry in found if not is_clutter(entry.name)), key=natural)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112


def _may_be_image(entry: os.DirEntry[str]) -> bool:
    """Named like an image, or an image by its content, or impossible to look into."""
    if IMAGE_ENDING.search(entry.name):
        return True
    try:
        with open_image(entry.path):
            return True
    except ImageError as error:
        cause = error.__cause__
        return isinstance(cause, Image.DecompressionBombError) or bool(getattr(cause, "errno", 0))
