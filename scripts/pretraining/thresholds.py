"""Learning the coefficients of `SpacingRule` from random galleries of real people.

For each data set and size of gallery, many galleries are drawn and trained by the product's own
trainer. The other people's faces give the factor k at which each false-accept rate is just met.
Data sets differ a little, so the regression follows the strict end of them: a low quantile.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np
from sklearn.linear_model import QuantileRegressor

from eigenfaces.arrays import Floats, Integers
from eigenfaces.maths.pca import fit_pca
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import PIXELS, Features
from eigenfaces.normalization.hog import FINE_HOG
from eigenfaces.recognition.method import find_nearest, make_templates, project
from eigenfaces.recognition.model import Model, reuse
from eigenfaces.recognition.samples import Samples
from eigenfaces.recognition.settings import CALIBRATED_RATES, METHODS, TrainingSettings
from eigenfaces.recognition.templates import TemplateIndex
from eigenfaces.recognition.thresholds import SpacingRule, pooled_variant, variant_of
from eigenfaces.recognition.trainer import Trainer, train_on_samples

_PHOTOS = (1, 2, 3, 5, 8)
_FEW_COMPONENTS = (3, 10)
_FACE_RECALL = 0.998
_ALIGNED_MARGIN = 0.025
"""Aligned faces come from any kind of photo, and four data sets cannot show the worst. This much
less log k turns away about a quarter of the strangers that would pass."""
_DETECTED_MARGIN = 0.15
"""The detector has passed an aligned face already, so log f allows this much more."""
_SPARE_DEVIATIONS = 0.15
"""The rate must hold with this many standard deviations over galleries to spare: the standard error
of a run of about 50. A few look-alikes make the rate of small galleries vary most."""


@dataclass
class Observation:
    """One data set at one size: the regression's variables, and every stranger's ratio."""

    terms: list[Floats] = field(default_factory=list)
    ratios: list[Floats] = field(default_factory=list)


Observations = dict[tuple[str, str], list[tuple[Floats, Floats]]]
"""For each variant and case: the variables, and the log of each wanted quantile of the ratios."""


def observe(
    faces: Sequence[Face],
    labels: Integers,
    settings: TrainingSettings,
    sizes: Sequence[int],
    effort: float,
) -> Observations:
    """Try galleries of these numbers of people, as far as one data set allows."""
    rng, found = np.random.default_rng(0), defaultdict(list)
    trainer, counts = Trainer(faces, labels, settings), np.bincount(labels)
    rotated: dict[Features, Samples] = {}
    for people, photos, components in product(sizes, _PHOTOS, (None, *_FEW_COMPONENTS)):
        eligible = np.flatnonzero(counts >= photos)
        if people > min(len(eligible), len(counts) - 2) or (settings.method, photos) == (
            "fisher",
            1,
        ):
            continue
        if people * photos > (250 if people <= 70 else 900):  # more would take hours
            continue
        if components and (people not in (5, 20) or photos != 5):
            continue
        cell: dict[tuple[str, str, int], Observation] = defaultdict(Observation)
        for repeat in range(math.ceil(effort * min(1500 / people, 300))):
            gallery = _draw(labels, rng.choice(eligible, people, replace=False), photos, rng)
            if repeat == 0:
                features = trainer.choose_features(gallery)
                if features not in rotated:
                    rotated[features] = _rotate(trainer.samples(features))
            samples = rotated[features]
            model, index = train_on_samples(
                samples.take(gallery), replace(settings, n_components=components)
            )
            others = np.flatnonzero(~np.isin(labels, labels[gallery]))
            for case, enrolled, ratios in _trials(model, index, samples, gallery, others, rng):
                assert isinstance(model.rule, SpacingRule)
                observation = cell[
                    variant_of(settings.method, features, model.space.class_means), case, enrolled
                ]
                observation.terms.append(model.rule.terms(abs(enrolled)))
                observation.ratios.append(ratios)
        for (variant, case, _), each in cell.items():
            if case == "face":
                factors = [float(np.quantile(np.concatenate(each.ratios), _FACE_RECALL))]
            else:
                factors = [_safe_factor(each.ratios, rate) for rate in CALIBRATED_RATES]
            found[variant, case].append((np.mean(each.terms, axis=0), np.log(factors)))
    return found


def fit_coefficients(observed: Iterable[Observations]) -> dict[str, dict[str, object]]:
    """The contents of ``thresholds.json``."""
    pooled: Observations = defaultdict(list)
    for some in observed:
        for (variant, case), rows in some.items():
            pooled[pooled_variant(variant), case] += rows
            pooled[variant, case] += rows
    table: dict[str, dict[str, object]] = defaultdict(dict)
    for (variant, case), rows in sorted(pooled.items()):
        terms, logs = (np.array(side) for side in zip(*rows, strict=True))
        if "crops" not in variant:
            logs += _DETECTED_MARGIN if case == "face" else -_ALIGNED_MARGIN
        quantile = _quantile(variant, case)
        regression = QuantileRegressor(quantile=quantile, alpha=1e-5, fit_intercept=False)
        table[variant][case] = {
            "coefficients": [regression.fit(terms, log).coef_.round(4).tolist() for log in logs.T],
            "least": terms.min(axis=0).round(5).tolist(),
            "most": terms.max(axis=0).round(5).tolist(),
        }
    return table


def _quantile(variant: str, case: str) -> float:
    """The regression's quantile. It is the more extreme, the more the data sets disagree."""
    if case == "face":
        return 0.9
    if case == "reused" or "crops" not in variant:
        return 0.01
    method, features = variant.split(", ")[:2]
    if METHODS[method].features not in features:  # these get too few galleries to be sure of
        return 0.05
    if features == FINE_HOG:  # only crops that line up get it, and those are much alike
        return 0.5
    return {"eigen": 0.4, "fisher": 0.15, "robust": 0.15}[method]


