"""The file itself: its format, and the transactions through which all access goes."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from eigenfaces.errors import GalleryError

FORMAT_VERSION = 1
PEOPLE_PER_BLOCK = 16

_APPLICATION_ID = int.from_bytes(b"EIGF")
_WAIT_SECONDS = 120

_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};;
PRAGMA user_version = {FORMAT_VERSION};;
CREATE TABLE settings (
    revision BLOB NOT NULL,
    method TEXT NOT NULL,
    components INTEGER,
    variance REAL,
    unscrubbed INTEGER NOT NULL
);;
INSERT INTO settings VALUES (randomblob(12), 'pretrained', NULL, NULL, 0);;
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE);;
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    digest BLOB NOT NULL,
    source TEXT NOT NULL,
    added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    landmarks BLOB,
    png BLOB NOT NULL,
    UNIQUE (person, digest)
);;
CREATE INDEX aligned_faces ON faces (id) WHERE landmarks IS NOT NULL;;

-- The rest is a cache. A space with an archive was fitted to this gallery's faces.
CREATE TABLE spaces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    aligned INTEGER NOT NULL,
    archive BLOB
);;
CREATE TABLE weights (
    space INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    vector BLOB NOT NULL,
    UNIQUE (face, space)
);;
CREATE INDEX weights_of_space ON weights (space);;
CREATE TABLE blocks (
    space INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    number INTEGER NOT NULL,
    names TEXT NOT NULL,
    counts BLOB NOT NULL,
    templates BLOB NOT NULL,
    UNIQUE (number, space)
);;
CREATE TRIGGER face_added AFTER INSERT ON faces BEGIN
    DELETE FROM blocks WHERE number = new.person / {PEOPLE_PER_BLOCK};
    DELETE FROM spaces WHERE archive IS NOT NULL;
END;;
CREATE TRIGGER face_removed AFTER DELETE ON faces BEGIN
    DELETE FROM blocks WHERE number = old.person / {PEOPLE_PER_BLOCK};
    DELETE FROM spaces WHERE archive IS NOT NULL;
END;;
CREATE TRIGGER person_renamed AFTER UPDATE ON people BEGIN
    DELETE FROM blocks WHERE number = old.id / {PEOPLE_PER_BLOCK};
END
"""


class Database:
    """A gallery file. No connection outlives its transaction, so any thread may use it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.absolute()

    def exists(self) -> bool:
        """Whether anything has been written at the path."""
        with self.explained():
            return self._file.exists() and not (self._file.is_file() and self._size() == 0)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """A consistent view of the gallery."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def changing(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        """One change, made whole or not at all. Whatever it deletes is wiped from the file."""
        if create and not self.exists():
            with self.explained():
                self._file.touch(0o600)
                self._file.chmod(0o600)
        with self._transaction("BEGIN IMMEDIATE", create) as connection:
            yield connection
            if connection.total_changes:
                connection.execute("UPDATE settings SET revision = randomblob(12)")
            (unscrubbed,) = connection.execute("SELECT unscrubbed FROM settings").fetchone()
            connection.execute("COMMIT")
            if unscrubbed:
                self._scrub(connection)

    @contextmanager
    def caching(self, revision: bytes) -> Iterator[sqlite3.Connection]:
        """A write of what was computed at `revision`; a `GalleryError` if that cannot be now."""
        with self._transaction("BEGIN IMMEDIATE", wait=1) as connection:
            if revision_of(connection) != revision or not self._file.stat().st_mode & 0o222:
                raise GalleryError(f"{self.path} has changed or is read-only")
            yield connection
            connection.execute("COMMIT")

    def _scrub(self, connection: sqlite3.Connection) -> None:
        """Rewrite the file: `secure_delete` misses old copies of rows that once moved."""
        try:
            connection.execute("VACUUM")
            connection.execute("UPDATE settings SET unscrubbed = 0")
        except sqlite3.OperationalError as error:
            raise GalleryError(
                f"the change to {self.path} is made, but traces of removed faces may remain "
                f"({error}): they are wiped at the next change"
            ) from error

    @contextmanager
    def _transaction(
        self, begin: str, create: bool = False, wait: float = _WAIT_SECONDS
    ) -> Iterator[sqlite3.Connection]:
        with self.explained():
            if not self._file.exists():
                raise self._missing()
            if not self._file.is_file():
                raise GalleryError(f"{self.path} is not a file: give the path of a gallery file")
            address = f"{self._file.as_uri()}?mode=rw"
            with closing(sqlite3.connect(address, wait, isolation_level=None, uri=True)) as link:
                link.executescript(
                    "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA page_size = 16384;"
                    f"{begin}"
                )
                self._check(link, create)
                yield link

    def _check(self, connection: sqlite3.Connection, create: bool) -> None:
        identity, version, pages, page_size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count", "page_size")
        )
        if self._size() == 0:
            if not create:
                raise self._missing()
            for statement in _SCHEMA.split(";;"):
                connection.execute(statement)
        elif identity != _APPLICATION_ID:
            raise self._foreign()
        elif version > FORMAT_VERSION:
            raise GalleryError(
                f"{self.path} has format {version}, but this release reads up to "
                f"{FORMAT_VERSION}: upgrade eigenfaces"
            )
        elif self._size() < pages * page_size:
            raise self._damaged()

    def _size(self) -> int:
        return self._file.stat().st_size

    def _missing(self) -> GalleryError:
        return GalleryError(
            f"there is no gallery at {self.path}: check the path, "
            "or start one with `eigenfaces enroll NAME PHOTO`"
        )

    def _foreign(self) -> GalleryError:
        return GalleryError(f"{self.path} is not an eigenfaces gallery: choose another path")

    def _damaged(self) -> GalleryError:
        return GalleryError(f"{self.path} is damaged or cut short: restore it from a backup")

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a failure of the disk or of SQLite into a `GalleryError`."""
        try:
            yield
        except OSError as error:
            raise GalleryError(f"cannot use {self.path}: {error.strerror or error}") from error
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from error
            if code == sqlite3.SQLITE_CORRUPT:
                raise self._damaged() from error
            raise GalleryError(f"cannot use {self.path}: {error}; nothing was changed") from error


def revision_of(connection: sqlite3.Connection) -> bytes:
    """A token that every change replaces."""
    revision: bytes = connection.execute("SELECT revision FROM settings").fetchone()[0]
    return revision
