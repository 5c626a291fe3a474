"""Writing files so that a crash loses nothing."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from eigenfaces.errors import OutputError

PathLike: TypeAlias = str | os.PathLike[str]

SQLITE_MAGIC = b"SQLite format 3\0"


@contextmanager
def replacing(path: PathLike, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft file that takes the place of `path`, whole, if the block succeeds.

    A gallery is never replaced. A `private` file is readable by its owner only.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(6)}.draft{target.suffix}")
    try:
        check_replaceable(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def check_replaceable(path: PathLike) -> None:
    """Refuse to write over a folder, a device or a gallery."""
    target = Path(path)
    if not target.exists():
        return
    if not target.is_file():
        raise OutputError(f"{path} is not an ordinary file: give a file name to write to")
    with target.open("rb") as existing:
        if existing.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC:
            raise OutputError(f"{path} is a gallery or another database: choose another output")
