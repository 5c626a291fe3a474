"""The threshold of `pretrained`: a prediction of how near a stranger would come.

No one distance serves every photo, since strangers come nearer when they share a camera or a pair
of sunglasses. So a linear quantile regression (Koenker and Bassett, 1978) predicts the cosine c
that only a share α of strangers would reach with the nearest of N people:

    artanh c = b₀ + b₁ √(-ln p) + b₂ min(ε, εₖ)² + (b₃ s + b₄) / (N + 1) + b₅ a + b₆ / √n.

- p = 1 - (1 - α)^(1/N) is the rate allowed for each person. A normal tail falls as √(-ln p) grows.
- ε is the probe's distance from face space, and εₖ the mean of those of the person's photos. Only
  if both are large can the two be spoiled alike.
- s is the sum of the probe's cosines with everybody else enrolled, which shows what they all share.
  A small gallery cannot show that, and b₄ makes up for it.
- a is the mean cosine between the person's photos. The clearer photos are, the better they agree,
  and the more a look-alike shows through. One photo cannot tell, and is taken as clearest: a = 1.
- n is the number of the person's photos. Its term is a small correction to that of a.

Weights have unit length, so the threshold on their distance is √(2 - 2c). The coefficients are
learned by ``scripts/train_face_space.py``.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.recognition.templates import Nearest, Projection, TemplateIndex

_MAX_COSINE = 0.9
"""However spoiled a photo is, it must get its name if it is the one that was enrolled."""


@dataclass(frozen=True, eq=False)
class PretrainedRule:
    """What calibration learned.

    Attributes
    ----------
    coefficients : (7,) array
        b₀ to b₆.
    poor_distance : float
        The distance from face space within which 99% of unspoiled faces lie.
    """

    coefficients: Floats
    poor_distance: float

    face_threshold: ClassVar[float] = 2.0
    """Nothing lies this far from face space, so the detector alone says what is a face. The
    distance cannot: half of all things lie within 0.35, and overexposed faces reach 1.4."""
    margin: ClassVar[float] = 1e-3
    """Two people whose distances differ by less than this share of the threshold are a tie."""
    suggestion_rate: ClassVar[float | None] = 0.15
    """An unknown face gets a suggestion if it would be named at this false-accept rate."""

    def thresholds(
        self, probes: Projection, nearest: Nearest, index: TemplateIndex, rate: float
    ) -> Floats:
        """Each probe's threshold, (P,), at a false-accept rate."""
        terms = search_terms(probes, nearest.people[:, 0], index)
        return self.thresholds_from(terms, rate, index.people)

    def pair_thresholds(
        self, first: Projection, second: Projection, rate: float, enrolled: int
    ) -> Floats:
        """The threshold between each of A single faces and each of B: (A, B)."""
        terms = stack_terms(np.minimum.outer(first.face_distances, second.face_distances))
        return self.thresholds_from(terms, rate, enrolled)

    def thresholds_from(self, terms: Floats, rate: float, enrolled: int) -> Floats:
        """The thresholds, (...), that go with some (..., 5) `stack_terms`."""
        b = self.coefficients
        scores = b[0] + b[1] * rate_term(rate, enrolled) + terms @ b[2:]
        thresholds: Floats = np.sqrt(2 - 2 * np.minimum(np.tanh(scores), _MAX_COSINE))
        return thresholds


def rate_term(rate: float, enrolled: int) -> float:
    """√(-ln p), where p is each person's part of a false-accept rate."""
    each = -math.expm1(math.log1p(-rate) / enrolled)
    return math.sqrt(-math.log(max(each, math.ulp(0))))


def search_terms(
    probes: Projection, people: Integers, index: TemplateIndex, left_out: Integers | None = None
) -> Floats:
    """The `stack_terms` of P probes, each against one of the index's people.

    `left_out` names another person for each probe, who is taken as not enrolled.
    """
    templates = index.templates.take(people)
    counts, lengths = index.face_counts[people], index.mean_lengths[people]
    others = index.weight_sum - templates.weights
    if left_out is not None:
        others -= index.templates.weights[left_out]
    return stack_terms(
        np.minimum(probes.face_distances, templates.face_distances),
        np.vecdot(probes.weights, others),
        index.people - (left_out is not None),
        np.where(counts > 1, (counts * lengths**2 - 1) / np.maximum(counts - 1, 1), 1),
        counts,
    )


def stack_terms(
    face_distances: Floats,
    shared: Floats | float = 0,
    enrolled: int = 1,
    agreements: Floats | float = 1,
    face_counts: Floats | float = 1,
) -> Floats:
    """What b₂ to b₆ multiply, (..., 5), from min(ε, εₖ) of any shape, s, N, a and n.

    The defaults are those of two single faces.
    """
    terms = np.empty((*face_distances.shape, 5))
    terms[..., 0] = face_distances**2
    terms[..., 1] = shared / (enrolled + 1)
    terms[..., 2] = 1 / (enrolled + 1)
    terms[..., 3] = agreements
    terms[..., 4] = face_counts**-0.5
    return terms
