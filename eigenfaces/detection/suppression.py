"""Non-maximum suppression: of detections that overlap, only the best is kept."""

import numpy as np
from numpy.typing import ArrayLike

from eigenfaces.arrays import Flags, Floats, Points


def overlap(
    center: complex,
    width: float,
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
        The one.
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
    centers, widths = np.asarray(centers), np.asarray(widths)
    rest = np.argsort(-np.asarray(scores), kind="stable")
    kept = []
    while len(rest):
        best, rest = rest[0], rest[1:]
        kept.append(int(best))
        if len(rest):
            rest = rest[~overlap(centers[best], widths[best], centers[rest], widths[rest], **rule)]
    return kept
