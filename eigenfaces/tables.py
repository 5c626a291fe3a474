"""CSV that a spreadsheet can open without running or rewriting people's text."""

import csv
import json
import re
from collections.abc import Sequence
from typing import IO, Any

from eigenfaces.text import printable

_FORMULA = re.compile(r"\s*[=+\-@'＝＋－＠]")
_NUMBER_OR_DATE = re.compile(r"(?![1-9][0-9]{0,14}$|0$)[$(.]?[0-9][-0-9.,:/%)eE ]*$")
_MONTH = "(jan|feb|ma[ry]|apr|ju[nl]|aug|sept?|oct|nov|dec)(r?uary|ch|il|e|y|ust|[eo]m?ber)?"
_WORD_VALUE = re.compile(
    rf"(true|false|{_MONTH}[ ,./-]*[0-9]+)$",
    re.IGNORECASE,
)


def csv_writer(file: IO[str], fields: Sequence[str]) -> Any:
    """A CSV writer that has written its header."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(fields)
    return writer


def csv_cell(value: object) -> object:
    """A value for a spreadsheet. Text that it would run or rewrite gets a leading apostrophe."""
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    text = printable(value)
    risky = any(kind.match(text) for kind in (_FORMULA, _NUMBER_OR_DATE, _WORD_VALUE))
    return f"'{text}" if risky else text
