"""A binary classifier: a perceptron with one hidden layer of rectified linear units."""

from dataclasses import dataclass

import numpy as np

from eigenfaces.arrays import Floats


@dataclass(frozen=True, eq=False)
class Classifier:
    """``output · max(0, x · hidden + offsets) + bias``, the log odds of "yes".

    Attributes
    ----------
    hidden : (D, H) array
    offsets, output : (H,) arrays
    bias : (1,) array
    """

    hidden: Floats
    offsets: Floats
    output: Floats
    bias: Floats

    def score(self, rows: Floats) -> Floats:
        """Return the log odds for each row: (N, D) to (N,)."""
        scores: Floats = np.maximum(rows @ self.hidden + self.offsets, 0) @ self.output + self.bias
        return scores
