"""People's names, and other text that is shown to people."""

import os
import re
import unicodedata

from eigenfaces.errors import InvalidValueError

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
