"""FairFace (Kärkkäinen and Joo, 2019): faces labeled by race, sex and age, with no names."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Flags
from eigenfaces.evaluation.dataset import Dataset

_AGES = {"03-Sep": "3-9", "Oct-19": "10-19", "more than 70": "70+"}
"""Some copies have been through a spreadsheet, which took two of the ages for dates."""


class FairFace(NamedTuple):
    """Photos, each taken as a different person, and which of them belong to each group."""

    dataset: Dataset
    groups: dict[str, Flags]


def read_fairface(folder: Path, part: str, rows: slice) -> FairFace:
    """Some rows of the part ``train`` or ``val``. The groups are race by sex, and age."""
    with (folder / f"fairface_label_{part}.csv").open(encoding="utf-8", newline="") as table:
        records = list(csv.DictReader(table))[rows]
    files = [record["file"] for record in records]
    kinds = np.array([f"{record['race']}, {record['gender'].lower()}" for record in records])
    ages = np.array([f"age {_AGES.get(record['age'], record['age'])}" for record in records])
    groups = {name: each == name for each in (kinds, ages) for name in sorted(set(each.tolist()))}
    sources = [folder / "fair_face" / file for file in files]
    return FairFace(Dataset("FairFace", files, files, sources), groups)
