"""Training the quick test that a ready crop is a face."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from eigenfaces.arrays import Pixels
from eigenfaces.detection.convnet import ConvNet
from eigenfaces.detection.face_classifier import thumbnails
from eigenfaces.detection.geometry import SimilarityTransform
from pretraining.augmentation import Portrait, pattern, restage
from pretraining.negatives import faceless_scenes
from pretraining.perceptron import fit_classifier

_WIDTH, _HEIGHT = 46, 56
_FACES, _PATTERNS, _SCENES = 60_000, 120_000, 2500
_PATTERNS_PASSED = 3e-4
"""The share of held-out patterns that may pass. A face that fails is only slower to judge."""


def train_crop_test(
    portraits: Sequence[Portrait],
    things: Sequence[Pixels],
    rng: np.random.Generator,
    effort: float,
) -> ConvNet:
    """Fit crops of faces against patterns and things. The arguments are `train_detector`'s."""
    chosen = rng.integers(len(portraits), size=int(_FACES * effort))
    yes = thumbnails(np.array([_crop(portraits[index], rng) for index in chosen]))
    patterns = np.array([pattern(rng, _HEIGHT, _WIDTH) for _ in range(int(_PATTERNS * effort))])
    parts = []
    for scene in faceless_scenes(portraits, things, int(_SCENES * effort), rng):
        for top, left, bottom, right in rng.integers(1, min(scene.shape) // 3, size=(10, 4)):
            parts.append(_resize(scene[top:-bottom, left:-right]))
    held_out, no = np.split(thumbnails(np.vstack([patterns, parts])), [len(patterns) // 6])
    first = fit_classifier(yes, no, units=64, steps=int(2000 * effort), rng=rng)
    hard = no[np.argsort(first.score(no))[-len(no) // 6 :]]
    no = np.vstack([no, hard, hard, hard])
    network = fit_classifier(yes, no, units=96, steps=int(10_000 * effort), rng=rng)
    parameters = network.parameters.copy()
    parameters[-1] -= np.quantile(network.score(held_out), 1 - _PATTERNS_PASSED)  # the last bias
    return replace(network, parameters=parameters)


def _crop(portrait: Portrait, rng: np.random.Generator) -> Pixels:
    """A face framed as data sets frame them: anywhere from the inner face to the whole head."""
    image, landmarks = restage(portrait, rng, tilt=12)
    face = SimilarityTransform.fit(landmarks)
    width = abs(face.axis) * rng.uniform(1.8, 3.2)
    middle = face.center + abs(face.axis) * complex(*rng.normal((0, -0.25), (0.1, 0.14)))
    size = int(width), int(width * rng.uniform(1, 1.3))
    return _resize(cv2.getRectSubPix(image, size, (middle.real, middle.imag)))


def _resize(image: Pixels) -> Pixels:
    return cv2.resize(image, (_WIDTH, _HEIGHT), interpolation=cv2.INTER_AREA)
