"""The models under which a gallery caches weights, and how long each may stay.

Weights and templates hang on their model's row, and go when it goes. Weights under a model carry
something of every face that it was fitted to, so its row depends on its origin:

- ``shipped`` was trained on other people, as a face network is too, and always stays.
- ``fitted`` was fitted to this gallery. It is written only at the revision that it was fitted at,
  and goes with any change to the faces.
- ``given`` is any other, such as a ``--model`` file, and may have seen any face that the gallery
  ever held. It goes with a removal, and is never written after one.
"""

import sqlite3
from io import BytesIO

from eigenfaces.archive import pack_archive, read_archive
from eigenfaces.errors import GalleryError
from eigenfaces.gallery.database import DamageError
from eigenfaces.gallery.schema import checksum
from eigenfaces.recognition.model import Model

_SPACES_KEPT = 4


def space_of(connection: sqlite3.Connection, model: Model) -> int | None:
    """The cache's number for a model, if it has one."""
    row = connection.execute("SELECT id FROM spaces WHERE digest = ?", (model.digest,)).fetchone()
    return row[0] if row else None


def admit(connection: sqlite3.Connection, model: Model, *, shipped: bool) -> int | None:
    """The number under which a model's weights may be written; None if they may not."""
    (ever_removed,) = connection.execute("SELECT ever_removed FROM settings").fetchone()
    if space_of(connection, model) is None and (shipped or not ever_removed):
        _insert(connection, model, "shipped" if shipped else "given", None)
    return space_of(connection, model)


def keep_fitted(connection: sqlite3.Connection, model: Model) -> None:
    """Store a model that was fitted to the gallery at its present revision."""
    _insert(connection, model, "fitted", pack_archive(model))


def read_fitted(connection: sqlite3.Connection, aligned: bool) -> Model | None:
    """The model that `keep_fitted` stored, unless the faces have changed since."""
    row = connection.execute(
        "SELECT checksum, CAST(archive AS BLOB) FROM spaces"
        " WHERE origin = 'fitted' AND aligned = ?",
        (aligned,),
    ).fetchone()
    if row is None:
        return None
    verify(row[0], aligned, row[1])
    return read_archive(Model, BytesIO(row[1]), "the gallery's model")


def keep_network(connection: sqlite3.Connection, model: Model | None) -> None:
    """Store the model of the gallery's face network, or forget it. This is not a cache."""
    connection.execute("DELETE FROM network")
    if model is not None:
        archive = pack_archive(model)
        connection.execute("INSERT INTO network VALUES (?, ?)", (checksum(archive), archive))


def read_network_model(connection: sqlite3.Connection) -> Model:
    """The model that `keep_network` stored."""
    query = "SELECT checksum, CAST(archive AS BLOB) FROM network"
    stored, archive = connection.execute(query).fetchone() or (None, b"")
    if stored != checksum(archive):
        raise GalleryError(
            "the gallery's face network is damaged: give it again with "
            "`eigenfaces train --features FILE.onnx`"
        )
    return read_archive(Model, BytesIO(archive), "the gallery's face network")


def verify(stored: object, *values: object) -> None:
    """Raise `DamageError` unless a row of the cache has the checksum of these values."""
    if stored != checksum(*values):
        raise DamageError("the gallery's cache is damaged")


def _insert(
    connection: sqlite3.Connection, model: Model, origin: str, archive: bytes | None
) -> None:
    """A new model pushes out the oldest."""
    aligned = bool(model.space.features.aligned)
    connection.execute("DELETE FROM spaces WHERE digest = ?", (model.digest,))
    connection.execute(
        "INSERT INTO spaces (digest, origin, aligned, checksum, archive) VALUES (?, ?, ?, ?, ?)",
        (model.digest, origin, aligned, checksum(aligned, archive), archive),
    )
    connection.execute(
        "DELETE FROM spaces WHERE id NOT IN (SELECT id FROM spaces ORDER BY id DESC LIMIT ?)",
        (_SPACES_KEPT,),
    )
