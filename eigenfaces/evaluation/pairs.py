"""Files of pairs in LFW's format."""

import csv
import re
from pathlib import Path

import numpy as np

from eigenfaces.arrays import Integers
from eigenfaces.errors import DatasetError
from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.text import clean_name, read_lines


def read_pairs(path: str, dataset: Dataset) -> list[Integers]:
    """The folds of a file, each an (N, 2) array of indices of images.

    The first line is ``FOLDS N``, or just ``N``. Each fold then has N lines ``name i j`` and N
    lines ``name i name j``. Image ``i`` is the one whose file name ends in that number.
    """
    lines = [(number, _fields(line)) for number, line in enumerate(read_lines(path), 1)]
    lines = [(number, fields) for number, fields in lines if fields]
    header = lines[0][1] if lines else []
    if len(header) not in (1, 2) or not all(re.fullmatch(r"[1-9][0-9]{0,8}", f) for f in header):
        raise DatasetError(
            f"{path} must start with the number of folds and of matched pairs a fold, as in "
            f"'10 300', but it starts with {' '.join(header)!r:.60}"
        )
    folds = int(header[0]) if len(header) == 2 else 1
    images = _numbered_images(dataset)
    pairs = []
    for number, fields in lines[1:]:
        try:
            if len(fields) == 3:
                fields.insert(2, fields[0])
            first, i, second, j = fields
            pairs.append([images[clean_name(first), int(i)], images[clean_name(second), int(j)]])
        except ValueError as error:
            raise DatasetError(
                f"{path}, line {number}: expected 'name i j' or 'name i name j'"
            ) from error
        except KeyError as error:
            name, photo = error.args[0]
            raise DatasetError(
                f"{path}, line {number}: {dataset.title} has no image {photo} of {name!r}"
            ) from error
    if len(pairs) != (promised := 2 * folds * int(header[-1])):
        raise DatasetError(f"{path} has {len(pairs)} pairs, but its first line promises {promised}")
    return np.split(np.array(pairs), folds)


def _fields(line: str) -> list[str]:
    delimiter = next((mark for mark in "\t;," if mark in line), " ")
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter))
    return [cell.strip() for cell in cells if cell.strip()]


def _numbered_images(dataset: Dataset) -> dict[tuple[str, int], int]:
    images = {}
    for index, (name, file) in enumerate(zip(dataset.names, dataset.files, strict=True)):
        if number := re.search(r"[0-9]+$", Path(file).stem):
            images[name, int(number[0])] = index
    return images
