"""Weights under a model, kept in the file so that a large gallery opens quickly.

Each face's weights are one row. The templates of every 16 people are one block, which is all that
a search reads; a change drops only its block. Both are rows of float32 of any width. A checksum
covers each with its key, and damage to any drops the whole cache. A gallery that cannot be written
is searched all the same, from memory.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from eigenfaces.errors import GalleryError
from eigenfaces.gallery.crops import Crop, read_crops
from eigenfaces.gallery.database import Database, EmptyGalleryError, revision_of
from eigenfaces.gallery.schema import PEOPLE_PER_BLOCK, checksum
from eigenfaces.gallery.spaces import admit, space_of, verify
from eigenfaces.parallel import map_batches
from eigenfaces.progress import track
from eigenfaces.recognition.method import make_templates
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.templates import Projection, TemplateIndex
from eigenfaces.recognition.trainer import number_people


class _Block(NamedTuple):
    """Some people's names, a line each; how many templates each has; and the templates."""

    number: int
    names: bytes
    counts: bytes
    templates: bytes


class _Member(NamedTuple):
    """A face, its person, and its weights if they are cached."""

    face: int
    name: str
    vector: bytes | None


def load_recognizer(database: Database, model: Model, *, shipped: bool = False) -> Recognizer:
    """Everybody in the gallery under this model, computing and keeping what is not cached.

    `shipped` vouches that the model was not trained on the gallery: see `gallery.spaces`.
    """
    return database.despite_damage(partial(_load, database, model, shipped))


def projections_of(
    connection: sqlite3.Connection, model: Model, name: str
) -> tuple[list[int], Projection]:
    """The numbers and the projections of one person's faces, as far as they are cached."""
    members = _members(connection, model, "name = ?", name)
    cached = {face: vector for face, _, vector in members if vector}
    return list(cached), _unpack(model, cached.values())


def _unpack(model: Model, vectors: Iterable[bytes]) -> Projection:
    rows = np.frombuffer(b"".join(vectors), "<f4")
    return Projection.from_rows(rows.reshape(-1, model.space.row_length))


def _load(database: Database, model: Model, shipped: bool, cache: bool) -> Recognizer:
    fresh: dict[int, bytes] = {}
    while True:  # faces are projected outside the transaction, so more may have come meanwhile
        with database.reading(cache=cache) as connection:
            revision, numbers = revision_of(connection), _block_numbers(connection)
            sizes = _cached_sizes(connection, model)
            stale = {n: _block_members(connection, model, n) for n in numbers if n not in sizes}
            missing = [
                face
                for members in stale.values()
                for face, _, vector in members
                if vector is None and face not in fresh
            ]
            if not missing:
                built = {n: _build(model, n, members, fresh) for n, members in stale.items()}
                sizes |= {n: len(block.templates) for n, block in built.items()}
                blocks = _blocks(connection, model, numbers, built)
                recognizer = _assemble(model, blocks, sum(sizes[n] for n in numbers))
                break
        fresh.update(_project(database, model, missing))

    def store(connection: sqlite3.Connection) -> None:
        if (space := admit(connection, model, shipped=shipped)) is None:
            return
        connection.executemany(
            "INSERT OR IGNORE INTO weights SELECT ?, id, ?, ? FROM faces WHERE id = ?",
            ((space, checksum(model.digest, face, row), row, face) for face, row in fresh.items()),
        )
        connection.executemany(
            "INSERT OR IGNORE INTO blocks VALUES (?, ?, ?, ?, ?, ?)",
            ((space, n, checksum(model.digest, *block), *block[1:]) for n, block in built.items()),
        )

    if built:
        database.cache(revision, store)
    return recognizer


def _project(database: Database, model: Model, faces: list[int]) -> Iterable[tuple[int, bytes]]:
    """Compute the weights of stored faces."""

    def work(batch: list[tuple[int, Crop]]) -> list[tuple[int, bytes]]:
        faces = model.project_faces(crop.subject().face for _, crop in batch)
        rows = zip(batch, faces.to_rows().astype("<f4"), strict=True)
        return [(face, row.tobytes()) for (face, _), row in rows]

    return track(map_batches(work, read_crops(database, faces), 32), "Projecting", len(faces))


