"""The record of how a face becomes a vector. Training chooses it, and a model keeps it."""

from collections.abc import Sequence
from dataclasses import dataclass

from eigenfaces.arrays import Floats
from eigenfaces.errors import ModelError
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.hog import hog_length, hog_vectors
from eigenfaces.normalization.pixels import DEFAULT_SIZE, normalize_contrast, resize_faces

PIXELS = "pixels"


@dataclass(frozen=True)
class Features:
    """A kind of feature vector.

    Attributes
    ----------
    kind : str
        ``"pixels"``, or the name of a HOG descriptor.
    aligned : bool
        Whether faces are aligned by their landmarks. If not, ready crops are taken as they are.
    width, height : int
        The size of the normalized picture.
    contrast : {"stretch", "equalize", "none"}
        How the picture's grey levels are normalized.
    """

    kind: str
    aligned: bool
    width: int = DEFAULT_SIZE[0]
    height: int = DEFAULT_SIZE[1]
    contrast: str = "stretch"

    @property
    def length(self) -> int:
        """The number of values in a vector, D."""
        return self.width * self.height if self.kind == PIXELS else hog_length(self.kind)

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
        return hog_vectors(self.prepare(faces), self.kind)
