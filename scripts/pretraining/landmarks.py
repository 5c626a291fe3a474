"""Training the landmark cascade: one ridge regression a stage."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.detection.geometry import MEAN_SHAPE, SimilarityTransform, warp
from eigenfaces.detection.landmarks import SURROUNDINGS, Aligner, glimpse
from pretraining.augmentation import Portrait, restage

_STAGES = 4
_RIDGE = 0.3


def rough_start(portrait: Portrait, rng: np.random.Generator) -> SimilarityTransform:
    """An upright pose about as far from the truth as a proposal is."""
    pose = SimilarityTransform.fit(portrait.landmarks)
    eyes = abs(pose.axis)
    shift = complex(*rng.normal(0, 0.16, 2))
    return SimilarityTransform(
        pose.center + shift * eyes, eyes * float(np.exp(rng.normal(0, 0.14)))
    )


def train_aligner(
    portraits: Sequence[Portrait], rng: np.random.Generator, effort: float
) -> Aligner:
    """Each stage learns to mend what the stages before it leave."""
    patches, truths = [], []
    for index in rng.integers(len(portraits), size=int(50_000 * effort)):
        portrait = restage(portraits[index], rng)
        start = rough_start(portrait, rng)
        patches.append(warp(portrait.image, start, SURROUNDINGS))
        truths.append(SURROUNDINGS.transform.to_image(start.to_face(portrait.landmarks)))
    poses = [SURROUNDINGS.transform] * len(patches)
    weights, offsets = [], []
    for stage in range(_STAGES):
        features = np.array([glimpse(*pair) for pair in zip(patches, poses, strict=True)])
        shapes = np.array([pose.to_face(truth) for pose, truth in zip(poses, truths, strict=True)])
        shifts = (shapes - MEAN_SHAPE).astype(np.complex64).view(np.float32)
        # Starts that are lost by now would only blur the later, finer stages.
        kept = np.linalg.norm(shifts, axis=1) < (9, 1.2, 0.8, 0.6)[stage]
        center, target = features[kept].mean(axis=0), shifts[kept].mean(axis=0)
        rows = features[kept] - center
        scatter = rows.T @ rows + _RIDGE * np.eye(len(center), dtype=np.float32)
        weights.append(np.linalg.solve(scatter, rows.T @ (shifts[kept] - target)).T)
        offsets.append(target - weights[-1] @ center)
        aligner = Aligner(np.array(weights), np.array(offsets))
        poses = [
            SimilarityTransform.fit(aligner.step(stage, *pair))
            for pair in zip(features, poses, strict=True)
        ]
    return aligner
