"""Lists of labeled images in OpenCV's format: one ``path;label`` a line."""

import csv
import os
import re
import unicodedata
from pathlib import Path

from eigenfaces.errors import DatasetError, InvalidValueError
from eigenfaces.images.formats import IMAGE_ENDING
from eigenfaces.images.read import Source
from eigenfaces.text import clean_name, read_lines, to_file_name

_DELIMITERS = ";\t,|"
_LABEL_HEADINGS = ("label", "name", "person", "subject", "class")
_NO_LABEL = re.compile(r"|NaN|n/a|N/A|#[A-Z/0]+[!?]?")
"""What a spreadsheet or pandas writes for a missing value."""


def read_list(path: str) -> dict[str, list[Source]]:
    """The images of each person in a list, in the list's order.

    The table starts at the first line that names an image, which also shows the delimiter and the
    column of paths. Lines above it are titles and headings. Of several other columns, the headings
    must say which holds the labels.
    """
    lines = [
        (number, line)
        for number, line in enumerate(read_lines(path), 1)
        if line.strip(f'{_DELIMITERS}" \xa0') and not line.startswith("#")
    ]
    folder = Path(path).parent
    start, delimiter, path_column = _find_table(path, [line for _, line in lines])
    headings = [cell.casefold() for cell in _cells(lines[start - 1][1], delimiter)] if start else []
    label_column = next(
        (headings.index(word) for word in _LABEL_HEADINGS if word in headings), None
    )
    people: dict[str, list[Source]] = {}
    for number, line in lines[start:]:
        cells = dict(enumerate(_cells(line, delimiter)))
        file = cells.pop(path_column, "")
        if label_column in cells and not any(cells[n] for n in cells if n >= len(headings)):
            cells = {label_column: cells[label_column]}
        labels = [cell for cell in cells.values() if not _NO_LABEL.fullmatch(cell)]
        if not file or len(labels) != 1:
            raise DatasetError(
                f"{path}, line {number}: expected one path and one label, but found {line!r:.80}. "
                "Among more columns, head the labels' with 'label'"
            )
        try:
            people.setdefault(_name(labels[0]), []).append(_locate(file, folder))
        except InvalidValueError as error:
            raise DatasetError(f"{path}, line {number}: {error}") from error
    return people


def _find_table(path: str, lines: list[str]) -> tuple[int, str, int]:
    """The index of the first line that names an image, its delimiter, and that column."""
    for index, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            cells = _cells(line, delimiter) if delimiter in line else []
            for column, cell in enumerate(cells):
                if IMAGE_ENDING.search(cell) or os.path.isfile(_locate(cell, Path(path).parent)):  # noqa: PTH113
                    return index, delimiter, column
        if IMAGE_ENDING.search(line):
            break
    raise DatasetError(
        f"{path} is neither a folder of people nor a list of lines like 'ada/1.jpg;Ada'"
    )


def _cells(line: str, delimiter: str) -> list[str]:
    row = csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(row)]


def _name(label: str) -> str:
    """A label as a name. ``7.0`` is ``7``, and wide digits and fixed spaces are plain ones."""
    return clean_name(re.sub(r"^([0-9]+)\.0+$", r"\1", unicodedata.normalize("NFKC", label)))


def _locate(file: str, folder: Path) -> str:
    """A listed path: from the list's folder, or else from the current one, as OpenCV takes it."""
    file = to_file_name(file.replace("\\", "/").replace("\0", ""))
    places = str(folder / file), file
    return next(filter(os.path.exists, places), places[0])
