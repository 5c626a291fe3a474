"""Training patches for the detector's networks, cut afresh from photos for every batch.

Faces and non-faces go through the same steps, so that no artifact of augmentation tells them apart.
"""

import cmath
import math
from collections.abc import Sequence
from functools import cache
from random import Random

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels, Points, to_pixels
from eigenfaces.detection.geometry import MEAN_SHAPE, CropTemplate, SimilarityTransform, warp
from pretraining.augmentation import Portrait

_EYES = 22
"""The eye distance at which examples are kept: a little sharper than any patch."""
_SURROUNDINGS = CropTemplate(92, 92, SimilarityTransform(45.5 + 45.5j, _EYES))
_SURROUNDED = _SURROUNDINGS.transform.to_image(MEAN_SHAPE)


def shrink(portrait: Portrait) -> Portrait:
    """A face and its near surroundings, at the size at which examples are kept."""
    zoom = _EYES / abs(SimilarityTransform.fit_head(portrait.landmarks).axis)
    image = cv2.resize(portrait.image, None, None, zoom, zoom, cv2.INTER_AREA)
    landmarks = (portrait.landmarks + 0.5 + 0.5j) * zoom - (0.5 + 0.5j)
    return _trim(Portrait(image, landmarks), 3, 3, 3, 3)


def non_face(scene: Pixels, place: SimilarityTransform) -> Portrait:
    """What lies at `place`, kept as a face is, with the landmarks that one would have there."""
    return Portrait(warp(scene, place, _SURROUNDINGS), _SURROUNDED)


def cut_patches(
    examples: Sequence[Portrait],
    places: Sequence[SimilarityTransform],
    size: tuple[int, int],
    backgrounds: Sequence[Portrait],
    rng: np.random.Generator,
) -> tuple[Pixels, Points]:
    """Draw each example at its place in a patch, with occlusion, blur, light and noise by chance.

    Returns
    -------
    patches : (N, height, width) array
    landmarks : (N, 5) complex array
    """
    chance = Random(int(rng.integers(2**63)))  # far quicker than NumPy for single numbers
    patches = np.empty((len(examples), size[1], size[0]), np.uint8)
    landmarks = np.empty((len(examples), 5), complex)
    for index, (example, place) in enumerate(zip(examples, places, strict=True)):
        if chance.random() < 0.5:
            example = example.mirrored()
        if chance.random() < 0.2:  # a tight crop, or a face at the photo's edge
            reach = [chance.uniform(0.75, 1.3) if chance.random() < 0.75 else 3 for _ in range(4)]
            example = _trim(example, *reach)
        elif len(example.image) > 3.6 * _EYES and chance.random() < 0.3:  # as FairFace is framed
            example = _trim(example, 1.35, 1.5, 1.35, 1.2)
        patch, landmarks[index] = _draw(example, place, size, chance.choice(backgrounds), chance)
        _occlude(patch, landmarks[index], place, chance.choice(backgrounds).image, chance)
        patches[index] = _blur(patch, abs(place.axis), chance)
    return _relight(patches, places, rng), landmarks


def _trim(portrait: Portrait, left: float, top: float, right: float, bottom: float) -> Portrait:
    """Keep so many eye distances on each side of the face's center."""
    center = SimilarityTransform.fit_head(portrait.landmarks).center
    x, y = max(int(center.real - left * _EYES), 0), max(int(center.imag - top * _EYES), 0)
    rows = slice(y, max(int(center.imag + bottom * _EYES), y) + 1)
    columns = slice(x, max(int(center.real + right * _EYES), x) + 1)
    return Portrait(portrait.image[rows, columns].copy(), portrait.landmarks - complex(x, y))


def _draw(
    example: Portrait,
    place: SimilarityTransform,
    size: tuple[int, int],
    background: Portrait,
    chance: Random,
) -> tuple[Pixels, Points]:
    """Warp an example to its place; beyond its edge lie a repeat, a reflection or a background."""
    # Seen from above, below or aside, a face is shorter or narrower.
    stretch = math.exp(chance.gauss(0, 0.07))
    source = SimilarityTransform.fit_head(
        example.landmarks.real + 1j * stretch * example.landmarks.imag
    )
    step = place.axis / source.axis
    origin = place.center - source.center * step
    across, down = step, 1j * stretch * step
    landmarks = origin + across * example.landmarks.real + down * example.landmarks.imag
    fine = 2 if abs(step) < 0.62 else 1  # drawn at twice the size, it does not alias
    origin = fine * origin + (fine - 1) * (0.5 + 0.5j)
    across, down, canvas = fine * across, fine * down, (fine * size[0], fine * size[1])
    matrix = np.array(
        [[across.real, down.real, origin.real], [across.imag, down.imag, origin.imag]]
    )
    border = chance.choice((cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT, cv2.BORDER_TRANSPARENT))
    patch = cv2.resize(background.image, canvas) if border == cv2.BORDER_TRANSPARENT else None
    patch = cv2.warpAffine(example.image, matrix, canvas, patch, cv2.INTER_LINEAR, border)
    return cv2.resize(patch, size) if fine > 1 else patch, landmarks


