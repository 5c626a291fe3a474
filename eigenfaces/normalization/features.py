"""The record of how a face becomes a vector. Training chooses it, and a model keeps it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.arrays import Floats
from eigenfaces.errors import InvalidValueError, ModelError
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.hog import hog_length, hog_vectors
from eigenfaces.normalization.lbp import LBP_LENGTH, lbp_vectors
from eigenfaces.normalization.network import Network
from eigenfaces.normalization.pixels import DEFAULT_SIZE, normalize_contrast, resize_faces

PIXELS, LBP, NETWORK, FUNCTION = "pixels", "lbp", "network", "function"


@dataclass(frozen=True)
class Function:
    """A user's map from a normalized picture to a vector, and the length of its vectors."""

    call: Callable[[Floats], ArrayLike]
    length: int

    def vectors(self, pictures: Floats) -> Floats:
        """(N, height, width) pictures give (N, length) vectors."""
        rows = [np.ravel(self.call(picture)) for picture in pictures]
        if any(len(row) != self.length or not np.isfinite(row).all() for row in rows):
            raise InvalidValueError("the features function must give finite vectors of one length")
        return np.array(rows, np.float32).reshape(len(rows), self.length)


@dataclass(frozen=True)
class Features:
    """A kind of feature vector.

    Attributes
    ----------
    kind : str
        ``"pixels"``, ``"lbp"``, ``"network"``, ``"function"``, or the name of a HOG descriptor.
    aligned : bool
        Whether faces are aligned by their landmarks. If not, ready crops are taken as they are.
    width, height : int
        The size of the normalized picture.
    contrast : {"stretch", "equalize", "none"}
        How the picture's grey levels are normalized.
    network, function : optional
        What gives the vectors, for those two kinds.
    """

    kind: str
    aligned: bool
    width: int = DEFAULT_SIZE[0]
    height: int = DEFAULT_SIZE[1]
    contrast: str = "stretch"
    network: Network | None = None
    function: Function | None = None

    @property
    def length(self) -> int:
        """The number of values in a vector, D."""
        if source := self.network or self.function:
            return source.length
        if self.kind == PIXELS:
            return self.width * self.height
        return LBP_LENGTH if self.kind == LBP else hog_length(self.kind)

    def prepare(self, faces: Sequence[Face]) -> list[Face]:
        """Align any ready crops, if these features need that."""
        if self.aligned:
            return [face.aligned() for face in faces]
        if any(face.landmarks is not None for face in faces):
            raise ModelError(
                "this model was trained on ready crops and cannot take detected faces: "
                "enroll and identify with --cropped, or train it without"
            )
        return list(faces)

    def pictures(self, faces: Sequence[Face]) -> Floats:
        """The normalized pictures, with levels from 0 to 1: (N, height, width)."""
        resized = resize_faces(self.prepare(faces), (self.width, self.height))
        return normalize_contrast(resized, self.contrast)

    def vectors(self, faces: Sequence[Face]) -> Floats:
        """The feature vectors: (N, D). For pixels, each is a picture read row by row."""
        if self.kind == PIXELS:
            return self.pictures(faces).reshape(len(faces), self.length)
        if self.kind == LBP:
            return lbp_vectors(resize_faces(self.prepare(faces), (self.width, self.height)))
        if self.network:
            return self.network.vectors(self.prepare(faces))
        if self.function:
            return self.function.vectors(self.pictures(faces))
        return hog_vectors(self.prepare(faces), self.kind)
