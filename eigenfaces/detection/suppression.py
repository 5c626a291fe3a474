"""Non-maximum suppression: of detections that overlap, only the best is kept."""

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.arrays import Flags, Floats, Points

_BLOCK = 64
"""Overlaps are computed for this many detections at once, which bounds the memory."""


def overlap(
    center: complex | Points,
    width: float | Floats,
    centers: Points,
    widths: Floats,
    *,
    reach: float = 0.5,
    ratio: float = np.inf,
) -> Flags:
    """Tell which of many detections overlap one.

    Unlike intersection over union, this does not depend on tilt, and it counts a small detection
    inside a large one.

    Parameters
    ----------
    center, width : complex, float
        The one; or several as (M, 1) arrays, for a row of answers each.
    centers, widths : (N,) arrays
        The many.
    reach : float
        Two overlap if their centers are less than this share of the larger width apart,
    ratio : float
        and their widths differ by less than this factor.

    Returns
    -------
    (N,) bool array
    """
    larger, smaller = np.maximum(widths, width), np.minimum(widths, width)
    near: Flags = np.abs(centers - center) < reach * larger
    return near & (larger / ratio < smaller)


def suppress(centers: ArrayLike, widths: ArrayLike, scores: ArrayLike, **rule: float) -> list[int]:
    """Keep the best detection, drop those that overlap it, and repeat with the rest.

    Parameters
    ----------
    centers, widths, scores : (N,) array_like
    **rule : float
        The `reach` and `ratio` of `overlap`.

    Returns
    -------
    list of int
        The indices of the detections that are kept, best first. The earlier wins a tie.
    """
    order = np.argsort(-np.asarray(scores), kind="stable")
    if len(order) < 2:
        return list(range(len(order)))
    centers, widths = np.asarray(centers)[order], np.asarray(widths)[order]
    dropped, kept = np.zeros(len(order), bool), []
    for first in range(0, len(order), _BLOCK):
        block = first + np.flatnonzero(~dropped[first : first + _BLOCK])
        rows = overlap(centers[block, None], widths[block, None], centers, widths, **rule)
        for place, overlaps in zip(block.tolist(), rows, strict=True):
            if not dropped[place]:
                kept.append(int(order[place]))
                dropped |= overlaps
    return kept
