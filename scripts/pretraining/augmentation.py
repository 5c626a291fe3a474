"""One photo made into many: other cameras, lights and framings, and pictures of nothing."""

import cmath
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels, Points, to_pixels
from eigenfaces.detection.geometry import CropTemplate, SimilarityTransform, warp
from eigenfaces.detection.landmarks import MIRRORED_ORDER


class Portrait(NamedTuple):
    """A grey photo and the five landmarks of its subject."""

    image: Pixels
    landmarks: Points

    def mirrored(self) -> "Portrait":
        """The same face in a mirror."""
        points = self.image.shape[1] - 1 - self.landmarks.conj()
        return Portrait(cv2.flip(self.image, 1), points[MIRRORED_ORDER])


def restage(portrait: Portrait, rng: np.random.Generator, *, tilt: float = 30) -> Portrait:
    """The same face at another size, tilt (up to `tilt` degrees), light and framing."""
    image, landmarks = portrait.mirrored() if rng.random() < 0.5 else portrait
    if rng.random() < 0.25:  # seen from above or below, or simply a longer face
        stretch = rng.uniform(0.8, 1.15)
        image = cv2.resize(image, None, None, 1, stretch)
        landmarks = landmarks.real + 1j * ((landmarks.imag + 0.5) * stretch - 0.5)
    pose = SimilarityTransform.fit(landmarks)
    eyes = float(np.exp(rng.uniform(np.log(15), np.log(44))))
    side = int(5 * eyes)
    angle = np.radians(rng.uniform(-tilt, tilt) * (1 if rng.random() < 0.55 else 0.3))
    frame = CropTemplate(
        side, side, SimilarityTransform(complex(side, side) / 2, cmath.rect(eyes, angle))
    )
    view = relight(warp(image, pose, frame), frame.transform, rng)
    points = frame.transform.to_image(pose.to_face(landmarks))
    if rng.random() < 0.12:
        x, y, width, height = (eyes * rng.uniform((1, 1.2, 0.4, 0.4), (3.2, 3.4, 1, 1))).astype(int)
        view[y : y + height, x : x + width] = view[-height:, :width]
    if rng.random() < 0.4:
        cuts = rng.uniform((0.75, 0.95, 0.75, 0.85), (1.7, 2.2, 1.7, 1.8)) * eyes
        left, top, right, bottom = np.where(rng.random(4) < 0.7, cuts, side / 2)
        x, y = int(side / 2 - left), int(side / 2 - top)
        view = view[y : int(side / 2 + bottom), x : int(side / 2 + right)]
        points = points - complex(x, y)
    return Portrait(view, points)


def relight(view: Pixels, pose: SimilarityTransform, rng: np.random.Generator) -> Pixels:
    """Add a cast shadow, a tone curve, blur and noise, each by chance."""
    height, width = view.shape
    level: Pixels = cv2.LUT(view, (np.arange(256, dtype=np.float32) / 255) ** rng.uniform(0.6, 1.7))
    if rng.random() < 0.4:
        toward = cmath.rect(rng.uniform(0.7, 7), rng.normal(0, 0.7)) * rng.choice((-1, 1))
        toward /= pose.axis
        edge = pose.center + 0.3 * pose.axis * complex(*rng.normal(size=2))
        across = ((np.arange(width) - edge.real) * toward.real).astype(np.float32)
        down = ((np.arange(height) - edge.imag) * toward.imag).astype(np.float32)
        depth = rng.uniform(0.15, 0.47)
        level *= 1 - depth + depth * np.tanh(across - down[:, None])
    if rng.random() < 0.3:
        level = cv2.GaussianBlur(level, (0, 0), rng.uniform(0.015, 0.05) * abs(pose.axis))
    level *= 255 * np.exp(rng.uniform(-1.5, 0.4) if rng.random() < 0.3 else rng.uniform(-0.2, 0.2))
    if rng.random() < 0.5:
        x, y = rng.integers(1024 - max(height, width), size=2)
        level += rng.uniform(0.5, 4) * _grain()[y : y + height, x : x + width]
    return to_pixels(level)


def pattern(rng: np.random.Generator, height: int, width: int) -> Pixels:
    """A picture of nothing: a flat field, a ramp, blobs, stripes, noise, or a mix."""
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    level = np.zeros((height, width))
    for kind in rng.integers(6, size=rng.choice((1, 1, 1, 2, 3))):
        turn, strength = rng.uniform(0, 2 * np.pi), rng.choice((-1, 1)) * rng.uniform(0.2, 1)
        along = x * np.cos(turn) + y * np.sin(turn)
        if kind == 0:
            level += strength * rng.choice([along, x + 0 * y, y + 0 * x])
        elif kind in (1, 2):
            cx, cy = rng.normal(0, rng.choice((0.02, 0.4)), 2)
            radius = np.hypot((x - cx) / rng.uniform(0.2, 1), (y - cy) / rng.uniform(0.2, 1))
            level += strength * np.exp(-(np.minimum(radius, 1e3) ** rng.choice((2, 2, 4, 40))))
        elif kind == 3:
            level += strength * np.sin(rng.uniform(2, 30) * rng.choice([along, y + 0 * x]))
        else:
            grain: Pixels = rng.normal(size=level.shape)
            if kind == 5:
                grain = cv2.GaussianBlur(grain, (0, 0), width * rng.uniform(0.01, 0.15))
            level += strength * grain / (3 * grain.std())
    low, high = np.sort(rng.uniform(-30, 285, 2)) if rng.random() < 0.7 else (0, 255)
    spread = 0 if rng.random() < 0.03 else (high - low) / (np.ptp(level) + 1e-9)
    return to_pixels(low + (level - level.min()) * spread)


@cache
def _grain() -> Floats:
    return np.random.default_rng(0).standard_normal((1024, 1024), np.float32)
