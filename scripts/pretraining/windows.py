"""Training the proposal network, with rounds of hard-negative mining (Sung and Poggio, 1998)."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from eigenfaces.arrays import Floats, Pixels, Points
from eigenfaces.detection.convnet import ConvNet, log_levels
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.detection.windows import QUARTER_TURNS, SCALE_STEP, STRIDE, WINDOW, propose_upright
from pretraining.augmentation import Portrait
from pretraining.negatives import faceless_scenes
from pretraining.networks import Learner
from pretraining.patches import cut_patches, non_face

_LAYERS = ((8, 4, 1, 32), (3, 2, 32, 48), (3, 1, 48, 48), (1, 1, 48, 64), (1, 1, 64, 8))
_ROUNDS = (300, 1200, 2500, 3000, 3500)
"""The steps between one mining and the next."""
_SCENES = 1500
_UPRIGHT, _TURNED, _BESIDE, _OTHERS = 88, 32, 16, 184
"""A batch: upright faces, faces at other quarter turns, windows that miss a face, non-faces."""


def train_proposer(
    faces: Sequence[Portrait],
    portraits: Sequence[Portrait],
    things: Sequence[Pixels],
    rng: np.random.Generator,
    effort: float,
) -> ConvNet:
    """Fit the network that `propose` runs. The arguments are those of `train_detector`."""
    rounds = [int(steps * effort) for steps in _ROUNDS]
    learner = Learner(_LAYERS, sum(rounds), rng)
    others: list[Portrait] = []
    for steps in rounds:
        network = learner.network() if others else None
        for scene in faceless_scenes(portraits, things, int(_SCENES * effort), rng):
            others += [non_face(scene, place) for place in _mistakes(network, scene, rng)]
        losses = [_step(learner, faces, others, rng) for _ in range(steps)]
        print(f"  {len(others)} non-faces, loss {np.mean(losses[-200:]):.3f}", flush=True)
    return learner.network()


def _mistakes(
    network: ConvNet | None, scene: Pixels, rng: np.random.Generator
) -> list[SimilarityTransform]:
    """The network's best upright proposals; with no network yet, places at random."""
    if network is None:
        centers = (rng.random((12, 2)) * scene.shape[::-1]).view(complex).ravel()
        return list(map(SimilarityTransform, centers, 12 * np.exp(rng.exponential(0.5, 12))))
    return propose_upright(network, scene, rng.uniform(28, 44), -3)[:20]


def _step(
    learner: Learner,
    faces: Sequence[Portrait],
    others: Sequence[Portrait],
    rng: np.random.Generator,
) -> float:
    count, shown = _UPRIGHT + _TURNED + _BESIDE + _OTHERS, _UPRIGHT + _TURNED
    examples = [faces[index] for index in rng.integers(len(faces), size=count - _OTHERS)]
    examples += [others[index] for index in rng.integers(len(others), size=_OTHERS)]
    # A face lies anywhere between two windows and two levels, with a little to spare.
    reach = 0.55 * STRIDE / abs(WINDOW.transform.axis)
    shifts = rng.uniform(-reach, reach, (count, 2)).view(complex).ravel()
    logs = np.log(SCALE_STEP) * rng.uniform(-0.8, 0.6, count) + 1j * rng.normal(0, 0.25, count)
    logs.imag = logs.imag.clip(-np.pi / 4, np.pi / 4)
    logs.imag[-_OTHERS:] /= 2
    turns = np.zeros(count, int)
    turns[_UPRIGHT:shown] = rng.integers(1, 4, _TURNED)
    turns[-_OTHERS // 6 :] = rng.choice((1, 3), len(turns[-_OTHERS // 6 :]))
    far, large = np.split(np.arange(shown, shown + _BESIDE), 2)
    shifts[far] = rng.uniform(1.2, 2, len(far)) * np.exp(2j * np.pi * rng.random(len(far)))
    shifts[large] *= 4
    logs[large] += 1.15
    axes = WINDOW.transform.axis * np.exp(logs) * QUARTER_TURNS[turns]
    places = list(
        map(SimilarityTransform, WINDOW.transform.to_image(shifts).tolist(), axes.tolist())
    )
    patches, _ = cut_patches(examples, places, WINDOW[:2], others, rng)
    truth = np.eye(4, dtype=np.float32)[turns]
    truth[shown:] = 0
    # A scene with no upright face may hold one that is upside down.
    known = np.ones_like(truth)
    known[np.arange(count - _OTHERS, count), (turns[-_OTHERS:] + 2) % 4] = 0.2
    moves = np.stack([shifts, logs], axis=1)[:shown]
    return learner.step(log_levels(patches)[..., None], partial(_loss, truth, known, moves))


def _loss(truth: Floats, weights: Floats, moves: Points, outputs: Any) -> Any:
    """Cross-entropy for each quarter turn, and the L1 error of the faces' transforms."""
    entropy = functional.binary_cross_entropy_with_logits(
        outputs[:, :4], torch.from_numpy(truth), torch.from_numpy(weights)
    )
    target = torch.from_numpy(moves.view(np.float64)).float()
    return 4 * entropy + functional.smooth_l1_loss(outputs[: len(moves), 4:], target, beta=0.05)
