"""A trained method: its face space and thresholds, as a file and in a notebook."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path
from typing import Unpack

import numpy as np
from PIL import Image

from eigenfaces.archive import flatten, pack_archive, read_archive, shipped
from eigenfaces.arrays import Floats, Integers
from eigenfaces.errors import InvalidValueError, ModelError
from eigenfaces.files import MODEL, PathLike, replacing
from eigenfaces.images.folders import is_one_image
from eigenfaces.images.read import Source
from eigenfaces.maths.pca import Subspace
from eigenfaces.normalization.detect import DetectedFace
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.parallel import map_batches, map_each
from eigenfaces.recognition.method import FaceSpace, normalize, project
from eigenfaces.recognition.migration import migrate_model
from eigenfaces.recognition.network_rule import NetworkRule
from eigenfaces.recognition.pretrained_rule import PretrainedRule
from eigenfaces.recognition.settings import DEFAULT_FALSE_ACCEPT_RATE, METHODS, InputKeywords
from eigenfaces.recognition.templates import Projection
from eigenfaces.recognition.thresholds import SpacingRule

OneImage = Source | Face | DetectedFace
Images = OneImage | Iterable[OneImage]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A trained method. It names nobody: people are enrolled separately.

    `normalize`, `project` and `reconstruct` take one image or `DetectedFace`, or a list of
    them, whose results are stacked. A model trained on ready crops takes each image as
    one; any other finds the image's subject, unless told ``cropped=True``. In Jupyter, a model
    shows its mean face and eigenfaces.

    Attributes
    ----------
    method : {"eigen", "fisher", "robust", "pretrained"}
    space : FaceSpace
    rule : SpacingRule, PretrainedRule or NetworkRule
        How the two thresholds are set.
    false_accept_rate : float
        The rate that applies unless another is given.
    pixel_basis : (1 + K, pixels) array or None
        For features other than pixels: the mean picture, and one picture for each eigenface.
    seen : array or None
        Short hashes of what it was trained on, by which an evaluation notices a leak.

    Examples
    --------
    >>> orl = ef.load_orl()
    >>> model = ef.train(orl.images, orl.names, method="eigen", cropped=True).model
    >>> model.eigenfaces.shape, model.project(orl.images[0]).shape
    ((80, 56, 46), (80,))
    """

    method: str
    space: FaceSpace
    rule: SpacingRule | PretrainedRule | NetworkRule
    false_accept_rate: float = DEFAULT_FALSE_ACCEPT_RATE
    pixel_basis: Floats | None = None
    seen: Integers | None = None

    def __post_init__(self) -> None:
        space = self.space
        matrices = [space.subspace.mean[None], space.subspace.components]
        if space.discriminant and space.discriminant.projection is not None:
            matrices.append(space.discriminant.projection)
        fits = all(m.shape[1:] == (space.features.length,) and m.dtype == "f4" for m in matrices)
        if self.method not in METHODS or not fits:
            raise ValueError("the parts of the model do not fit together")

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        """Read a model file of this release or an earlier one. Raises `ModelError`."""
        if Path(path).exists() and not Path(path).is_file():
            raise ModelError(f"{path} is not an ordinary file")
        return read_archive(cls, Path(path), str(path), migrate_model)

    def save(self, path: PathLike) -> None:
        """Write a model file, whole or not at all, readable by its owner only."""
        if self.space.features.function:
            raise ModelError("a model whose features are a Python function cannot be saved")
        with replacing(path, MODEL, private=True) as draft:
            draft.write_bytes(pack_archive(self))

    @property
    def mean_face(self) -> Floats:
        """The mean face Ψ as a picture: (height, width)."""
        return self._as_pictures(self.pixel_subspace.mean)

    @property
    def eigenfaces(self) -> Floats:
        """The eigenfaces as pictures, largest eigenvalue first: (K, height, width).

        With pixel features they are orthonormal. With any others, each is the change of
        picture that goes with an eigenvector, found by least squares.
        """
        return self._as_pictures(self.pixel_subspace.components)

    @property
    def eigenvalues(self) -> Floats:
        """The covariance's eigenvalues, (K,): those of AᵀA, divided by M - 1."""
        return self.space.subspace.variances

    @property
    def threshold(self) -> float | None:
        """The distance beyond which a face is unknown; None where it varies with the face."""
        rule = self.rule
        return rule.threshold(self.false_accept_rate) if isinstance(rule, SpacingRule) else None

    @property
    def face_threshold(self) -> float:
        """The distance from face space beyond which an image is not a face."""
        return self.rule.face_threshold

    def normalize(self, images: Images, **options: Unpack[InputKeywords]) -> Floats:
        """A face at the model's size, with levels from 0 to 1: (height, width).

        With pixel features this picture, read row by row, is the vector Γ.
        """
        pictures = self.space.features.pictures(self._faces(images, options))
        return _unstacked(pictures, images)

    def project(self, images: Images, **options: Unpack[InputKeywords]) -> Floats:
        """A face's weights, (K,), between which Euclidean distances are taken.

        Under ``eigen`` they are Ω = Uᵀ(Γ - Ψ). The other methods give them after LDA.
        """
        return _unstacked(self.project_faces(self._faces(images, options)).weights, images)

    def reconstruct(
        self, images: Images, n_components: int | None = None, **options: Unpack[InputKeywords]
    ) -> Floats:
        """A face's reconstruction UΩ + Ψ, as a picture: (height, width).

        Parameters
        ----------
        images : an image, or a list of them
            Under ``eigen``, also the weights that `project` gave: (K,) or (N, K).
        n_components : int, optional
            Use only this many eigenfaces. With 0, the result is the mean face.
        """
        if n_components is not None and n_components < 0:
            raise InvalidValueError(f"cannot reconstruct from {n_components} eigenfaces")
        if isinstance(images, np.ndarray) and self._are_weights(images):
            if self.space.discriminant is not None:
                raise InvalidValueError(f"{self.method}'s weights cannot be undone: give the image")
            weights = images
        else:
            vectors = normalize(self.space.features, self._faces(images, options))
            weights = _unstacked(self.space.subspace.project(vectors), images)
        return self._as_pictures(self.pixel_subspace.reconstruct(weights[..., :n_components]))

    def project_faces(self, faces: Iterable[Face]) -> Projection:
        """Normalize and project any number of faces that are already cut out, on every core."""
        space = self.space
        rows = map_batches(
            lambda batch: project(space, normalize(space.features, batch)).to_rows(), faces, 64
        )
        return Projection.from_rows(np.fromiter(rows, np.dtype((np.float32, space.row_length))))

    @property
    def pixel_subspace(self) -> Subspace:
        """The mean face and the eigenfaces as rows of pixels, whatever the features."""
        subspace = self.space.subspace
        if self.pixel_basis is None:
            return subspace
        return replace(subspace, mean=self.pixel_basis[0], components=self.pixel_basis[1:])

    @cached_property
    def digest(self) -> str:
        """A hash of the face space, which keys the weights that a gallery caches."""
        digest = hashlib.sha256(b"%d" % self.space.row_length)
        for _, value in flatten(self.space):
            digest.update(b"" if callable(value) else np.ascontiguousarray(value).data)
        return digest.hexdigest()

    def __repr__(self) -> str:
        return f"<Model {self.method}: {self.space.features.kind} to {self.space.size} weights>"

    def _repr_png_(self) -> bytes:
        """For Jupyter: the mean face and up to fifteen eigenfaces."""
        from skimage.exposure import rescale_intensity
        from skimage.util import montage

        pictures = [self.mean_face, *self.eigenfaces[:15]]
        tiles = np.array([rescale_intensity(each, out_range="uint8") for each in pictures])
        grid = -(-len(tiles) // 8), min(len(tiles), 8)
        sheet = Image.fromarray(montage(tiles, fill=255, grid_shape=grid, padding_width=1))
        zoom = 92 / self.space.features.width
        sheet.resize([round(zoom * side) for side in sheet.size]).save(file := BytesIO(), "PNG")
        return file.getvalue()

    def _are_weights(self, array: Floats) -> bool:
        """Whether an array is what `project` gives. Unlike grey levels, weights have both signs."""
        stacked = array.shape[1:] == (self.space.size,) and bool((array < 0).any())
        return array.ndim == 1 or stacked

    def _faces(self, images: Images, options: InputKeywords) -> list[Face]:
        cropped = options.get("cropped", not self.space.features.aligned)
        normalizer = Normalizer(cropped, options.get("min_face"))

        def face_of(image: OneImage) -> Face:
            if isinstance(image, DetectedFace):
                return image.face
            return image if isinstance(image, Face) else normalizer.subject(image).face

        return list(map_each(face_of, [images] if _is_one(images) else images))  # type: ignore[arg-type]

    def _as_pictures(self, rows: Floats) -> Floats:
        return rows.reshape(*rows.shape[:-1], self.space.features.height, self.space.features.width)


@cache
def pretrained_model() -> Model:
    """The shipped model of the ``pretrained`` method, read on first use."""
    return read_archive(Model, shipped("pretrained.npz"), "the shipped model")


def reuse(model: Model | PathLike) -> Model:
    """A model, or its file, made ready for people that it may not have been trained on.

    They lie as far outside its face space as strangers do, so ε is no longer added to the weights.
    """
    given = model if isinstance(model, Model) else Model.load(model)
    if not isinstance(given.rule, SpacingRule):
        return given
    space = given.space
    if space.discriminant is not None:
        if len(space.subspace.components) == 1 and space.unit_length:
            raise ModelError("one direction cannot tell people apart: train with more photos")
        space = replace(space, discriminant=replace(space.discriminant, residual_scale=0.0))
    return replace(given, space=space, rule=replace(given.rule, reused=True))


def fit_pixel_basis(subspace: Subspace, vectors: Floats, pixels: Floats) -> Floats:
    """The mean picture and, by least squares, the change of picture along each eigenvector.

    The weights are uncorrelated, so each slope is a covariance divided by an eigenvalue.
    """
    mean = pixels.mean(axis=0)
    scaled = subspace.project(vectors) / (subspace.variances * (len(vectors) - 1))
    return np.vstack([mean, scaled.T @ (pixels - mean)]).astype(np.float32)


def fingerprints(digests: Iterable[bytes], names: Iterable[str] = ()) -> Integers:
    """Short hashes of photos (by their digests) and of names, for `Model.seen`."""
    spelled = (hashlib.sha256(name.replace("_", " ").casefold().encode()) for name in names)
    hashes = [*digests, *(name.digest() for name in spelled)]
    return np.frombuffer(b"".join(digest[:8] for digest in hashes), "<i8")


def _is_one(images: Images) -> bool:
    return isinstance(images, Face) or is_one_image(images)


def _unstacked(results: Floats, images: Images) -> Floats:
    return results[0] if _is_one(images) else results
