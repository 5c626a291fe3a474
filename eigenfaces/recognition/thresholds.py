"""The two thresholds of a method that is fitted to its gallery: one plain number each.

Take each enrolled face's distance to the nearest other person. The median of those is the
gallery's *spacing*; one misfiled photo hardly moves it. Then

    threshold = k · spacing,        face threshold = f · √(total variance of the training faces).

A stranger comes nearer than the spacing, since the space holds all that sets the members apart but
little of what sets a stranger apart. So k is small for a few faces and grows with their number,
and f falls. k is also smaller where each person's photos disagree, as unposed ones do. Both are
log-linear in `SpacingRule.terms`. Their coefficients, in ``models/thresholds.json``, are learned
from many random galleries by ``scripts/train_thresholds.py``.
"""

import json
import math
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np

from eigenfaces.archive import shipped
from eigenfaces.arrays import Floats
from eigenfaces.maths.lda import intraclass_correlation
from eigenfaces.normalization.features import Features
from eigenfaces.recognition.method import FaceSpace
from eigenfaces.recognition.samples import Samples
from eigenfaces.recognition.settings import CALIBRATED_RATES
from eigenfaces.recognition.templates import Nearest, Projection, TemplateIndex


@dataclass(frozen=True)
class SpacingRule:
    """What the two thresholds are computed from.

    Attributes
    ----------
    variant : str
        Which coefficients apply; see `variant_of`.
    spacing : float
        That of the training faces.
    spread : float
        The square root of their total variance.
    people, faces, components : int
        The size of the training set, and the number of directions that are compared.
    intraclass_correlation : float
        The share of the training faces' variance that lies between people, and not within them.
        It is 0 with one photo a person.
    reused : bool
        Whether the gallery may hold other people than the training set. The spacing is then the
        gallery's own, if that is less, and k has coefficients of its own.
    """

    variant: str
    spacing: float
    spread: float
    people: int
    faces: int
    components: int
    intraclass_correlation: float = 0.0
    reused: bool = False

    margin: ClassVar[float] = 1e-3
    """Two people whose distances differ by less than this share of the threshold are a tie."""
    suggestion_rate: ClassVar[float | None] = None
    """These methods suggest no names."""

    @cached_property
    def face_threshold(self) -> float:
        """The distance from face space within which all but about 1 in 500 unseen faces lie."""
        return self.spread * math.exp(self.predict("face", self.people).item())

    def threshold(self, rate: float, index: TemplateIndex | None = None) -> float:
        """The distance within which only `rate` of strangers' faces come to anybody in `index`.

        The index matters only if `reused`; with none, the threshold is then that for one person.
        """
        if not self.reused:
            return self.spacing * _factor(self, rate, self.people)
        if index is None or index.people == 1:
            return self.spacing * _factor(self, rate, 1)
        return min(self.spacing, index.template_spacing) * _factor(self, rate, index.people)

    def thresholds(
        self, probes: Projection, nearest: Nearest, index: TemplateIndex, rate: float
    ) -> Floats:
        """Each probe's threshold, (P,). Under this rule it is the same for all."""
        return np.full(len(probes.weights), self.threshold(rate, index))

    def terms(self, enrolled: int) -> Floats:
        """The variables of the two regressions. Counts enter as inverses, which level off."""
        people, photos, rank = self.people, self.faces / self.people, self.faces - 1
        counts = np.array([people, photos, rank, self.components, enrolled])
        correlations = self.intraclass_correlation / np.array([1, people**0.5])
        return np.array([1, *correlations, *counts**-0.5, *counts**-1.0, rank**-2.0])

    def predict(self, case: str, enrolled: int) -> Floats:
        """The log of f, or of k at each calibrated rate. Terms are held to the range learned on."""
        tables = _coefficients()
        table = (tables.get(self.variant) or tables[pooled_variant(self.variant)])[case]
        terms = np.clip(self.terms(enrolled), table["least"], table["most"])
        return np.asarray(np.array(table["coefficients"]) @ terms)


def fit_spacing_rule(
    method: str, space: FaceSpace, index: TemplateIndex, samples: Samples, faces: Projection
) -> SpacingRule:
    """Measure the training samples, whose projected `faces` are enrolled in `index`."""
    labels = samples.labels
    repeats = len(labels) > index.people
    return SpacingRule(
        variant_of(method, space.features, space.class_means),
        index.spacing(faces.weights, labels),
        math.sqrt(space.subspace.total_variance),
        index.people,
        len(labels),
        space.size - (space.discriminant is not None),  # less the weight that ε gives
        max(intraclass_correlation(samples.vectors, labels), 0) if repeats else 0.0,
    )


def variant_of(method: str, features: Features, class_means: bool) -> str:
    """Name the choices that change how near strangers come, relative to the spacing."""
    framing = "aligned" if features.aligned else "crops"
    return f"{method}, {features.kind}, {framing}, {'means' if class_means else 'faces'}"


def pooled_variant(variant: str) -> str:
    """The variant for features that have no coefficients of their own. It is learned on all."""
    method, *_, compared = variant.split(", ")
    return f"{method}, any features, {compared}"


@lru_cache(maxsize=64)
def _factor(rule: SpacingRule, rate: float, enrolled: int) -> float:
    """The factor k. Its log is linear in that of the rate, between the learned rates and beyond."""
    logs = np.maximum.accumulate(rule.predict("reused" if rule.reused else "own", enrolled))
    anchors = np.log(CALIBRATED_RATES)
    within = float(np.clip(math.log(rate), anchors[0], anchors[-1]))
    slope = (logs[-1] - logs[0]) / (anchors[-1] - anchors[0])
    return math.exp(np.interp(within, anchors, logs) + slope * (math.log(rate) - within))


@cache
def _coefficients() -> Any:
    return json.loads(shipped("thresholds.json").read_bytes())
