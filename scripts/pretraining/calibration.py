"""Learning the coefficients of `PretrainedRule` from strangers at random galleries.

None of these faces trained the face space. Each pool is one situation in which the false-accept
rate should hold: one data set, or some of its photos all spoiled alike.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from eigenfaces.arrays import Floats, Integers
from eigenfaces.maths.lda import class_means, unit_length
from eigenfaces.normalization.face import Face
from eigenfaces.parallel import map_each
from eigenfaces.recognition.method import FaceSpace, find_nearest, make_templates, project
from eigenfaces.recognition.pretrained_rule import PretrainedRule, rate_term, search_terms
from eigenfaces.recognition.settings import CALIBRATED_RATES
from eigenfaces.recognition.templates import Projection, TemplateIndex
from pretraining.degradations import DEGRADATIONS, degrade
from pretraining.face_space import FEATURES

_AIM = 0.75
"""The share of each rate that is aimed at, since data sets differ and the rate should err low."""
_GALLERIES = {1: 400, 5: 800, 40: 100}
"""For each number of people, how many galleries are drawn from each kind of pool."""
_STRANGERS = 50_000
"""The most strangers' faces that are tried at each size."""
_PHOTOS = (1, 3, 10)
_SMOOTHING = 0.01
"""The pinball loss is rounded over this width, a tenth of the spread of strangers' cosines."""


class Pool(NamedTuple):
    """Faces from which galleries and strangers are drawn.

    Attributes
    ----------
    vectors : (N, D) array
    labels : (N,) array
    originals : (N, D) array or None
        The same photos before they were spoiled.
    weight : float
        How much it counts in the fit.
    """

    vectors: Floats
    labels: Integers
    originals: Floats | None = None
    weight: float = 1


class Trials(NamedTuple):
    """Strangers at galleries of one size: their rule's terms and their least distances."""

    enrolled: int
    terms: Floats
    distances: Floats
    weight: float = 1


def spoiled_pools(
    faces: Sequence[Face], labels: Integers, draws: int, rng: np.random.Generator
) -> list[Pool]:
    """For each degradation and draw, three photos each of twelve people, all spoiled alike."""
    pools = []
    for degradation in DEGRADATIONS * draws:
        spoil = partial(degrade, degradation=degradation, seed=int(rng.integers(2**32)))
        chosen = draw_photos(labels, rng.permutation(np.unique(labels))[:12], 3, rng)
        copies = list(map_each(spoil, [faces[index] for index in chosen]))
        found = chosen[[copy.is_face for copy in copies]]
        spoiled = FEATURES.vectors([copy for copy in copies if copy.is_face])
        pools.append(Pool(spoiled, labels[found], FEATURES.vectors([faces[i] for i in found])))
    return pools


def draw_photos(
    labels: Integers, people: Integers, photos: int, rng: np.random.Generator
) -> Integers:
    """Up to `photos` random photos of each of these people."""
    return np.concatenate(
        [rng.permutation(np.flatnonzero(labels == each))[:photos] for each in people]
    )


def calibrate(
    space: FaceSpace,
    clean: Sequence[Pool],
    spoiled: Sequence[Sequence[Pool]],
    rng: np.random.Generator,
) -> PretrainedRule:
    """Fit the rule. Each list of `spoiled` pools counts as one pool."""
    trials = [each for pool in clean for each in run_trials(space, [pool], rng, cautious=True)]
    trials += [each for pools in spoiled for each in run_trials(space, pools, rng)]
    distances = [space.subspace.decompose(pool.vectors)[1] for pool in clean]
    poor = float(np.quantile(np.concatenate(distances), 0.99))
    return PretrainedRule(fit_coefficients(trials), poor)


