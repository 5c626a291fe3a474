"""Adding photos: find each one's subject, store them all in one step, and look for mix-ups."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Literal

from eigenfaces.errors import FaceError, GalleryError, ImageError
from eigenfaces.gallery.crops import Crop, insert
from eigenfaces.gallery.database import Database
from eigenfaces.gallery.misfiled import check_faces
from eigenfaces.images.read import Source, label_of
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.normalization.subject import Subject
from eigenfaces.text import from_file_name


@dataclass(frozen=True)
class Enrolled:
    """What became of one photo.

    Attributes
    ----------
    file, name : str
    status : {"added", "duplicate", "error"}
    face : int or None
        The stored face's number, if it was added.
    notes : tuple of str
        What a person should check: other faces in the photo, or a likely mix-up.
    error : str or None
    """

    file: str
    name: str
    status: Literal["added", "duplicate", "error"]
    face: int | None = None
    notes: tuple[str, ...] = ()
    error: str | None = None


def enroll(
    database: Database,
    photos: Sequence[tuple[str, Source | Subject]],
    normalizer: Normalizer,
    *,
    pick: int | None,
    skip_bad: bool,
) -> list[Enrolled]:
    """Store each photo's subject under its name. A bad photo raises, unless `skip_bad`."""

    def prepare(
        job: tuple[tuple[str, Source | Subject], Subject | ImageError | FaceError],
    ) -> tuple[Enrolled, Crop | None]:
        (name, source), subject = job
        file = "camera" if isinstance(source, Subject) else label_of(source)
        if not isinstance(subject, Subject):
            if not skip_bad:
                raise subject
            return Enrolled(file, name, "error", error=str(subject)), None
        notes = (f"took the largest of {subject.others + 1} faces",) if subject.others else ()
        return Enrolled(file, name, "added", notes=notes), Crop.of(subject)

    subjects = normalizer.subjects([source for _, source in photos], pick=pick)
    results: list[Enrolled] = []
    waiting: dict[int, tuple[Crop, int]] = {}
    # The slow work is done before the lock is taken; the crops wait in a nameless private file.
    with database.explained(), SpooledTemporaryFile(2**24) as spool:
        for result, crop in map(prepare, zip(photos, subjects, strict=True)):
            if crop is not None:
                waiting[len(results)] = crop._replace(png=b""), spool.write(crop.png)
            results.append(result)
        if not waiting:
            return results

        def store(connection: sqlite3.Connection) -> None:
            spool.seek(0)
            for index, (crop, size) in waiting.items():
                result, stored = results[index], crop._replace(png=spool.read(size))
                face = insert(connection, result.name, _base_name(result.file), stored)
                results[index] = replace(result, status="added" if face else "duplicate", face=face)

        database.change(store, create=True)
    found: dict[int | None, tuple[str, ...]] = {}
    with suppress(GalleryError):  # the faces are stored; advice must not undo that news
        found = _mix_ups(database, results)
    return [replace(result, notes=result.notes + found.get(result.face, ())) for result in results]


def _mix_ups(database: Database, results: Iterable[Enrolled]) -> dict[int | None, tuple[str, ...]]:
    new: dict[str, set[int]] = {}
    for result in results:
        if result.face:
            new.setdefault(result.name, set()).add(result.face)
    return {warning.face: warning.notes for warning in check_faces(database, new)}


def _base_name(file: str) -> str:
    return from_file_name(Path(file).name).encode(errors="replace").decode()
