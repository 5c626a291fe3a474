"""The one trainer: faces and their people become a model."""

import cmath
import zlib
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.detection.geometry import CropTemplate, SimilarityTransform, warp
from eigenfaces.errors import TooFewFacesError
from eigenfaces.maths.lda import between_share
from eigenfaces.maths.pca import Subspace, check_size_request
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import ALIGNED, PIXELS, describe, dimensions
from eigenfaces.parallel import map_batches, map_each
from eigenfaces.progress import track
from eigenfaces.recognition.calibration import MIN_PEOPLE, calibrate
from eigenfaces.recognition.methods import METHODS, PRETRAINED, Recipe
from eigenfaces.recognition.model import Model, pretrained_model
from eigenfaces.recognition.space import Samples, fit_space

_COPIES = 2
_MOST_COPIED = 1000


def train_model(faces: Sequence[Face], labels: Integers, recipe: Recipe) -> tuple[Model, Floats]:
    """Fit and calibrate a method on faces whose people are numbered from 0.

    The faces are taken as they are if none has landmarks. Returns the model and their weights.
    """
    if recipe.method == PRETRAINED:
        return pretrained_model(), pretrained_model().weigh(faces)
    check_enough(labels, recipe)
    aligned = any(face.landmarks is not None for face in faces)
    if aligned:
        faces = list(map_each(Face.aligned, faces))
    samples_as = cache(partial(make_samples, faces, labels, recipe))
    description = choose_description(recipe, aligned, labels, samples_as)
    samples = samples_as(description)
    samples_as.cache_clear()
    thresholds, for_others = calibrate(samples, recipe)
    space = fit_space(samples, recipe)
    likeness = None if description == PIXELS else fit_likeness(space.subspace, samples.rows, faces)
    model = Model(recipe.method, description, aligned, space, thresholds, for_others, likeness)
    return model, space.weights(samples.rows)


def check_enough(labels: Integers, recipe: Recipe) -> None:
    """Refuse faces that are too few to train and calibrate a method, saying what to add."""
    people = len(np.unique(labels))
    instead = "or use the pretrained method, which works from one photo"
    if people < MIN_PEOPLE:
        raise TooFewFacesError(
            f"{recipe.method} needs at least {MIN_PEOPLE} people to learn what a stranger looks "
            f"like, but has {people}: add {MIN_PEOPLE - people} more, {instead}"
        )
    if recipe.method == "fisher" and people == len(labels):
        raise TooFewFacesError(
            f"fisher needs to see how a person varies: add a second photo of someone, {instead}"
        )
    check_size_request(recipe.n_components, recipe.variance, len(labels) - 1)


def choose_description(
    recipe: Recipe, aligned: bool, labels: Integers, samples_as: Callable[[str], Samples]
) -> str:
    """The kind of vector for a method.

    Fine gradient maps withstand any light but need crops that line up; coarse ones forgive pose.
    For ready crops, the fine ones serve if each person's training photos agree at least half as
    well in them as in the coarse ones.
    """
    if not METHODS[recipe.method].gradients:
        return PIXELS
    if aligned:
        return ALIGNED
    if len(np.unique(labels)) == len(labels):
        return "mixed gradients"
    fine, coarse = (samples_as(f"{kind} gradients") for kind in ("fine", "coarse"))
    agreement = between_share(fine.rows, fine.labels), between_share(coarse.rows, coarse.labels)
    return "fine gradients" if 2 * agreement[0] > agreement[1] else "coarse gradients"


def describe_all(faces: Sequence[Face], description: str) -> Floats:
    """The vectors of many faces, on every core."""
    if description == PIXELS:
        return describe(faces, description)
    rows = map_batches(partial(describe, description=description), faces, 32)
    kind = np.dtype((np.float32, dimensions(description)))
    return np.fromiter(track(rows, "Describing faces", len(faces)), kind, len(faces))


def make_samples(
    faces: Sequence[Face], labels: Integers, recipe: Recipe, description: str
) -> Samples:
    """The faces' vectors; for a discriminant, also how slightly shifted copies differ from them."""
    rows = describe_all(faces, description)
    if METHODS[recipe.method].shrinkage is None:
        return Samples(rows, labels, description)
    chosen = np.arange(0, len(faces), -(-len(faces) // _MOST_COPIED))
    copies = [copy for index in chosen.tolist() for copy in _shifted(faces[index])]
    changed = np.repeat(chosen, _COPIES)
    return Samples(
        rows, labels, description, describe_all(copies, description) - rows[changed], changed
    )


def fit_likeness(subspace: Subspace, rows: Floats, faces: Sequence[Face]) -> Floats:
    """The mean picture, and by least squares the picture that goes with each eigenface."""
    pictures = describe(faces, PIXELS)
    mean = pictures.mean(axis=0)
    weights = subspace.project(rows)
    slopes = (weights / (subspace.variances * (len(rows) - 1))).T @ (pictures - mean)
    return np.vstack([mean, slopes]).astype(np.float32)


def _shifted(face: Face) -> list[Face]:
    """Copies moved, turned and zoomed a little, always in the same way for the same face."""
    rng = np.random.default_rng(zlib.crc32(face.crop.tobytes()))
    height, width = face.crop.shape
    frame = CropTemplate(width, height, SimilarityTransform(complex(width - 1, height - 1) / 2, 1))
    reach = 0.025 * width if face.landmarks is None else 1.5
    return [
        face._replace(
            crop=warp(
                face.crop,
                SimilarityTransform(frame.transform.center + shift, cmath.exp(turn)),
                frame,
            )
        )
        for shift, turn in rng.normal(size=(_COPIES, 4)).view(complex) * (reach, 0.04)
    ]