def run_trials(
    space: FaceSpace, pools: Sequence[Pool], rng: np.random.Generator, *, cautious: bool = False
) -> Iterator[Trials]:
    """Search for strangers in galleries of every size that these pools can fill.

    One photo cannot show how clear it is, and look-alikes are nearest in the clearest photos. So
    with `cautious`, galleries of one photo a person and their strangers are `_clearest` faces.
    """
    faces = [project(space, pool.vectors) for pool in pools]
    lone = [
        _clearest(f, pool.labels) if cautious else f for f, pool in zip(faces, pools, strict=True)
    ]
    originals = [None if p.originals is None else project(space, p.originals) for p in pools]
    for enrolled, galleries in _GALLERIES.items():
        terms, distances = [], []
        sizes = [np.unique(pool.labels, return_counts=True) for pool in pools]
        choices = [
            (place, photos, people[counts >= photos])
            for (place, (people, counts)), photos in product(enumerate(sizes), _PHOTOS)
            if np.sum(counts >= photos) >= enrolled and len(people) >= 1.5 * enrolled
        ]
        for place, photos, eligible in choices * -(-galleries // max(len(choices), 1)):
            labels, clean = pools[place].labels, originals[place]
            chosen = draw_photos(labels, rng.choice(eligible, enrolled, replace=False), photos, rng)
            owners = np.repeat(np.arange(enrolled), photos)
            source = (lone if photos == 1 else faces)[place]
            rows = source.take(chosen).to_rows()
            if clean is not None:  # the hard case: no other member shows what the spoiling is like
                rows[photos:] = clean.take(chosen[photos:]).to_rows()
            index = TemplateIndex(*make_templates(space, Projection.from_rows(rows), owners))
            others = rng.permutation(np.flatnonzero(~np.isin(labels, labels[chosen])))
            strangers = source.take(others[: _STRANGERS // galleries])
            nearest = find_nearest(index, strangers, 1)
            terms.append(search_terms(strangers, nearest.people[:, 0], index))
            distances.append(nearest.distances[:, 0])
        if terms:
            yield Trials(enrolled, np.vstack(terms), np.concatenate(distances), pools[0].weight)


def _clearest(faces: Projection, labels: Integers) -> Projection:
    """Each face replaced by the mean of its person's, which is as free of noise as can be."""
    people = np.unique(labels, return_inverse=True)[1]
    means = Projection.from_rows(class_means(faces.to_rows(), people)[people])
    return means._replace(weights=unit_length(means.weights))


def fit_coefficients(trials: Sequence[Trials]) -> Floats:
    """Quantile regression at all the calibrated rates at once, by the sum of their pinball losses.

    scikit-learn's `QuantileRegressor` fits one quantile, and is too slow for this many rows.
    """
    levels = _AIM * np.array(CALIBRATED_RATES)[:, None]
    sizes = [len(each.distances) for each in trials]
    terms = np.vstack([each.terms for each in trials])
    center, scale = terms.mean(axis=0), terms.std(axis=0)
    terms = (terms - center) / scale
    cosines = 1 - np.concatenate([each.distances for each in trials]) ** 2 / 2
    scores = np.arctanh(np.minimum(cosines, 0.999))
    by_trial = [[rate_term(rate, each.enrolled) for each in trials] for rate in CALIBRATED_RATES]
    rate_terms = np.repeat(by_trial, sizes, axis=1)
    # A set of trials counts by its weight, whatever its size. A rate's loss grows with the rate.
    shares = np.array([each.weight for each in trials]) / sizes / len(trials)
    weights = np.repeat(shares, sizes) / levels

    def loss(b: Floats) -> tuple[float, Floats]:
        excess = scores - b[0] - b[1] * rate_terms - terms @ b[2:]
        above = np.clip(excess / _SMOOTHING + 0.5, 0, 1)
        pinball = above * (excess + _SMOOTHING * (1 - above) / 2) - levels * excess
        slopes = weights * (levels - above)
        gradient = [slopes.sum(), np.vdot(slopes, rate_terms), *(slopes.sum(axis=0) @ terms)]
        return float(np.vdot(weights, pinball)), np.array(gradient)

    b = minimize(loss, np.array([0.1, 0.1, *np.zeros_like(center)]), jac=True, method="L-BFGS-B").x
    return np.array([b[0] - b[2:] @ (center / scale), b[1], *(b[2:] / scale)])
