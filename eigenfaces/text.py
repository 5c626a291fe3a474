"""People's names, and other text that is shown to people."""

import os
import re
import unicodedata
from pathlib import Path

from eigenfaces.errors import DatasetError, InvalidValueError

MAX_NAME_LENGTH = 200

UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
"""Control codes, line breaks, changes of writing direction, and bytes that are not text."""


def clean_name(name: object) -> str:
    """The name as it is stored: composed (NFC), with no space around it."""
    text = unicodedata.normalize("NFC", "" if name is None else str(name)).strip()
    if not 0 < len(text) <= MAX_NAME_LENGTH or UNPRINTABLE.search(text):
        raise InvalidValueError(
            f"{text[:40]!r} cannot be a name: use 1 to {MAX_NAME_LENGTH} printable characters"
        )
    return text


def printable(text: object) -> str:
    """Text with its control codes spelled out, so that a file name cannot drive the terminal."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def read_lines(path: str) -> list[str]:
    """The lines of a list that a user wrote. Raises `DatasetError`."""
    try:
        return Path(path).read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise DatasetError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DatasetError(f"{path} is not UTF-8 text: save it again as UTF-8") from error


def to_file_name(text: str) -> str:
    """The file name that is this text in UTF-8 on disk, whatever the locale."""
    return os.fsdecode(text.encode())


def from_file_name(name: str) -> str:
    """The text of a file name: UTF-8 if it can be, as `to_file_name` writes, else the locale's."""
    try:
        return os.fsencode(name).decode()
    except UnicodeError:
        return name


def counted(number: int, noun: str, plural: str = "") -> str:
    """``1 face``, ``2 faces``."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
