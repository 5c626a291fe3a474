"""The training data: photos of faces with their landmarks, and photos with no person."""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenfaces.images.folders import expand
from eigenfaces.images.read import Source, label_of, read_photo
from eigenfaces.parallel import map_each
from pretraining.augmentation import Portrait

TABLES = Path(__file__).parents[2] / "datasets"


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


def read_corpus(folder: Path, landmarks: Path) -> Corpus:
    """Read every photo in a folder that the table of landmarks lists."""
    rows = _read_table(landmarks)
    points = np.array([row[1:] for row in rows], np.float64).view(np.complex128)
    images = map_each(lambda row: read_photo(folder / row[0]).pixels, rows)
    return Corpus([row[0] for row in rows], list(map(Portrait, images, points)))


def split_things(
    folder: Path, every: int = 2, faces: Path | None = None
) -> tuple[list[Source], list[Source]]:
    """Split a folder of photos with no person into those for training and those held out.

    One in `every` is held out. Photos that the table of landmarks `faces` lists are dropped.
    """
    dropped = {folder / row[0] for row in _read_table(faces)} if faces else set()
    sources = [source for source in expand(folder) if Path(label_of(source)) not in dropped]
    return [each for index, each in enumerate(sources) if index % every != 1], sources[1::every]


def add_non_face_arguments(parser: argparse.ArgumentParser) -> None:
    """Ask for the four folders of photos with no person that `split_non_faces` takes."""
    parser.add_argument("--houses", type=Path, required=True, help="the Houses data set")
    parser.add_argument("--scenes", type=Path, required=True, help="the 15-scene set's train/")
    parser.add_argument("--things", type=Path, required=True, help="objects and animals' faces")
    parser.add_argument("--animals", type=Path, required=True, help="more animals")


def split_non_faces(options: argparse.Namespace) -> dict[str, tuple[list[Source], list[Source]]]:
    """The training and held-out photos of each folder that `add_non_face_arguments` names."""
    return {
        "houses": split_things(options.houses, 5, TABLES / "houses_landmarks.csv"),
        "scenes": split_things(options.scenes, 5, TABLES / "scenes_landmarks.csv"),
        "things": split_things(options.things),
        "animals": split_things(options.animals, 5),
    }


def _read_table(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.reader(table))[1:]
