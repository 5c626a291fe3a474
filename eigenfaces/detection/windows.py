"""The first stage of detection: a sliding window proposes places that may hold a face.

A fully convolutional network scores every window of every level of an image pyramid, as the
proposal network of MTCNN does (Zhang, Zhang, Li and Qiao, 2016). Like the first stage of Shi, Shan,
Kan, Wu and Chen (2018), it also tells which way up a face is, so one pass covers all four.
"""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels, Points
from eigenfaces.detection.convnet import ConvNet, log_levels
from eigenfaces.detection.geometry import FACE_WIDTH, CropTemplate, SimilarityTransform, halve
from eigenfaces.detection.suppression import suppress

WINDOW = CropTemplate(32, 32, SimilarityTransform(15.5 + 15.5j, 10))
"""What the network sees at one place, and the face at the middle of its range."""
STRIDE = 8
"""The pixels between windows: the product of the strides of the network's layers."""
SCALE_STEP = 1.6
"""The ratio between levels of the pyramid, and so the range of sizes that one level must cover."""
QUARTER_TURNS: Points = 1j ** np.arange(4)
"""A face's axis when it is upright, and after each clockwise quarter turn."""

_REACH = 0.35
"""Proposals this share of a width apart are both kept: either may be the better start."""
_MARGIN = 12
"""Each level's edge is repeated this far, so that a face at the edge can be in mid-window."""
_TILE = 36
"""A level is scored in tiles of at most this many windows a side, which fit in the cache."""


def propose(
    network: ConvNet, image: Pixels, smallest: float, thresholds: Sequence[float]
) -> list[list[SimilarityTransform]]:
    """Find the places that may hold a face.

    Parameters
    ----------
    network : ConvNet
        Has eight outputs for a `WINDOW`. Four are the log odds of a face at each quarter turn.
        Two are the face's shift from the middle, in eye distances, and two the complex logarithm
        of its axis: its size, and its tilt from that quarter turn.
    image : (H, W) uint8 array
    smallest : float
        The width in pixels of the smallest face to look for.
    thresholds : sequence of four floats
        The log odds that a window must exceed, at each quarter turn.

    Returns
    -------
    list of four lists of SimilarityTransform
        For each of `QUARTER_TURNS`, one proposal for each place and size, best first.
    """
    passed, corners, zooms = [np.empty((0, 8), np.float32)], [np.empty(0)], [np.empty((0, 2))]
    limits = np.array(thresholds, np.float32)
    for level in _pyramid(image, smallest):
        outputs = _score_windows(network, level)
        # Read as one number, a window's four flags are nonzero if any is set.
        rows, columns = np.nonzero((outputs[..., :4] > limits).view(np.uint32)[..., 0])
        if len(rows):
            passed.append(outputs[rows, columns])
            corners.append(STRIDE * (columns + 1j * rows))
            zooms.append(np.full((len(rows), 2), np.divide(image.shape, level.shape)))
    outputs, (down, across) = np.concatenate(passed), np.concatenate(zooms).T
    scores, (shifts, logs) = outputs[:, :4], outputs.view(np.complex64)[:, 2:].T
    centers = np.concatenate(corners) + WINDOW.transform.to_image(shifts)
    centers += (0.5 - _MARGIN) * (1 + 1j)
    centers = centers.real * across + 1j * centers.imag * down - (0.5 + 0.5j)
    axes = WINDOW.transform.axis * across * np.exp(logs)
    proposals = []
    for turn, log_odds, threshold in zip(QUARTER_TURNS, scores.T, thresholds, strict=True):
        kept = np.flatnonzero(log_odds > threshold)
        widths = FACE_WIDTH * np.abs(axes[kept])
        kept = kept[suppress(centers[kept], widths, log_odds[kept], reach=_REACH, ratio=SCALE_STEP)]
        parts = centers[kept].tolist(), (turn * axes[kept]).tolist()
        proposals.append(list(map(SimilarityTransform, *parts)))
    return proposals


def propose_upright(
    network: ConvNet, image: Pixels, smallest: float, threshold: float
) -> list[SimilarityTransform]:
    """`propose` for upright faces alone."""
    return propose(network, image, smallest, (threshold, np.inf, np.inf, np.inf))[0]


def _pyramid(image: Pixels, smallest: float) -> Iterator[Pixels]:
    """Ever smaller copies, from the one in which `smallest` is the least face of a window."""
    least_face = WINDOW.transform.width / SCALE_STEP**0.5
    zoom = least_face / smallest
    height, width = image.shape
    while min(height, width) * zoom >= 0.9 * least_face:
        size = round(width * zoom), round(height * zoom)
        # Linear interpolation averages two pixels each way, so it may shrink by two at most.
        while image.shape[1] > 2 * size[0]:
            image = halve(image)
        image = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
        yield image
        zoom /= SCALE_STEP


def _score_windows(network: ConvNet, level: Pixels) -> Floats:
    """The network's outputs for every window: (rows, columns, 8)."""
    far = _MARGIN + STRIDE // 2
    padded = cv2.copyMakeBorder(level, _MARGIN, far, _MARGIN, far, cv2.BORDER_REPLICATE)
    rows, columns = ((side - WINDOW.width) // STRIDE + 1 for side in padded.shape)
    outputs = np.empty((rows, columns, 8), np.float32)
    for down, tall in _tiles(rows):
        for across, wide in _tiles(columns):
            outputs[down, across] = network(log_levels(padded[tall, wide])[None, :, :, None])[0]
    return outputs


def _tiles(windows: int) -> Iterator[tuple[slice, slice]]:
    """Split one side into about equal runs of windows, each with the pixels that it covers."""
    step = math.ceil(windows / math.ceil(windows / _TILE))
    for first in range(0, windows, step):
        last = min(first + step, windows) - 1
        yield slice(first, last + 1), slice(STRIDE * first, STRIDE * last + WINDOW.width)
