"""LBP features: histograms of local binary patterns (Ahonen, Hadid and Pietikäinen, 2006).

The paper compares histograms by χ². Here their square roots are taken, so that Euclidean distance
is the Hellinger distance, which is close to it.
"""

import numpy as np

from eigenfaces.arrays import Floats, Integers, Pixels

_GRID = 7
_PATTERNS = 59
"""Eight neighbors give 58 uniform patterns, and one bin holds all the others."""
LBP_LENGTH = _GRID**2 * _PATTERNS


def lbp_patterns(picture: Pixels) -> Integers:
    """Each pixel's pattern, numbered from 0 to 58."""
    from skimage.feature import local_binary_pattern

    radius = max(1, round(picture.shape[1] / 46))  # the same share of the face at any size
    return np.asarray(local_binary_pattern(picture, 8, radius, "nri_uniform"), int)


def lbp_vectors(pictures: Pixels) -> Floats:
    """(N, height, width) grey pictures give (N, 2891) vectors of length one."""
    count, height, width = pictures.shape
    rows, columns = np.indices((height, width))
    cells = (rows * _GRID // height) * _GRID + columns * _GRID // width
    histograms = np.empty((count, LBP_LENGTH), np.float32)
    for picture, histogram in zip(pictures, histograms, strict=True):
        patterns = lbp_patterns(picture)
        histogram[:] = np.bincount((cells * _PATTERNS + patterns).ravel(), minlength=LBP_LENGTH)
    vectors: Floats = np.sqrt(histograms / (height * width))
    return vectors
