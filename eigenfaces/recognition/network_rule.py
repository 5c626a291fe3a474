"""The threshold of a face network.

Face networks spread people over the unit sphere in much the same way, and the cosine between two
people is about normal. Among N people, a false-accept rate α allows α / N for each. Blur moves any
face along the same few directions B, so the part of the cosine that lies there is no evidence:

    least cosine = intercept + slope · probit(1 - α / N) + max(0, Bp · Bt),

for a probe p and its nearest template t. As a distance, the threshold is √(2 - 2 · least cosine).
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import ClassVar

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.recognition.templates import Nearest, Projection, TemplateIndex


@dataclass(frozen=True, eq=False)
class NetworkRule:
    """The formula's numbers.

    Attributes
    ----------
    blur_directions : (k, D) array
        B, with orthonormal rows.
    intercept, slope : float
        A line just above the strangers of ORL, Caltech and CFP under MobileFaceNet.
    """

    blur_directions: Floats
    intercept: float = 0.085
    slope: float = 0.105

    face_threshold: ClassVar[float] = 2.0
    """No unit vector lies farther from face space, so the detector alone says what is a face."""
    margin: ClassVar[float] = 0.02
    suggestion_rate: ClassVar[float | None] = None

    def thresholds(
        self, probes: Projection, nearest: Nearest, index: TemplateIndex, rate: float
    ) -> Floats:
        """Each probe's threshold, (P,)."""
        templates, blur = index.templates.weights[nearest.people[:, 0]], self.blur_directions.T
        return self._from_blur(
            np.vecdot(probes.weights @ blur, templates @ blur), rate, index.people
        )

    def pair_thresholds(
        self, first: Projection, second: Projection, rate: float, enrolled: int
    ) -> Floats:
        """The threshold between each of A single faces and each of B: (A, B)."""
        blur = self.blur_directions.T
        return self._from_blur((first.weights @ blur) @ (second.weights @ blur).T, rate, enrolled)

    def _from_blur(self, shared: Floats, rate: float, enrolled: int) -> Floats:
        line = self.intercept - self.slope * NormalDist().inv_cdf(rate / enrolled)
        cosines = np.minimum(line + np.maximum(shared, 0), 0.99, dtype=float)
        thresholds: Floats = np.sqrt(2 - 2 * cosines)
        return thresholds
