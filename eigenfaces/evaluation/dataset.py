"""Labeled images, and the faces in them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from eigenfaces.arrays import Flags, Integers
from eigenfaces.errors import FaceError, ImageError
from eigenfaces.files import PathLike
from eigenfaces.images.folders import people_in
from eigenfaces.images.read import Source, digest_of, label_of
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.parallel import map_each
from eigenfaces.progress import track

NOBODY = -1
"""The label of a picture that shows no person."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Images with their people.

    Attributes
    ----------
    title : str
    files : list of str
        What to call each image.
    names : list of str
        Each image's person; empty for a picture of none.
    sources : list
    credit : str
    cropped : bool
        Whether methods that are trained on it take its images as ready crops.
    """

    title: str
    files: list[str] = field(repr=False)
    names: list[str] = field(repr=False)
    sources: Sequence[Source] = field(repr=False)
    credit: str = ""
    cropped: bool = False

    @classmethod
    def from_folder(cls, folder: PathLike) -> "Dataset":
        """A folder that holds one folder a person."""
        pairs = [(name, image) for name, images in people_in(folder).items() for image in images]
        names, sources = [name for name, _ in pairs], [image for _, image in pairs]
        return cls(str(folder), list(map(label_of, sources)), names, sources)

    def joined(self, other: "Dataset") -> "Dataset":
        """These images, followed by the other's."""
        lists = self.files + other.files, self.names + other.names, [*self.sources, *other.sources]
        return Dataset(self.title, *lists, self.credit, self.cropped)

    @cached_property
    def people(self) -> list[str]:
        """The distinct names, sorted."""
        return sorted(set(self.names) - {""})

    @cached_property
    def labels(self) -> Integers:
        """Each image's place in `people`, or `NOBODY`."""
        places = {name: place for place, name in enumerate(self.people)}
        return np.array([places.get(name, NOBODY) for name in self.names])


@dataclass(frozen=True, eq=False)
class Subjects:
    """Each image's face (None if none was found), its digest, and any error in reading it."""

    faces: list[Face | None]
    digests: list[bytes]
    errors: dict[int, str]

    @cached_property
    def found(self) -> Flags:
        """Which images have a face."""
        return np.array([face is not None for face in self.faces])

    def digest(self, names: Sequence[str]) -> str:
        """A hash of the pictures and their names, in order."""
        parts = (digest + name.encode() for digest, name in zip(self.digests, names, strict=True))
        return hashlib.sha256(b"\0".join(parts)).hexdigest()


def find_subjects(dataset: Dataset, normalizer: Normalizer) -> Subjects:
    """Normalize every image as enrolling does, but among rival faces take the most central."""

    def find(source: Source) -> tuple[Face | None, bytes, str]:
        try:
            subject = normalizer.subject(source, central=True)
        except FaceError:
            return None, digest_of(normalizer.read(source).pixels), ""
        except ImageError as error:
            return None, b"", str(error)
        return subject.face, subject.digest, ""

    found = list(track(map_each(find, dataset.sources), "Finding faces", len(dataset.sources)))
    errors = {index: error for index, (_, _, error) in enumerate(found) if error}
    return Subjects([row[0] for row in found], [row[1] for row in found], errors)
