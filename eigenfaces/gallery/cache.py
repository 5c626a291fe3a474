"""Weights under a model, kept in the file so that a large gallery opens quickly.

Each face's weights are one row. The templates of every 16 people are one block, which is all that
a search reads; a change drops only its block. A gallery that cannot be written is searched all the
same, from memory.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from heapq import merge
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.errors import GalleryError
from eigenfaces.gallery.crops import Crop, read_crops
from eigenfaces.gallery.database import PEOPLE_PER_BLOCK, Database, revision_of
from eigenfaces.parallel import map_batches
from eigenfaces.progress import track
from eigenfaces.recognition.methods import METHODS
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.roster import Roster, make_templates
from eigenfaces.recognition.tasks import number_people

_SPACES_KEPT = 4


class _Block(NamedTuple):
    number: int
    names: str
    counts: bytes
    templates: bytes


def load_recognizer(database: Database, model: Model) -> Recognizer:
    """Everybody in the gallery under this model, computing and keeping what is not cached."""
    fresh: dict[int, bytes] = {}
    while True:
        with database.reading() as connection:
            revision, space = revision_of(connection), _space_of(connection, model)
            stale = {n: _members(connection, space, n) for n in _stale_blocks(connection, space)}
            missing = [
                face
                for members in stale.values()
                for face, _, vector in members
                if vector is None and face not in fresh
            ]
            if not missing:
                built = [_build(model, n, members, fresh) for n, members in stale.items()]
                recognizer = _assemble(connection, model, space, built)
                break
        fresh.update(weigh(database, model, missing))
    if built:
        with suppress(GalleryError), database.caching(revision) as connection:
            space = keep_space(connection, model)
            connection.executemany(
                "INSERT OR IGNORE INTO weights SELECT ?, id, ? FROM faces WHERE id = ?",
                ((space, vector, face) for face, vector in fresh.items()),
            )
            connection.executemany(
                "INSERT OR IGNORE INTO blocks VALUES (?, ?, ?, ?, ?)",
                ((space, *block) for block in built),
            )
    return recognizer


def weigh(database: Database, model: Model, faces: list[int]) -> Iterable[tuple[int, bytes]]:
    """Compute the weights of stored faces."""

    def work(batch: list[tuple[int, Crop]]) -> list[tuple[int, bytes]]:
        weights = model.space.weights(model.vectors([crop.subject().face for _, crop in batch]))
        rows = zip(batch, weights.astype("<f4"), strict=True)
        return [(face, row.tobytes()) for (face, _), row in rows]

    return track(map_batches(work, read_crops(database, faces), 32), "Projecting", len(faces))


def weights_of(connection: sqlite3.Connection, model: Model, name: str) -> dict[int, Floats]:
    """The cached weights of one person's faces."""
    rows = connection.execute(
        "SELECT face, vector FROM people CROSS JOIN faces ON person = people.id"
        " CROSS JOIN weights ON face = faces.id WHERE name = ? AND space = ?",
        (name, _space_of(connection, model)),
    )
    return {face: np.frombuffer(vector, "<f4") for face, vector in rows}


def keep_space(connection: sqlite3.Connection, model: Model, archive: bytes | None = None) -> int:
    """The cache's number for a model. A new one pushes out the oldest."""
    connection.execute(
        "INSERT OR IGNORE INTO spaces (digest, aligned, archive) VALUES (?, ?, ?)",
        (model.digest, model.aligned, archive),
    )
    connection.execute(
        "DELETE FROM spaces WHERE id NOT IN (SELECT id FROM spaces ORDER BY id DESC LIMIT ?)",
        (_SPACES_KEPT,),
    )
    return _space_of(connection, model)


def _space_of(connection: sqlite3.Connection, model: Model) -> int:
    row = connection.execute("SELECT id FROM spaces WHERE digest = ?", (model.digest,)).fetchone()
    return int(row[0]) if row else 0


def _stale_blocks(connection: sqlite3.Connection, space: int) -> list[int]:
    rows = connection.execute(
        "WITH RECURSIVE used (number) AS ("
        "  SELECT min(id) / :size FROM people UNION ALL"
        "  SELECT (SELECT min(id) / :size FROM people WHERE id >= (number + 1) * :size)"
        "  FROM used WHERE number IS NOT NULL"
        ") SELECT number FROM used WHERE number IS NOT NULL"
        " EXCEPT SELECT number FROM blocks WHERE space = :space",
        {"size": PEOPLE_PER_BLOCK, "space": space},
    )
    return [number for (number,) in rows]


def _members(
    connection: sqlite3.Connection, space: int, number: int
) -> list[tuple[int, str, bytes | None]]:
    return connection.execute(
        "SELECT faces.id, name, vector FROM people CROSS JOIN faces ON person = people.id"
        " LEFT JOIN weights ON face = faces.id AND space = ?"
        " WHERE people.id BETWEEN ? AND ? ORDER BY people.id, digest",
        (space, number * PEOPLE_PER_BLOCK, (number + 1) * PEOPLE_PER_BLOCK - 1),
    ).fetchall()


def _build(
    model: Model, number: int, members: list[tuple[int, str, bytes | None]], fresh: dict[int, bytes]
) -> _Block:
    weights = np.frombuffer(b"".join(vector or fresh[face] for face, _, vector in members), "<f4")
    names, labels = number_people([name for _, name, _ in members])
    rows, owners = make_templates(METHODS[model.method], weights.reshape(len(members), -1), labels)
    counts = np.bincount(owners).astype("<i4")
    return _Block(number, "\n".join(names), counts.tobytes(), rows.astype("<f4").tobytes())


def _assemble(
    connection: sqlite3.Connection, model: Model, space: int, built: list[_Block]
) -> Recognizer:
    """Copy every block into one array."""
    query = "SELECT total(length(templates)) FROM blocks WHERE space = ?"
    size = int(connection.execute(query, (space,)).fetchone()[0])
    size += sum(len(block.templates) for block in built)
    if not size:
        raise GalleryError("nobody is enrolled: add someone with `eigenfaces enroll NAME PHOTO`")
    templates = np.empty(size, np.uint8)
    names, counts, filled, view = [], [], 0, templates.data
    query = "SELECT number, names, counts, templates FROM blocks WHERE +space = ? ORDER BY number"
    for _, people, numbers, data in merge(connection.execute(query, (space,)), built):
        names.append(people)
        counts.append(numbers)
        view[filled : (filled := filled + len(data))] = data
    each = np.frombuffer(b"".join(counts), "<i4")
    owners = np.repeat(np.arange(len(each)), each)
    roster = Roster(METHODS[model.method], templates.view("<f4").reshape(len(owners), -1), owners)
    return Recognizer(model, "\n".join(names).split("\n"), roster)