def _block_numbers(connection: sqlite3.Connection) -> list[int]:
    """The blocks that hold anybody, in order. It skips from each to the next, for speed."""
    rows = connection.execute(
        "WITH RECURSIVE used (number) AS ("
        "  SELECT min(id) / :size FROM people UNION"
        "  SELECT (SELECT min(id) / :size FROM people WHERE id >= (number + 1) * :size) FROM used"
        ") SELECT number FROM used WHERE number IS NOT NULL",
        {"size": PEOPLE_PER_BLOCK},
    )
    return [number for (number,) in rows]


def _cached_sizes(connection: sqlite3.Connection, model: Model) -> dict[int, int]:
    """The bytes of templates in each cached block."""
    query = "SELECT CAST(number AS INT), ifnull(length(templates), 0) FROM blocks WHERE space = ?"
    return dict(connection.execute(query, (space_of(connection, model),)))


def _block_members(connection: sqlite3.Connection, model: Model, number: int) -> list[_Member]:
    first, last = number * PEOPLE_PER_BLOCK, (number + 1) * PEOPLE_PER_BLOCK - 1
    return _members(connection, model, "people.id BETWEEN ? AND ?", first, last)


def _members(
    connection: sqlite3.Connection, model: Model, condition: str, *values: object
) -> list[_Member]:
    rows = connection.execute(
        "SELECT faces.id, name, CAST(vector AS BLOB), CAST(weights.checksum AS INT)"
        " FROM people CROSS JOIN faces ON person = people.id"
        " LEFT JOIN weights ON face = faces.id AND space = ?"
        f" WHERE {condition} ORDER BY people.id, digest",
        (space_of(connection, model), *values),
    ).fetchall()
    for face, _, vector, stored in rows:
        if vector is not None:
            verify(stored, model.digest, face, vector)
    return [_Member(*row[:3]) for row in rows]


def _build(model: Model, number: int, members: list[_Member], fresh: dict[int, bytes]) -> _Block:
    if not members:
        raise GalleryError("the gallery has lost someone's faces: restore it from a backup")
    faces = _unpack(model, (vector or fresh[face] for face, _, vector in members))
    names, labels = number_people([name for _, name, _ in members])
    rows, owners = make_templates(model.space, faces, labels)
    counts = np.bincount(owners).astype("<i4")
    return _Block(number, "\n".join(names).encode(), counts.tobytes(), rows.astype("<f4").tobytes())


def _blocks(
    connection: sqlite3.Connection, model: Model, numbers: list[int], built: dict[int, _Block]
) -> Iterator[_Block]:
    """Each of these blocks. One that is not in `built` must be in the cache, and whole."""
    space = space_of(connection, model)
    query = (
        "SELECT CAST(checksum AS INT), CAST(names AS BLOB), CAST(counts AS BLOB),"
        " templates FROM blocks WHERE number = ? AND space = ? AND typeof(templates) = 'blob'"
    )
    for number in numbers:
        if number in built:
            yield built[number]
        else:
            stored, *parts = connection.execute(query, (number, space)).fetchone() or [None]
            verify(stored, model.digest, number, *parts)
            yield _Block(number, *parts)


def _assemble(model: Model, blocks: Iterable[_Block], size: int) -> Recognizer:
    """Copy blocks, one at a time, into one array of `size` bytes."""
    templates = np.empty(size, np.uint8)
    names, counts, filled, view = [], [], 0, templates.data
    for _, people, numbers, data in blocks:
        names.append(people)
        counts.append(numbers)
        view[filled : (filled := filled + len(data))] = data
    if not names:
        raise EmptyGalleryError(
            "nobody is enrolled: add someone with `eigenfaces enroll NAME PHOTO`"
        )
    each = np.frombuffer(b"".join(counts), "<i4")
    owners = np.repeat(np.arange(len(each)), each)
    rows = templates[:filled].view("<f4").reshape(len(owners), -1)
    return Recognizer(model, b"\n".join(names).decode().split("\n"), TemplateIndex(rows, owners))
