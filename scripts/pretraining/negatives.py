"""Scenes with no upright face, in which to mine the detector's false positives."""

import cmath
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eigenfaces.arrays import Pixels
from eigenfaces.detection.geometry import CropTemplate, SimilarityTransform, warp
from pretraining.augmentation import Portrait, pattern


def faceless_scenes(
    portraits: Sequence[Portrait], things: Sequence[Pixels], count: int, rng: np.random.Generator
) -> Iterator[Pixels]:
    """Yield `count` scenes: things, people upside down, people from the mouth down, and patterns.

    Photos of people supply hair, hands, clothes and blurred crowds, which photos of things lack.
    """
    for kind in rng.choice(4, size=count, p=(0.62, 0.2, 0.15, 0.03)):
        image, landmarks = portraits[int(rng.integers(len(portraits)))]
        if kind == 0:
            yield _vary(things[int(rng.integers(len(things)))], rng, np.pi)
        elif kind == 1:
            yield _vary(cv2.flip(image, 0), rng, 0.4)
        elif kind == 2:
            yield _vary(image[min(int(landmarks[3:].imag.max()), len(image) - 16) :], rng, 0.4)
        else:
            yield pattern(rng, *rng.integers(60, 200, size=2))


def _vary(image: Pixels, rng: np.random.Generator, turn: float) -> Pixels:
    """Zoom, stretch, mirror and tone an image, and rotate it by up to `turn` radians."""
    height, width = image.shape
    zoom = rng.uniform(0.75, 1.25) * max(300 / max(height, width), 1)
    angle = rng.uniform(-1, 1) * (0.3 if rng.random() < 0.6 else turn)
    size = int(width * zoom), int(height * zoom)
    frame = CropTemplate(*size, SimilarityTransform(complex(*size) / 2, cmath.rect(zoom, angle)))
    view = warp(image, SimilarityTransform(complex(width, height) / 2, 1), frame)
    view = cv2.resize(view, None, None, rng.uniform(0.8, 1.25), 1)
    tone = 255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.3))
    view = cv2.LUT(view, (tone[::-1] if rng.random() < 0.15 else tone).astype(np.uint8))
    return cv2.flip(view, 1) if rng.random() < 0.5 else view
