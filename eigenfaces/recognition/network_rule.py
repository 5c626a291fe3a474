"""The threshold of a face network.

Face networks spread people over the unit sphere in much the same way, and the cosine between two
people is about normal. Among n people, a false-accept rate r allows r / n for each. Blur moves any
face along the same few directions B, so the part of the cosine that lies there is no evidence:

    least cosine = intercept + slope · Φ⁻¹(1 - r / n) + max(0, Bp · Bt),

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
    people_needed: ClassVar[int] = 2
    margin: ClassVar[float] = 0.02
    suggestion_rate: ClassVar[float | None] = None

    def thresholds(
        self, probes: Projection, nearest: Nearest, index: TemplateIndex, rate: float
    ) -> Floats:
        """Each probe's threshold, (P,)."""
        templates, blur = index.templates.weights[nearest.people[:, 0]], self.blur_directions.T
        shared = np.maximum(np.vecdot(probes.weights @ blur, templates @ blur), 0)
        cosines = self.intercept - self.slope * NormalDist().inv_cdf(rate / index.people) + shared
        thresholds: Floats = np.sqrt(2 - 2 * np.minimum(cosines, 0.99, dtype=float))
        return thresholds
