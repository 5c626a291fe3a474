"""Training the network that verifies proposals and places landmarks."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from eigenfaces.arrays import Pixels, Points
from eigenfaces.detection.convnet import ConvNet
from eigenfaces.detection.geometry import MEAN_SHAPE, SimilarityTransform, warp
from eigenfaces.detection.landmarks import PATCH, regress, standardize
from eigenfaces.detection.windows import QUARTER_TURNS, propose_upright
from pretraining.augmentation import Portrait, pattern
from pretraining.negatives import faceless_scenes
from pretraining.networks import Learner
from pretraining.patches import cut_patches, non_face

_LAYERS = (
    *((6, 3, 1, 32), (3, 2, 32, 64), (3, 1, 64, 96)),
    *((3, 1, 96, 128), (3, 1, 128, 192), (1, 1, 192, 11)),
)
_ROUNDS = (1000, 2000, 2500, 3000, 3000)
"""The steps between one mining and the next."""
_SCENES, _PATTERNS = 5000, 1200
_FACES, _BESIDE, _PROPOSED, _HARD = 88, 12, 44, 48
"""A batch: faces, patches that miss a face, false proposals, and the network's own mistakes."""
_PROPOSAL_THRESHOLD = -2
"""Lower than detection uses, for more non-faces from each scene."""
_LANDMARK_WEIGHT = 5


def train_verifier(
    proposer: ConvNet,
    faces: Sequence[Portrait],
    portraits: Sequence[Portrait],
    things: Sequence[Pixels],
    rng: np.random.Generator,
    effort: float,
) -> ConvNet:
    """Fit the network that `regress` runs, against what `proposer` finds in scenes with no face.

    The other arguments are those of `train_detector`.
    """
    rounds = [int(steps * effort) for steps in _ROUNDS]
    learner = Learner(_LAYERS, sum(rounds), rng)
    proposed: list[Portrait] = []
    hard: list[Portrait] = []
    for number, steps in enumerate(rounds):
        network = learner.network()
        for scene, starts in _false_starts(proposer, portraits, things, rng, effort):
            proposed += [non_face(scene, start) for start in starts[: 2 if number else 8]]
            if number:
                seen = [warp(scene, start, PATCH) for start in starts]
                landmarks, log_odds = regress(network, seen, starts)
                places = map(SimilarityTransform.fit_head, landmarks[log_odds > -3])
                hard += [non_face(scene, place) for place in places]
        losses = [_step(learner, faces, proposed, hard or proposed, rng) for _ in range(steps)]
        print(f"  {len(hard)} hard non-faces, loss {np.mean(losses[-200:]):.3f}", flush=True)
    return learner.network()


def _false_starts(
    proposer: ConvNet,
    portraits: Sequence[Portrait],
    things: Sequence[Pixels],
    rng: np.random.Generator,
    effort: float,
) -> Iterator[tuple[Pixels, list[SimilarityTransform]]]:
    """Scenes with their best proposals, and patterns with a start such as `align_crop` tries."""
    for scene in faceless_scenes(portraits, things, int(_SCENES * effort), rng):
        smallest = rng.uniform(28, 44)
        yield scene, propose_upright(proposer, scene, smallest, _PROPOSAL_THRESHOLD)[:16]
    for _ in range(int(_PATTERNS * effort)):
        yield pattern(rng, 96, 80), [SimilarityTransform(40 + 55j, rng.uniform(14, 44))]


def _step(
    learner: Learner,
    faces: Sequence[Portrait],
    proposed: Sequence[Portrait],
    hard: Sequence[Portrait],
    rng: np.random.Generator,
) -> float:
    examples = [
        pool[index]
        for pool, count in ((faces, _FACES + _BESIDE), (proposed, _PROPOSED), (hard, _HARD))
        for index in rng.integers(len(pool), size=count)
    ]
    # Starts range from as rough as a proposal to as good as the network's own alignment.
    errors = rng.normal(0, (0.17, 0.17, 0.15, 0.24), (len(examples), 4))
    shifts, logs = (errors * rng.uniform(0.25, 1.1, (len(examples), 1))).view(complex).T
    far, sized, turned = np.split(np.arange(_FACES, _FACES + _BESIDE), [3, 6])
    shifts[far] = rng.uniform(1, 1.8, len(far)) * np.exp(2j * np.pi * rng.random(len(far)))
    shifts[sized] *= 5
    logs[sized] = rng.uniform(0.85, 1.3, len(sized))
    axes = PATCH.transform.axis * np.exp(logs)
    axes[turned] *= rng.choice(QUARTER_TURNS[1:], len(turned))
    places = list(
        map(SimilarityTransform, PATCH.transform.to_image(shifts).tolist(), axes.tolist())
    )
    patches, landmarks = cut_patches(examples, places, PATCH[:2], proposed, rng)
    moves = PATCH.transform.to_face(landmarks[:_FACES]) - MEAN_SHAPE
    return learner.step(standardize(patches), partial(_loss, moves))


def _loss(moves: Points, outputs: Any) -> Any:
    """Cross-entropy, and the L1 error of the landmarks on the faces, which lead the batch."""
    truth = (torch.arange(len(outputs)) < len(moves)).float()
    target = torch.from_numpy(moves.view(np.float64)).float()
    error = functional.smooth_l1_loss(outputs[: len(moves), 1:], target, beta=0.02)
    entropy = functional.binary_cross_entropy_with_logits(outputs[:, 0], truth)
    return entropy + _LANDMARK_WEIGHT * error
