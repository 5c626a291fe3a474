"""The second stage of detection: a network verifies a proposal and places five landmarks on it.

It is the output network of MTCNN (Zhang, Zhang, Li and Qiao, 2016), but for its input: the crop
is rotated as well as scaled, so that it can be run again on a face that it has itself aligned.
"""

from collections.abc import Sequence

import numpy as np

from eigenfaces.arrays import Floats, Pixels, Points
from eigenfaces.detection.convnet import ConvNet, log_levels
from eigenfaces.detection.geometry import (
    MEAN_SHAPE,
    CropTemplate,
    SimilarityTransform,
)

PATCH = CropTemplate(48, 48, SimilarityTransform(23.5 + 24.5j, 17))
"""What the network sees: a face from hairline to chin, about as sharp as one of 40 pixels."""
MIRRORED_ORDER = [1, 0, 2, 4, 3]
"""The landmarks of a mirror image: the eyes change places, and so do the mouth's corners."""

_LEAST_CONTRAST = 0.03
"""Added to a patch's standard deviation, so that the noise of a flat field is not magnified."""
_BATCH = 16
"""The patches in one run of the network; more would overflow the processor's cache."""


def standardize(patches: Pixels) -> Floats:
    """Log levels with zero mean and about unit variance: (N, H, W) to (N, H, W, 1)."""
    levels = log_levels(patches).reshape(len(patches), -1)
    levels -= levels.mean(axis=1, keepdims=True)
    deviations = np.sqrt(np.vecdot(levels, levels) / levels.shape[1])
    levels /= deviations[:, None] + np.float32(_LEAST_CONTRAST)
    return levels.reshape(*patches.shape, 1)


def regress(
    network: ConvNet,
    patches: Sequence[Pixels],
    starts: Sequence[SimilarityTransform],
    *,
    mirror: bool = False,
) -> tuple[Points, Floats]:
    """Run the network once on each patch.

    Parameters
    ----------
    network : ConvNet
        Has eleven outputs for a `PATCH`: the log odds of a face, and each landmark's shift from
        `MEAN_SHAPE`, in eye distances.
    patches : sequence of (48, 48) arrays
    starts : sequence of SimilarityTransform
        Where in its image each patch was cut.
    mirror : bool
        Whether to average with the result for the mirrored patch, which evens out some error.

    Returns
    -------
    landmarks : (N, 5) complex array
        In the image's pixels.
    log_odds : (N,) array
    """
    shifts, log_odds = np.empty((len(starts), 5), complex), np.empty(len(starts))
    for first in range(0, len(starts), _BATCH):
        batch = slice(first, first + _BATCH)
        inputs = standardize(np.array(patches[batch]))
        count = len(inputs)
        outputs = network(np.vstack([inputs, inputs[:, :, ::-1]]) if mirror else inputs)[:, 0, 0]
        odds, moves = outputs[:, 0], outputs[:, 1:].view(np.complex64)
        if mirror:
            odds = (odds[:count] + odds[count:]) / 2
            moves = (moves[:count] - moves[count:, MIRRORED_ORDER].conj()) / 2
        shifts[batch], log_odds[batch] = moves, odds
    centers, axes = np.array(starts, complex).reshape(-1, 2).T
    return (MEAN_SHAPE + shifts) * axes[:, None] + centers[:, None], log_odds
