"""Stored faces, to and from their rows."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.errors import GalleryError
from eigenfaces.gallery.database import Database
from eigenfaces.gallery.people import add_person
from eigenfaces.gallery.schema import checksum
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.subject import Subject
from eigenfaces.parallel import batches


class Crop(NamedTuple):
    """A face as it is stored."""

    digest: bytes
    landmarks: bytes | None
    png: bytes

    @classmethod
    def of(cls, subject: Subject) -> "Crop":
        """Encode a face, losing nothing."""
        points = subject.face.landmarks
        landmarks = None if points is None else points.astype("<c16").tobytes()
        return cls(subject.digest, landmarks, cv2.imencode(".png", subject.face.crop)[1].tobytes())

    def subject(self) -> Subject:
        """Decode the face."""
        pixels = cv2.imdecode(np.frombuffer(self.png, np.uint8), cv2.IMREAD_GRAYSCALE)
        if pixels is None:
            raise GalleryError("a face in the gallery is damaged: restore it from a backup")
        points = None if self.landmarks is None else np.frombuffer(self.landmarks, "<c16")
        return Subject(Face(pixels, points), self.digest)


def insert(connection: sqlite3.Connection, name: str, source: str, crop: Crop) -> int | None:
    """Store a face and return its number; None if this person has that photo already."""
    add_person(connection, name)
    cursor = connection.execute(
        "INSERT OR IGNORE INTO faces (person, source, digest, landmarks, png, checksum)"
        " SELECT id, ?, ?, ?, ?, ? FROM people WHERE name = ?",
        (source, *crop, checksum(*crop), name),
    )
    return cursor.lastrowid if cursor.rowcount else None


def all_faces(connection: sqlite3.Connection) -> list[tuple[int, str]]:
    """Each face's number and person."""
    return connection.execute(
        "SELECT faces.id, name FROM people JOIN faces ON person = people.id ORDER BY 2, 1"
    ).fetchall()


def any_aligned(connection: sqlite3.Connection) -> bool:
    """Whether any face was detected, rather than given as a ready crop."""
    query = "SELECT 1 FROM faces WHERE landmarks IS NOT NULL LIMIT 1"
    return connection.execute(query).fetchone() is not None


def read_crops(database: Database, faces: Iterable[int]) -> Iterator[tuple[int, Crop]]:
    """These faces, a few at a time so that writers never wait long.

    Removed ones are left out, and a damaged one is a `GalleryError` that names it.
    """
    for batch in batches(faces, 256):
        with database.reading() as connection:
            rows = connection.execute(
                "SELECT faces.id, name, CAST(checksum AS INT), CAST(digest AS BLOB),"
                " CAST(landmarks AS BLOB), CAST(png AS BLOB)"
                " FROM faces LEFT JOIN people ON person = people.id"
                f" WHERE faces.id IN ({','.join('?' * len(batch))})",
                batch,
            ).fetchall()
        for face, name, stored, *crop in rows:
            if stored != checksum(*crop):
                raise GalleryError(
                    f"face {face} of {name} in {database.path} is damaged: restore a backup, "
                    f"or take it out with `eigenfaces remove NAME --face {face}`"
                )
            yield face, Crop(*crop)
