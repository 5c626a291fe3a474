"""Scenes that hold no upright face, in which to look for the detector's mistakes."""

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
    """Things turned and recolored, people upside down, parts of people, and patterns."""
    for kind in rng.choice(4, size=count, p=(0.5, 0.3, 0.15, 0.05)):
        image, landmarks = portraits[int(rng.integers(len(portraits)))]
        if kind == 0:
            yield _disguise(things[int(rng.integers(len(things)))], rng)
        elif kind == 1:
            yield _disguise(cv2.flip(image, 0), rng, turn=0.4)
        elif kind == 2:
            # From the nose down, or from the eyes up: no whole face is left.
            nose, eyes = int(landmarks[2].imag), int(landmarks[:2].imag.min())
            yield cv2.resize(image[nose:] if rng.random() < 0.7 else image[:eyes], None, None, 2, 2)
        else:
            yield pattern(rng, *rng.integers(60, 200, size=2))


def _disguise(image: Pixels, rng: np.random.Generator, turn: float = np.pi) -> Pixels:
    height, width = image.shape
    zoom = rng.uniform(0.8, 1.5) * 320 / max(height, width)
    angle = rng.uniform(-1, 1) * (0.3 if rng.random() < 0.5 else turn)
    size = int(width * zoom), int(height * zoom)
    frame = CropTemplate(*size, SimilarityTransform(complex(*size) / 2, cmath.rect(zoom, angle)))
    view = warp(image, SimilarityTransform(complex(width, height) / 2, 1), frame)
    view = cv2.resize(view, None, None, rng.uniform(0.8, 1.25), 1)
    tone = 255 * (np.arange(256) / 255) ** np.exp(rng.normal(0, 0.3))
    view = cv2.LUT(view, (tone[::-1] if rng.random() < 0.25 else tone).astype(np.uint8))
    return cv2.flip(view, 1) if rng.random() < 0.5 else view
