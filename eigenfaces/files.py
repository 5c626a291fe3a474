"""Writing files so that nothing is lost: each appears whole, and replaces only its own kind."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TypeAlias

from eigenfaces.errors import OutputError

PathLike: TypeAlias = str | os.PathLike[str]

_END_BYTES = 4096


@dataclass(frozen=True)
class Kind:
    """A kind of file that this package writes, known by a mark that it leaves in each.

    The format alone would not do, since a user's own page, table, picture or video shares it.

    Attributes
    ----------
    noun : str
        What to call such a file in a message.
    pattern : bytes
        A regular expression that the file's first and last 4 KiB, joined, must match.
    """

    noun: str
    pattern: bytes

    def matches(self, path: PathLike) -> bool:
        """Whether an ordinary file is of this kind."""
        with Path(path).open("rb") as file:
            head = file.read(_END_BYTES)
            file.seek(max(file.seek(0, os.SEEK_END) - _END_BYTES, len(head)))
            return re.match(self.pattern, head + file.read(), re.DOTALL) is not None


MODEL = Kind("a model", rb"PK\x03\x04.{26}eigenfaces_format")
PAGE = Kind("a page", rb"<!doctype html>.*<footer>Made by eigenfaces ")
SCORES = Kind("a table of scores", rb"method,split,probe,name,reference,genuine,")
FIGURE = Kind("a figure", rb"(\x89PNG|<\?xml).*drawn by eigenfaces")
ANNOTATED = Kind("an annotated copy", rb"\xff\xd8.{,64}annotated by eigenfaces")
VIDEO = Kind("a video", rb".*recorded by eigenfaces\Z")
VIEW = Kind("a view of a face", rb'\x89PNG.{,64}tEXteigenfaces\0\{"photo"')
DEMO = Kind("a file of the demo", rb"(\x89PNG|<!doctype html>).*written by eigenfaces demo")


@contextmanager
def replacing(path: PathLike, kind: Kind, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft file that takes the place of `path`, whole, if the block succeeds.

    Parameters
    ----------
    path : path
    kind : Kind
        What is being written. Any other file at `path` is an `OutputError`, and stays.
    private : bool
        Whether only the owner may read the file.
    """
    target = Path(os.path.realpath(path))
    draft = draft_beside(target)
    try:
        check_replaceable(path, kind)
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(0o600 if private else 0o666, exist_ok=False)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            check_replaceable(path, kind)  # another file may have come while this one was written
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def package_file(package: str, name: str) -> Path:
    """A data file of an installed package, found without importing it, which can be slow."""
    spec = find_spec(package)
    assert spec is not None
    return Path(str(spec.origin)).parent / name


def draft_beside(target: Path) -> Path:
    """A new hidden name in the same folder, from which a rename to `target` is atomic."""
    return target.parent / f".{os.urandom(6).hex()}.draft{target.suffix}"


def check_replaceable(path: PathLike, kind: Kind) -> None:
    """Raise `OutputError` unless `path` is free, an empty file, or a file of this kind."""
    target = Path(path)
    if not target.exists():
        if file := next((parent for parent in target.parents if parent.is_file()), None):
            raise OutputError(f"{file} is a file, where a folder is needed: choose another output")
        return
    if not target.is_file():
        raise OutputError(f"{path} is not an ordinary file: give a file name to write to")
    if target.stat().st_size and not kind.matches(target):
        raise OutputError(
            f"{path} exists, and is not {kind.noun} that eigenfaces wrote: "
            "choose another output, or delete it first"
        )
