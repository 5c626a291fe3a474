"""The one model type: how faces are described, their space, and the thresholds."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from eigenfaces.archive import flatten, pack_archive, read_archive, shipped
from eigenfaces.arrays import Floats, Integers
from eigenfaces.errors import ModelError
from eigenfaces.files import MODEL, PathLike, replacing
from eigenfaces.maths.pca import Subspace
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import PICTURE, describe, dimensions
from eigenfaces.parallel import map_batches
from eigenfaces.recognition.methods import METHODS
from eigenfaces.recognition.space import FaceSpace
from eigenfaces.recognition.thresholds import Thresholds


@dataclass(frozen=True, eq=False)
class Model:
    """A trained method. It names nobody: people are enrolled separately.

    Attributes
    ----------
    method : str
    description : str
        The kind of vector that a face becomes; see `eigenfaces.normalization.features`.
    aligned : bool
        False if it was trained on ready crops, which are then taken as they are.
    space : FaceSpace
    thresholds, thresholds_for_others : Thresholds
        For a gallery of the people it was trained on, and for any other: see `reuse`.
    likeness : (1 + K, 2576) array or None
        For gradient methods, the mean picture and the picture that goes with each eigenface.
    seen : array or None
        Short hashes of what it was trained on, by which an evaluation notices a leak.
    """

    method: str
    description: str
    aligned: bool
    space: FaceSpace
    thresholds: Thresholds
    thresholds_for_others: Thresholds
    likeness: Floats | None = None
    seen: Integers | None = None

    def __post_init__(self) -> None:
        subspace, length = self.space.subspace, dimensions(self.description)
        matrices = subspace.mean[None], subspace.components, self.space.projection
        if self.method not in METHODS or any(
            matrix is not None and (matrix.shape[1:] != (length,) or matrix.dtype != np.float32)
            for matrix in matrices
        ):
            raise ValueError("the parts of the model do not fit together")

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        """Read a model file."""
        if Path(path).exists() and not Path(path).is_file():
            raise ModelError(f"{path} is not an ordinary file")
        return read_archive(cls, Path(path), str(path))

    def save(self, path: PathLike) -> None:
        """Write a model file, whole or not at all, readable by its owner only."""
        with replacing(path, MODEL, private=True) as draft:
            draft.write_bytes(pack_archive(self))

    @cached_property
    def digest(self) -> str:
        """A hash of all that decides a face's weights."""
        digest = hashlib.sha256(f"{self.method} {self.description} {self.aligned}".encode())
        for _, value in flatten(self.space):
            digest.update(np.ascontiguousarray(value).data)
        return digest.hexdigest()

    @property
    def pictures(self) -> Subspace:
        """The mean face and the eigenfaces as 46×56 pictures, whatever the description."""
        subspace = self.space.subspace
        if self.likeness is None:
            return subspace
        return Subspace(self.likeness[0], self.likeness[1:], subspace.variances, 0)

    def prepare(self, face: Face) -> Face:
        """The face as this model takes it: aligned, or as it is."""
        if self.aligned:
            return face.aligned()
        if face.landmarks is not None:
            raise ModelError(
                "this model was trained on ready crops and cannot take detected faces: "
                "enroll and identify with --cropped, or train it without"
            )
        return face

    def vectors(self, faces: Sequence[Face]) -> Floats:
        """The normalized faces: (N, D)."""
        return describe([self.prepare(face) for face in faces], self.description)

    def weigh(self, faces: Iterable[Face]) -> Floats:
        """The weights of any number of faces: (N, K)."""
        rows = map_batches(lambda batch: self.space.weights(self.vectors(batch)), faces, 64)
        return np.array(list(rows), np.float32).reshape(-1, self.space.size)

    def rebuild(self, face: Face) -> Floats:
        """The face's reconstruction from the eigenfaces, as a picture from 0 to 1."""
        weights = self.space.subspace.project(self.vectors([face]))
        return self.pictures.reconstruct(weights).reshape(PICTURE.height, PICTURE.width)


@cache
def pretrained_model() -> Model:
    """The model in ``models/``, read on first use."""
    return read_archive(Model, shipped("pretrained.npz"), "the shipped model")


def reuse(model: Model | PathLike) -> Model:
    """A model, or its file, made ready for people that it was not trained on."""
    given = model if isinstance(model, Model) else Model.load(model)
    return replace(
        given, space=replace(given.space, gain=0), thresholds=given.thresholds_for_others
    )


def fingerprints(digests: Iterable[bytes], names: Iterable[str] = ()) -> Integers:
    """Short hashes of photos (by their digests) and of names, for `Model.seen`."""
    spelled = (hashlib.sha256(name.replace("_", " ").casefold().encode()) for name in names)
    hashes = [*digests, *(name.digest() for name in spelled)]
    return np.frombuffer(b"".join(digest[:8] for digest in hashes), "<i8")