def _safe_factor(galleries: list[Floats], rate: float) -> float:
    """The largest factor under which these galleries' strangers keep to a rate."""
    factors = np.quantile(np.concatenate(galleries), rate * np.linspace(0.3, 0.95, 27))
    rates = np.array([(ratios[:, None] <= factors).mean(axis=0) for ratios in galleries])
    safe = rates.mean(axis=0) + _SPARE_DEVIATIONS * rates.std(axis=0) <= rate
    return float(factors[safe].max(initial=factors[0]))


def _trials(
    model: Model,
    index: TemplateIndex,
    samples: Samples,
    gallery: Integers,
    others: Integers,
    rng: np.random.Generator,
) -> Iterator[tuple[str, int, Floats]]:
    """Each case, how many people it enrolls (negative for the training people), and its ratios."""
    rule, labels = model.rule, samples.labels
    assert isinstance(rule, SpacingRule)
    strangers = project(model.space, samples.vectors[rng.permutation(others)[:400]])
    yield "face", rule.people, strangers.face_distances / rule.spread
    yield "own", rule.people, find_nearest(index, strangers, 1).distances[:, 0] / rule.spacing

    if rule.components == 1 and model.space.unit_length:  # `reuse` refuses it
        return
    # A reused model meets galleries of other people, and also of those it was trained on.
    space, unseen = reuse(model).space, rng.permutation(np.unique(labels[others]))
    photos = len(gallery) // rule.people
    galleries = {
        n: _draw(labels, unseen[:n], photos, rng) for n in (1, 3, 10) if 2 * n < len(unseen)
    }
    for enrolled, members in (galleries | {-rule.people: gallery}).items():
        owners = np.unique(labels[members], return_inverse=True)[1]
        index = TemplateIndex(
            *make_templates(space, project(space, samples.vectors[members]), owners)
        )
        outsiders = rng.permutation(others[~np.isin(labels[others], labels[members])])[:300]
        strangers = project(space, samples.vectors[outsiders])
        spacing = rule.spacing if enrolled == 1 else min(rule.spacing, index.template_spacing)
        yield "reused", enrolled, find_nearest(index, strangers, 1).distances[:, 0] / spacing


def _draw(labels: Integers, people: Integers, photos: int, rng: np.random.Generator) -> Integers:
    return np.concatenate(
        [rng.permutation(np.flatnonzero(labels == each))[:photos] for each in people]
    )


def _rotate(samples: Samples) -> Samples:
    """The same points in as few coordinates as they span: the same distances, found sooner."""
    if len(samples.vectors) > samples.features.length:
        return samples
    span = fit_pca(samples.vectors)
    changes = None if samples.changes is None else samples.changes @ span.components.T
    features = Features(PIXELS, False, len(span.components), 1)
    return replace(
        samples, features=features, vectors=span.project(samples.vectors), changes=changes
    )
