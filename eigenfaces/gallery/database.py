"""The gallery's file, and the transactions through which all access to it goes."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, TypeVar
from urllib.parse import quote

from eigenfaces.errors import GalleryError
from eigenfaces.gallery import schema

_Result = TypeVar("_Result")

_WAIT_SECONDS = 120
_CACHE_WAIT_SECONDS = 1
"""A search does without its cache sooner than wait for a writer."""
_POLL_SECONDS = 0.2
"""How long SQLite may wait for a lock at a stretch, deaf to Ctrl-C."""


class DamageError(GalleryError):
    """SQLite or a checksum found damage, which may lie in the cache alone."""


class EmptyGalleryError(GalleryError):
    """Nobody is enrolled: the file is not there yet, or everybody has been removed."""


class _Connection(sqlite3.Connection):
    """Waits for locks in Python, where signals are heard."""

    patience: float

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        deadline = time.monotonic() + self.patience
        while True:
            try:
                return super().execute(sql, parameters)
            except sqlite3.OperationalError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise


class Database:
    """A gallery file. No connection outlives its transaction, so any thread may use it.

    A file of format 1 is read as it is, and migrated by the first transaction that writes.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = path.absolute()

    def exists(self) -> bool:
        """Whether anything has been written at the path."""
        with self.explained():
            return self._file.exists() and not (self._file.is_file() and self._size() == 0)

    @contextmanager
    def reading(self, *, cache: bool = True) -> Iterator[sqlite3.Connection]:
        """A consistent view of the gallery; without `cache`, one in which nothing is cached."""
        with self._transaction("BEGIN") as (connection, version):
            if version == 1:
                schema.view_format_1(connection)
            if version == 1 or not cache:
                schema.hide_cache(connection)
            yield connection

    def change(
        self, work: Callable[[sqlite3.Connection], _Result], *, create: bool = False
    ) -> _Result:
        """Run `work` as one change, whole or not at all. Faces that it deletes are wiped.

        If a damaged cache stops it, the cache is dropped and `work` is run again.
        """

        def attempt() -> _Result:
            with self._writing(_WAIT_SECONDS, create) as connection:
                before = connection.total_changes
                result = work(connection)
                if connection.total_changes > before:
                    connection.execute("UPDATE settings SET revision = randomblob(12)")
            return result

        if create and not self.exists():
            with self.explained():
                self._file.touch(0o600)
                self._file.chmod(0o600)
        try:
            return attempt()
        except DamageError:
            self._drop_cache(_WAIT_SECONDS)
            return attempt()

    def cache(self, revision: bytes, work: Callable[[sqlite3.Connection], object]) -> None:
        """Let `work` write what was computed at `revision`, unless the gallery has changed since.

        A gallery that is read-only, busy or on a full disk is left as it is.
        """
        with suppress(GalleryError):
            if self._is_writable():
                try:
                    with self._writing(_CACHE_WAIT_SECONDS) as connection:
                        if revision_of(connection) == revision:
                            work(connection)
                except DamageError:
                    self._drop_cache(_CACHE_WAIT_SECONDS)

    def despite_damage(self, read: Callable[[bool], _Result]) -> _Result:
        """Call `read(cache=True)`. If that meets damage, drop the cache and do without it."""
        try:
            return read(True)
        except DamageError:
            with suppress(GalleryError):
                if self._is_writable():
                    self._drop_cache(_CACHE_WAIT_SECONDS)
            return read(False)

    def _drop_cache(self, wait: float) -> None:
        """A file whose truth is damaged is left untouched, for whoever tries to recover it."""
        with self._writing(wait) as connection:
            if not schema.is_sound(connection, schema.TRUTH_TABLES):
                raise self._damaged()
            schema.reset_cache(connection)

    @contextmanager
    def _writing(self, wait: float, create: bool = False) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN IMMEDIATE", create, wait) as (connection, version):
            if version == 1:
                schema.migrate(connection)
            try:
                yield connection
            except sqlite3.IntegrityError as error:  # how a damaged index can show itself
                if schema.is_sound(connection, schema.CACHE_TABLES):
                    raise
                raise self._damaged() from error
            revision, unscrubbed = connection.execute(
                "SELECT revision, unscrubbed FROM settings"
            ).fetchone()
            # A damaged index can hide a removed face's rows from the triggers.
            if unscrubbed and not schema.is_sound(connection, schema.CACHE_TABLES):
                schema.reset_cache(connection)
            connection.execute("COMMIT")
            if unscrubbed:
                self._scrub(connection, revision)

    def _scrub(self, connection: sqlite3.Connection, revision: bytes) -> None:
        """Rewrite the file: `secure_delete` misses old copies of rows that once moved."""
        try:
            connection.execute("VACUUM")
            # A removal that slips in after the rewrite keeps its mark.
            connection.execute("UPDATE settings SET unscrubbed = 0 WHERE revision = ?", (revision,))
        except sqlite3.DatabaseError as error:
            raise GalleryError(
                f"the change to {self.path} is made, but traces of removed faces may remain "
                f"({error}): they are wiped at the next change"
            ) from error

    @contextmanager
    def _transaction(
        self, begin: str, create: bool = False, wait: float = _WAIT_SECONDS
    ) -> Iterator[tuple[sqlite3.Connection, int]]:
        """An open transaction, and the version of the file's format."""
        with self.explained():
            if not self._file.exists():
                raise self._missing()
            if not self._file.is_file():
                raise GalleryError(f"{self.path} is not a file: give the path of a gallery file")
            connection = sqlite3.connect(
                address_of(self._file),
                timeout=_POLL_SECONDS,
                isolation_level=None,
                factory=_Connection,
                uri=True,
            )
            with closing(connection):
                connection.patience = wait
                connection.create_function("checksum", -1, schema.checksum)
                for setting in ("foreign_keys = ON", "secure_delete = ON", "page_size = 16384"):
                    connection.execute(f"PRAGMA {setting}")
                connection.execute(begin)
                yield connection, self._check(connection, create)

    def _check(self, connection: sqlite3.Connection, create: bool) -> int:
        identity, version, pages, page_size = (
            connection.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count", "page_size")
        )
        if self._size() == 0:
            if not create:
                raise self._missing()
            schema.create(connection)
            return schema.FORMAT_VERSION
        if identity != schema.APPLICATION_ID:
            raise self._foreign()
        if version > schema.FORMAT_VERSION:
            raise GalleryError(
                f"{self.path} has format {version}, but this release reads up to "
                f"{schema.FORMAT_VERSION}: upgrade eigenfaces"
            )
        if self._size() < pages * page_size:
            raise self._damaged()
        return int(version)

    def _size(self) -> int:
        return self._file.stat().st_size

    def _is_writable(self) -> bool:
        """By its mode, which is the owner's wish even where root could ignore it."""
        with self.explained():
            return bool(self._file.stat().st_mode & 0o222)

    def _missing(self) -> GalleryError:
        return EmptyGalleryError(
            f"there is no gallery at {self.path}: check the path, "
            "or start one with `eigenfaces enroll NAME PHOTO`"
        )

    def _foreign(self) -> GalleryError:
        return GalleryError(f"{self.path} is not an eigenfaces gallery: choose another path")

    def _damaged(self) -> DamageError:
        return DamageError(f"{self.path} is damaged or cut short: restore it from a backup")

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a failure of the disk or of SQLite into a `GalleryError`."""
        try:
            yield
        except OSError as error:
            raise GalleryError(f"cannot use {self.path}: {error.strerror or error}") from error
        except UnicodeDecodeError as error:  # SQLite's message quotes a damaged schema
            raise self._damaged() from error
        except sqlite3.DatabaseError as error:
            if _code(error) == sqlite3.SQLITE_NOTADB:
                raise self._foreign() from error
            if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_TOOBIG):
                raise self._damaged() from error
            raise GalleryError(f"cannot use {self.path}: {error}; nothing was changed") from error


def address_of(file: PurePath) -> str:
    """The URI by which SQLite opens an absolute path, and never creates it.

    `Path.as_uri` makes the server of a network path the URI's authority, which SQLite refuses.
    """
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file://{'' if path.startswith('/') else '/'}{path}?mode=rw"


def revision_of(connection: sqlite3.Connection) -> bytes:
    """A token that every change replaces."""
    revision: bytes = connection.execute("SELECT revision FROM settings").fetchone()[0]
    return revision


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
