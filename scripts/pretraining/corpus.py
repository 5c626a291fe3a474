"""The training data: LFW with its landmarks, and pictures of things."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenfaces.arrays import Pixels
from eigenfaces.images.folders import expand
from eigenfaces.images.read import Source, read_photo
from eigenfaces.parallel import map_each
from pretraining.augmentation import Portrait


@dataclass(frozen=True)
class Corpus:
    """Photos with landmarks, and for each its ``person/file`` path."""

    files: list[str]
    portraits: list[Portrait]

    @property
    def names(self) -> list[str]:
        """Each photo's person."""
        return [file.partition("/")[0] for file in self.files]

    def without(self, people: set[str]) -> "Corpus":
        """The photos of everybody else."""
        kept = [index for index, name in enumerate(self.names) if name not in people]
        return Corpus([self.files[i] for i in kept], [self.portraits[i] for i in kept])


def read_corpus(lfw: Path, landmarks: Path) -> Corpus:
    """Read every photo that the table of landmarks lists."""
    with landmarks.open(encoding="utf-8", newline="") as table:
        rows = list(csv.reader(table))[1:]
    points = np.array([row[1:] for row in rows], np.float64).view(np.complex128)
    images = map_each(lambda row: read_photo(lfw / row[0]).pixels, rows)
    return Corpus([row[0] for row in rows], list(map(Portrait, images, points)))


def split_things(folder: Path) -> tuple[list[Source], list[Source]]:
    """Every other picture is for training; the rest are for measuring."""
    sources = list(expand(folder))
    return sources[::2], sources[1::2]


def read_things(folder: Path) -> list[Pixels]:
    """The pictures of things that are for training."""
    return [read_photo(source).pixels for source in split_things(folder)[0]]
