"""Training the two face tests, and with them the whole detector."""

import cmath
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.detector import Detector
from eigenfaces.detection.face_classifier import FaceTest, thumbnails
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.detection.landmarks import Aligner
from eigenfaces.detection.perceptron import Classifier
from eigenfaces.detection.windows import Proposer
from eigenfaces.maths.pca import fit_pca
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.pixels import resize_faces
from pretraining.augmentation import Portrait, pattern, restage
from pretraining.landmarks import rough_start, train_aligner
from pretraining.negatives import faceless_scenes
from pretraining.perceptron import fit_classifier
from pretraining.windows import at_recall, train_proposer

_FACE_RECALL = 0.992


def train_detector(
    portraits: Sequence[Portrait],
    things: Sequence[Pixels],
    rng: np.random.Generator,
    effort: float = 1,
) -> Detector:
    """Fit every part, from faces with landmarks and pictures that show no person.

    `effort` scales the number of examples and steps; the shipped detector takes 1.
    """
    proposer = train_proposer(portraits, things, rng, effort)
    aligner = train_aligner(portraits, rng, effort)
    faces = _aligned_faces(aligner, portraits, rng, effort)
    others = _near_misses(proposer, aligner, portraits, things, rng, effort)
    return Detector(
        proposer,
        aligner,
        _fit_face_test(faces, others, rng, effort),
        _train_crop_test(portraits, things, rng, effort),
    )


def _fit_face_test(
    faces: Floats, others: Floats, rng: np.random.Generator, effort: float
) -> FaceTest:
    held_out, faces = np.split(faces, [int(4000 * effort)])
    space = fit_pca(faces, 100)
    classifier = fit_classifier(faces, others, units=96, steps=int(12000 * effort), rng=rng)
    limit = float(np.quantile(space.residual(held_out), 0.9995))
    return FaceTest(space, limit, at_recall(classifier, held_out, _FACE_RECALL))


def _aligned_faces(
    aligner: Aligner, portraits: Sequence[Portrait], rng: np.random.Generator, effort: float
) -> Floats:
    """Last glimpses of restaged faces on which the aligner lands, in the portraits' order."""
    glimpses = []
    for index in np.sort(rng.integers(len(portraits), size=int(45_000 * effort))):
        portrait = restage(portraits[index], rng)
        landmarks, features = aligner.refine(portrait.image, rough_start(portrait, rng))
        eyes = abs(SimilarityTransform.fit(portrait.landmarks).axis)
        if np.abs(landmarks - portrait.landmarks).mean() < 0.15 * eyes:
            glimpses.append(features)
    return np.array(glimpses)


def _near_misses(
    proposer: Proposer,
    aligner: Aligner,
    portraits: Sequence[Portrait],
    things: Sequence[Pixels],
    rng: np.random.Generator,
    effort: float,
) -> Floats:
    """Last glimpses of what is proposed but is no face, and of faces that the aligner misses."""
    eager = replace(proposer.classifier, bias=proposer.classifier.bias + 2.5)
    glimpses = [
        aligner.refine(scene, start)[1]
        for scene in faceless_scenes(portraits, things, int(12_000 * effort), rng)
        for start in replace(proposer, classifier=eager).propose(scene, 30)[:12]
    ]
    for index in rng.integers(len(portraits), size=int(8000 * effort)):
        image, truth = restage(portraits[index], rng)
        pose = SimilarityTransform.fit(truth)
        shift = cmath.rect(rng.uniform(0, 1.2), rng.uniform(0, 2 * np.pi))
        zoom = np.exp(rng.uniform(-0.9, 0.8))
        start = SimilarityTransform(pose.center + shift * pose.axis, zoom * abs(pose.axis))
        landmarks, features = aligner.refine(image, start)
        if np.abs(landmarks - truth).mean() > 0.35 * abs(pose.axis):
            glimpses.append(features)
    for _ in range(int(15_000 * effort)):
        image = pattern(rng, 96, 80)
        landmarks, features = aligner.refine(
            image, SimilarityTransform(40 + 55j, rng.uniform(14, 42))
        )
        glimpses += [
            features,
            aligner.refine(image, SimilarityTransform.fit(landmarks), first_stage=2)[1],
        ]
    return np.array(glimpses)


def _train_crop_test(
    portraits: Sequence[Portrait], things: Sequence[Pixels], rng: np.random.Generator, effort: float
) -> Classifier:
    """Ordinary crops against patterns and things, with a bias that lets no pattern through."""
    crops = []
    for index in rng.integers(len(portraits), size=int(60_000 * effort)):
        image, landmarks = restage(portraits[index], rng, tilt=12)
        pose = SimilarityTransform.fit(landmarks)
        width = abs(pose.axis) * rng.uniform(1.9, 3.2)
        middle = pose.center + abs(pose.axis) * complex(*rng.normal((0, -0.25), (0.1, 0.14)))
        size = int(width), int(width * rng.uniform(1, 1.3))
        crops.append(Face(cv2.getRectSubPix(image, size, (middle.real, middle.imag))))
    others = [Face(pattern(rng, 56, 46)) for _ in range(int(120_000 * effort))]
    for scene in faceless_scenes(portraits, things, int(4000 * effort), rng):
        for _ in range(8):
            top, left, bottom, right = rng.integers(1, min(scene.shape) // 3, size=4)
            others.append(Face(scene[top:-bottom, left:-right]))
    faces, rest = thumbnails(resize_faces(crops)), thumbnails(resize_faces(others))
    held_out, rest = np.split(rest, [int(20_000 * effort)])
    first = fit_classifier(faces, rest, units=64, steps=int(2000 * effort), rng=rng)
    hardest = rest[np.argsort(first.score(rest))[-int(20_000 * effort) :]]
    rest = np.vstack([rest, hardest, hardest, hardest])
    classifier = fit_classifier(faces, rest, units=96, steps=int(10000 * effort), rng=rng)
    return at_recall(classifier, held_out, 5e-4)
