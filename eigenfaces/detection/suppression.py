"""Non-maximum suppression: of detections that overlap, only the best is kept."""

import numpy as np
from numpy.typing import ArrayLike


def suppress(
    centers: ArrayLike,
    widths: ArrayLike,
    scores: ArrayLike,
    *,
    reach: float = 0.5,
    ratio: float = np.inf,
) -> list[int]:
    """Keep the best detection, drop those that overlap it, and repeat with the rest.

    Two detections overlap if their centers are less than `reach` times the larger width apart.
    Unlike intersection over union, this does not depend on tilt, and it removes a small false
    detection inside a large face.

    Parameters
    ----------
    centers : (N,) array_like
        Positions as ``x + yj``.
    widths, scores : (N,) array_like
    reach : float
    ratio : float
        Detections whose widths differ by this factor or more do not overlap.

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
        larger = np.maximum(widths[rest], widths[best])
        apart = np.abs(centers[rest] - centers[best]) >= reach * larger
        rest = rest[apart | (larger / ratio >= np.minimum(widths[rest], widths[best]))]
    return kept
