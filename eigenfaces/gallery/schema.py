"""The format of a gallery file, and the way to it from format 1.

The tables `settings`, `network`, `people` and `faces` are the truth. The rest is a cache, which
triggers keep true whatever statement changes the truth.
"""

import sqlite3
import zlib

APPLICATION_ID = int.from_bytes(b"EIGF")
FORMAT_VERSION = 2
PEOPLE_PER_BLOCK = 16

TRUTH_TABLES = ("settings", "people", "faces", "network")
CACHE_TABLES = ("spaces", "weights", "blocks")

_SETTINGS = """
CREATE TABLE settings (
    revision BLOB NOT NULL,
    training TEXT NOT NULL,
    ever_removed INTEGER NOT NULL,
    unscrubbed INTEGER NOT NULL
)
"""

_NETWORK = "CREATE TABLE network (checksum INTEGER NOT NULL, archive BLOB NOT NULL)"
"""One row if the gallery uses a face network: its whole model, so the file can move or go."""

_TRUTH = f"""
PRAGMA application_id = {APPLICATION_ID};;
PRAGMA user_version = {FORMAT_VERSION};;
{_SETTINGS};;
{_NETWORK};;
INSERT INTO settings VALUES (randomblob(12), '{{}}', 0, 0);;
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE);;
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    digest BLOB NOT NULL,
    source TEXT NOT NULL,
    added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    landmarks BLOB,
    png BLOB NOT NULL,
    checksum INTEGER NOT NULL DEFAULT 0,
    UNIQUE (person, digest)
);;
CREATE INDEX aligned_faces ON faces (id) WHERE landmarks IS NOT NULL
"""

_CACHE = """
CREATE TABLE spaces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL,
    aligned INTEGER NOT NULL,
    checksum INTEGER,
    archive BLOB
);;
CREATE TABLE weights (
    space INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    checksum INTEGER NOT NULL,
    vector BLOB NOT NULL,
    UNIQUE (face, space)
);;
CREATE INDEX weights_of_space ON weights (space);;
CREATE TABLE blocks (
    space INTEGER NOT NULL REFERENCES spaces ON DELETE CASCADE,
    number INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    names BLOB NOT NULL,
    counts BLOB NOT NULL,
    templates BLOB NOT NULL,
    UNIQUE (number, space)
)
"""

_TRIGGERS = f"""
CREATE TRIGGER face_added AFTER INSERT ON faces BEGIN
    DELETE FROM blocks WHERE number = new.person / {PEOPLE_PER_BLOCK};
    DELETE FROM spaces WHERE origin = 'fitted';
END;;
CREATE TRIGGER face_moved AFTER UPDATE OF person ON faces BEGIN
    DELETE FROM blocks
    WHERE number IN (old.person / {PEOPLE_PER_BLOCK}, new.person / {PEOPLE_PER_BLOCK});
    DELETE FROM spaces WHERE origin = 'fitted';
END;;
CREATE TRIGGER face_removed AFTER DELETE ON faces BEGIN
    DELETE FROM blocks WHERE number = old.person / {PEOPLE_PER_BLOCK};
    DELETE FROM spaces WHERE origin IS NOT 'shipped';
    UPDATE settings SET ever_removed = 1, unscrubbed = 1;
END;;
CREATE TRIGGER person_renamed AFTER UPDATE ON people BEGIN
    DELETE FROM blocks WHERE number = old.id / {PEOPLE_PER_BLOCK};
END
"""

_TRAINING_IN_FORMAT_1 = (
    "json_object('method', method, 'n_components', components, 'variance', variance)"
)

# Format 1 kept no record of removals, but a gap in the faces' numbers shows where one may be.
_FROM_FORMAT_1 = f"""
ALTER TABLE faces ADD COLUMN checksum INTEGER NOT NULL DEFAULT 0;;
UPDATE faces SET checksum = checksum(digest, landmarks, png);;
ALTER TABLE settings RENAME TO old_settings;;
{_SETTINGS};;
{_NETWORK};;
INSERT INTO settings SELECT
    revision,
    {_TRAINING_IN_FORMAT_1},
    (SELECT total(seq) FROM sqlite_sequence WHERE name = 'faces') > (SELECT count(*) FROM faces),
    1
FROM old_settings;;
DROP TABLE old_settings;;
PRAGMA user_version = {FORMAT_VERSION}
"""

_VIEW_OF_FORMAT_1 = f"""
{_NETWORK.replace("TABLE", "TEMP TABLE")};;
CREATE TEMP VIEW settings AS
SELECT revision, {_TRAINING_IN_FORMAT_1} AS training FROM main.settings;;
CREATE TEMP VIEW faces AS SELECT *, checksum(digest, landmarks, png) AS checksum FROM main.faces
"""


def checksum(*values: object) -> int:
    """The CRC-32 of some values of a row. It changes whenever any one byte of them does."""
    crc = 0
    for value in values:
        data = value if isinstance(value, bytes) else ascii(value).encode()
        crc = zlib.crc32(data, zlib.crc32(len(data).to_bytes(8), crc))
    return crc


def create(connection: sqlite3.Connection) -> None:
    """Make an empty file an empty gallery."""
    _run(connection, _TRUTH, _CACHE, _TRIGGERS)


def migrate(connection: sqlite3.Connection) -> None:
    """Bring a gallery of format 1 to this format. Its cache has no checksums, and is dropped."""
    reset_cache(connection, _FROM_FORMAT_1)


def view_format_1(connection: sqlite3.Connection) -> None:
    """Let this connection read the truth of a format-1 gallery as if it had been migrated."""
    _run(connection, _VIEW_OF_FORMAT_1)


def hide_cache(connection: sqlite3.Connection) -> None:
    """Let this connection see an empty cache: temporary tables mask those of the file."""
    _run(connection, _CACHE.replace("CREATE TABLE", "CREATE TEMP TABLE"))


def reset_cache(connection: sqlite3.Connection, *meanwhile: str) -> None:
    """Start an empty cache, and mark the file to be rewritten without the old one's pages.

    ``DROP TABLE`` would walk those pages, and fail where they are damaged. So the tables are
    struck from the schema instead. The scripts in `meanwhile` run while there is no cache.
    """
    _run(
        connection,
        "PRAGMA writable_schema = ON",
        f"DELETE FROM sqlite_master WHERE tbl_name IN {CACHE_TABLES} OR type = 'trigger'",
        "PRAGMA writable_schema = RESET",
        *meanwhile,
        _CACHE,
        _TRIGGERS,
        "UPDATE settings SET unscrubbed = 1",
    )


def is_sound(connection: sqlite3.Connection, tables: tuple[str, ...]) -> bool:
    """Whether SQLite finds the pages and indexes of these tables in order."""
    try:
        return all(
            connection.execute(f"PRAGMA integrity_check({table})").fetchall() == [("ok",)]
            for table in tables
        )
    except sqlite3.DatabaseError:
        return False


def _run(connection: sqlite3.Connection, *scripts: str) -> None:
    """Run statements parted by ``;;``. `executescript` would end the transaction."""
    for statement in ";;".join(scripts).split(";;"):
        connection.execute(statement)
