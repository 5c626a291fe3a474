"""Labeled images, and the faces in them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from eigenfaces.arrays import Flags, Integers, Pixels
from eigenfaces.errors import DatasetError, FaceError, InvalidValueError, TooFewFacesError
from eigenfaces.files import PathLike
from eigenfaces.images.folders import people_in
from eigenfaces.images.read import Source, digest_of, image_labels, label_of, read_photo
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.normalization.subject import Subject
from eigenfaces.text import clean_name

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
        Each image, as a path or an array.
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
        """A folder that holds one folder a person, or a list of ``path;label`` lines."""
        pairs = [(name, image) for name, images in people_in(folder).items() for image in images]
        names, sources = [name for name, _ in pairs], [image for _, image in pairs]
        return cls(str(folder), list(map(label_of, sources)), names, sources)

    @classmethod
    def from_images(cls, images: Iterable[Source], names: Iterable[object]) -> "Dataset":
        """Paths or arrays, such as an (N, height, width) array, and a name for each."""
        sources, people = list(images), [clean_name(name) for name in names]
        if len(sources) != len(people) or not sources:
            raise InvalidValueError(
                f"got {len(sources)} images and {len(people)} names: give some, with one name each"
            )
        if getattr(sources[0], "ndim", 2) < 2:
            raise InvalidValueError("these are rows, not images: reshape to (N, height, width)")
        return cls(f"{len(sources)} images", image_labels(sources), people, sources)

    def joined(self, other: "Dataset") -> "Dataset":
        """These images, followed by the other's."""
        lists = self.files + other.files, self.names + other.names, [*self.sources, *other.sources]
        return Dataset(self.title, *lists, self.credit, self.cropped)

    @cached_property
    def images(self) -> Pixels:
        """The images in grey, (N, height, width), if they are all of one size."""
        pictures = [read_photo(source).pixels for source in self.sources]
        if len({picture.shape for picture in pictures}) > 1:
            raise DatasetError(f"the images of {self.title} differ in size: use `sources`")
        return np.array(pictures)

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

    @property
    def found_faces(self) -> list[Face]:
        """The faces of the images that have one. Raises `TooFewFacesError` if none has."""
        if not self.found.any():
            raise TooFewFacesError("no face was found in any image: try --cropped")
        return [face for face in self.faces if face is not None]

    @cached_property
    def places(self) -> Integers:
        """Each image's place in `found_faces`. That of an image with no face means nothing."""
        places: Integers = np.maximum(np.cumsum(self.found) - 1, 0)
        return places

    def digest(self, names: Sequence[str]) -> str:
        """A hash of the pictures and their names, in order."""
        parts = (digest + name.encode() for digest, name in zip(self.digests, names, strict=True))
        return hashlib.sha256(b"\0".join(parts)).hexdigest()


def find_subjects(dataset: Dataset, normalizer: Normalizer) -> Subjects:
    """Normalize every image as enrolling does, but among rival faces take the most central."""
    faces: list[Face | None] = []
    digests, errors = [], {}
    found = normalizer.subjects(dataset.sources, check=False, central=True)
    for index, (subject, source) in enumerate(zip(found, dataset.sources, strict=True)):
        if isinstance(subject, Subject):
            digest = subject.digest
        elif isinstance(subject, FaceError):
            digest = digest_of(normalizer.read(source).pixels)
        else:
            digest, errors[index] = b"", str(subject)
        faces.append(subject.face if isinstance(subject, Subject) else None)
        digests.append(digest)
    return Subjects(faces, digests, errors)