def _occlude(
    patch: Pixels, landmarks: Points, place: SimilarityTransform, texture: Pixels, chance: Random
) -> None:
    """Draw sunglasses, or cover one side of the face as a hand, a hat or another head would."""
    kind, eyes = chance.random(), abs(place.axis)
    if kind < 0.04:
        tilt, shade = math.degrees(cmath.phase(place.axis)), chance.uniform(0, 50)
        lens = eyes * chance.uniform(0.7, 0.95), eyes * chance.uniform(0.45, 0.75)
        for eye in landmarks[:2].tolist():
            cv2.ellipse(patch, ((eye.real, eye.imag), lens, tilt), shade, -1, cv2.LINE_AA)
    elif kind < 0.26:
        toward = cmath.rect(1, chance.uniform(0, 2 * math.pi))
        depth, breadth = chance.uniform(0.6, 2.4), chance.uniform(0.6, 3.5)
        center = place.center + eyes * toward * (depth / 2 + chance.uniform(0.05, 0.8))
        mask = np.zeros_like(patch)
        outline = (center.real, center.imag), (eyes * depth, eyes * breadth)
        cv2.ellipse(mask, (*outline, math.degrees(cmath.phase(toward))), 1, -1)
        side = chance.randint(4, min(texture.shape))
        cv2.copyTo(cv2.resize(texture[:side, :side], patch.shape[::-1]), mask, patch)


def _blur(patch: Pixels, eyes: float, chance: Random) -> Pixels:
    kind = chance.random()
    if kind < 0.2:
        return cv2.GaussianBlur(patch, (0, 0), eyes * chance.uniform(0.03, 0.11))
    if kind < 0.25:  # motion
        length = 2 * round(eyes * chance.uniform(0.06, 0.2)) + 1
        return cv2.blur(patch, chance.choice(((length, 1), (1, length))))
    if kind < 0.4:  # sharpening, as cameras do
        return cv2.addWeighted(patch, 1.7, cv2.blur(patch, (3, 3)), -0.7, 0)
    return patch


def _relight(
    patches: Pixels, places: Sequence[SimilarityTransform], rng: np.random.Generator
) -> Pixels:
    """Apply a tone curve, a cast shadow, an exposure that may clip, haze and noise."""
    count, height, width = patches.shape

    def draw(low: float, high: float, share: float = 1, *, rows: int = count) -> Floats:
        values = rng.uniform(low, high, rows) * (rng.random(rows) < share)
        return values.astype(np.float32)[:, None, None]

    levels = np.log((patches + np.float32(0.5)) / 256)
    levels *= np.exp(draw(-0.45, 0.5))
    np.exp(levels, out=levels)
    shaded = np.flatnonzero(rng.random(count) < 0.25)
    centers, axes = np.array(places, np.complex64)[shaded].T[:, :, None, None]
    rows = len(shaded)
    toward = draw(0.7, 6, rows=rows) * np.exp(1j * draw(-1, 1, rows=rows) ** 3 * np.pi / 2) / axes
    toward *= np.sign(draw(-1, 1, rows=rows))
    y, x = np.indices((height, width), np.float32, sparse=True)
    edge = (x - centers.real) * toward.real + draw(-1.2, 1.2, rows=rows)
    depth = (1 - np.exp(draw(-4.2, -0.35, rows=rows))) / 2  # 1.5% to 70% of the light is left
    levels[shaded] *= 1 - depth + depth * np.tanh(edge - (y - centers.imag) * toward.imag)
    levels *= 255 * np.exp(draw(-0.25, 0.25) + draw(-1.6, 0, 0.15) + draw(0.2, 0.95, 0.15))
    haze = draw(0, 0.6, 0.15)
    levels *= 1 - haze
    levels += haze * draw(30, 230)
    levels += draw(0.3, 4, 0.5) * _grain(levels.shape, rng)
    return to_pixels(levels)


def _grain(shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """Standard normal noise, cut from a stock at a random place: drawing it afresh is slow."""
    size = math.prod(shape)
    return _stock(size)[rng.integers(2**20) :][:size].reshape(shape)


@cache
def _stock(size: int) -> Floats:
    return np.random.default_rng(0).standard_normal(size + 2**20, np.float32)
