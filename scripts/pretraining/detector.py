"""Training the whole detector."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.arrays import Pixels
from eigenfaces.detection.detector import Detector
from eigenfaces.detection.geometry import SimilarityTransform
from pretraining.augmentation import Portrait
from pretraining.crops import train_crop_test
from pretraining.landmarks import train_verifier
from pretraining.patches import shrink
from pretraining.windows import train_proposer

_TURNED_HEADS = (0.25, 0.35, 0.35)
"""Profiles are commoner in scenes than in portraits: a face counts again for each yaw it passes."""


def train_detector(
    portraits: Sequence[Portrait],
    crops: Sequence[Portrait],
    things: Sequence[Pixels],
    seed: int = 0,
    effort: float = 1,
) -> Detector:
    """Fit the proposer, then the verifier against the proposer's mistakes, then the crop test.

    Parameters
    ----------
    portraits : sequence of Portrait
        Faces with their surroundings, as in LFW. Each counts twice, since only these show a whole
        head. Upside down or from the mouth down, they are non-faces too.
    crops : sequence of Portrait
        Tightly cropped faces, as in FairFace.
    things : sequence of (H, W) arrays
        Photos that show no person.
    seed : int
    effort : float
        Scales the numbers of examples and steps. The shipped detector takes 1.

    Returns
    -------
    Detector
    """
    faces = [*map(shrink, crops), *2 * [*map(shrink, portraits)]]
    faces += [face for yaw in _TURNED_HEADS for face in faces if abs(_yaw(face)) > yaw]
    first, second, third = np.random.default_rng(seed).spawn(3)
    proposer = train_proposer(faces, portraits, things, first, effort)
    return Detector(
        proposer,
        train_verifier(proposer, faces, portraits, things, second, effort),
        train_crop_test(portraits, things, third, effort),
    )


def _yaw(face: Portrait) -> float:
    """How far the nose is to one side, in eye distances."""
    return float(SimilarityTransform.fit(face.landmarks).to_face(face.landmarks)[2].real)
