"""Reading and changing the list of people. Nothing here needs an image library."""

import json
import sqlite3
from dataclasses import asdict, dataclass

from eigenfaces.errors import GalleryError, InvalidValueError
from eigenfaces.recognition.settings import TrainingSettings
from eigenfaces.text import clean_name


class NotEnrolledError(GalleryError):
    """The gallery has no such person, or the person has no such face."""


@dataclass(frozen=True)
class Person:
    """An enrolled person, and how many faces of theirs are stored."""

    name: str
    faces: int


@dataclass(frozen=True)
class StoredFace:
    """A stored face: its number, its photo's file name, and when it was added (UTC)."""

    id: int
    name: str
    source: str
    added: str


def list_people(connection: sqlite3.Connection) -> list[Person]:
    """Everybody, by name."""
    rows = connection.execute(
        "SELECT name, (SELECT count(*) FROM faces WHERE person = people.id) FROM people"
    )
    return [Person(*row) for row in sorted(rows, key=lambda row: (row[0].casefold(), row[0]))]


def list_faces(connection: sqlite3.Connection, name: str) -> list[StoredFace]:
    """One person's faces, oldest first."""
    rows = connection.execute(
        "SELECT id, ?, source, added FROM faces WHERE person = ? ORDER BY id",
        (clean_name(name), _person(connection, name)),
    )
    return [StoredFace(*row) for row in rows]


def rename(connection: sqlite3.Connection, old: str, new: str) -> None:
    """Change a name, but never merge two people."""
    person = _person(connection, old)
    try:
        connection.execute("UPDATE people SET name = ? WHERE id = ?", (clean_name(new), person))
    except sqlite3.IntegrityError:
        raise GalleryError(
            f"{new!r} is enrolled already: choose another name, or `merge` the two"
        ) from None


def remove(connection: sqlite3.Connection, name: str, face: int | None) -> int:
    """Delete one face, or all of them; a person goes with their last. Returns how many."""
    person, doomed = _person(connection, name), chosen_faces(connection, name, face)
    connection.executemany("DELETE FROM faces WHERE id = ?", [(each,) for each in doomed])
    _drop_if_empty(connection, person)
    return len(doomed)


def refile(connection: sqlite3.Connection, name: str, other: str, face: int | None) -> int:
    """Give one face to another person, who may be new, or all of them to one who is enrolled.

    A photo that the other has already is stored once. Returns how many faces left `name`.
    """
    person, faces = _person(connection, name), chosen_faces(connection, name, face)
    if face is not None:
        add_person(connection, clean_name(other))
    if (target := _person(connection, other)) == person:
        raise InvalidValueError(f"{name!r} and {other!r} are one name: give two people")
    rows = [{"face": each, "from": person, "to": target} for each in faces]
    connection.executemany("UPDATE OR IGNORE faces SET person = :to WHERE id = :face", rows)
    connection.executemany("DELETE FROM faces WHERE id = :face AND person = :from", rows)
    _drop_if_empty(connection, person)
    return len(faces)


def add_person(connection: sqlite3.Connection, name: str) -> None:
    """Add a person unless they are there. Give them a face in the same transaction."""
    connection.execute(  # OR IGNORE would leave gaps in the ids, by which the cache groups people
        "INSERT INTO people (name) SELECT :name"
        " WHERE NOT EXISTS (SELECT 1 FROM people WHERE name = :name)",
        {"name": name},
    )


def chosen_faces(connection: sqlite3.Connection, name: str, face: int | None) -> list[int]:
    """The numbers of all of a person's faces, oldest first; or only `face`, if it is theirs."""
    chosen = [each.id for each in list_faces(connection, name) if face in (None, each.id)]
    if not chosen:
        raise NotEnrolledError(
            f"{name!r} has no face {face}: `eigenfaces list NAME` shows the numbers"
        )
    return chosen


def _drop_if_empty(connection: sqlite3.Connection, person: int) -> None:
    connection.execute(
        "DELETE FROM people WHERE id = :id AND NOT EXISTS (SELECT 1 FROM faces WHERE person = :id)",
        {"id": person},
    )


def read_settings(connection: sqlite3.Connection) -> TrainingSettings:
    """The gallery's training settings. A field that is not stored has its default."""
    (training,) = connection.execute("SELECT training FROM settings").fetchone()
    try:
        return TrainingSettings(**json.loads(training))
    except (TypeError, ValueError) as error:
        raise GalleryError(
            "the gallery's training settings are damaged, or from a newer release: "
            "choose them again with `eigenfaces train --method M`"
        ) from error


def write_settings(connection: sqlite3.Connection, settings: TrainingSettings) -> None:
    """Store new training settings, and drop what was fitted under the old ones."""
    training = json.dumps(asdict(settings), default=lambda numpy_number: numpy_number.item())
    connection.execute("UPDATE settings SET training = ?", (training,))
    connection.execute("DELETE FROM spaces WHERE origin = 'fitted'")


def _person(connection: sqlite3.Connection, name: str) -> int:
    row = connection.execute("SELECT id FROM people WHERE name = ?", (clean_name(name),)).fetchone()
    if row is None:
        raise NotEnrolledError(f"nobody named {name!r} is enrolled: `eigenfaces list` shows who is")
    return int(row[0])
