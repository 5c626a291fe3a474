"""Training and calibrating the `pretrained` face space."""

from dataclasses import dataclass

import numpy as np
from eigenfaces.recognition.methods import METHODS, PRETRAINED, Recipe
from eigenfaces.recognition.roster import BYSTANDERS, Roster, make_templates
from eigenfaces.recognition.space import Samples, fit_space
from eigenfaces.recognition.tasks import number_people

from eigenfaces.arrays import Integers
from eigenfaces.detection.detector import Detector
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.images.read import digest_of
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import ALIGNED
from eigenfaces.parallel import map_each
from eigenfaces.recognition.model import Model, fingerprints
from eigenfaces.recognition.thresholds import Thresholds, fit_thresholds
from eigenfaces.recognition.training import describe_all, fit_likeness
from pretraining.augmentation import Portrait, restage
from pretraining.corpus import Corpus

_MOST_PHOTOS = 60
_CLEAR_LOOK = 4
"""The mean of this many news photos is about as clear a look at a person as one posed photo."""
_FOLDS = 5
_GALLERIES = 400


@dataclass(frozen=True, eq=False)
class Described:
    """A corpus as the trainer takes it; `kept` are the photos that were used."""

    kept: Integers
    faces: list[Face]
    samples: Samples


def describe_corpus(corpus: Corpus, detector: Detector, rng: np.random.Generator) -> Described:
    """Align each photo as detection would, and again as if another camera had taken it."""
    labels = number_people(corpus.names)[1]
    kept = np.sort(
        np.concatenate([np.flatnonzero(labels == k)[:_MOST_PHOTOS] for k in np.unique(labels)])
    )

    def cut(portrait: Portrait) -> Face:
        return Face.cut(
            portrait.image,
            detector.examine(portrait.image, SimilarityTransform.fit(portrait.landmarks)),
        )

    def cut_all(job: tuple[int, np.random.Generator]) -> list[Face]:
        portrait, local = corpus.portraits[job[0]], job[1]
        faces = [cut(portrait)]
        while len(faces) < 3:
            copy = restage(portrait, local, tilt=12)
            if SimilarityTransform.fit(copy.landmarks).width >= 48:
                faces.append(cut(copy))
        return faces

    cuts = list(map_each(cut_all, zip(kept.tolist(), rng.spawn(len(kept)), strict=True)))
    faces = [each[0] for each in cuts]
    rows = describe_all(faces, ALIGNED)
    changed = np.repeat(np.arange(len(kept)), 2)
    changes = describe_all([copy for each in cuts for copy in each[1:]], ALIGNED)
    changes -= rows[changed]
    return Described(kept, faces, Samples(rows, labels[kept], ALIGNED, changes, changed))


def train_pretrained(corpus: Corpus, detector: Detector, rng: np.random.Generator) -> Model:
    """The shipped model."""
    described = describe_corpus(corpus, detector, rng)
    samples = described.samples
    space = fit_space(samples, Recipe(PRETRAINED))
    photos = [digest_of(portrait.image) for portrait in corpus.portraits]
    thresholds = calibrate_clear(samples, rng)
    return Model(
        PRETRAINED,
        ALIGNED,
        True,
        space,
        thresholds,
        thresholds,
        fit_likeness(space.subspace, samples.rows, described.faces),
        np.unique(fingerprints(photos, set(corpus.names))),
    )


def calibrate_clear(samples: Samples, rng: np.random.Generator) -> Thresholds:
    """Calibrate out of fold for the hard case: strangers seen as clearly as the gallery.

    Noise keeps single news photos of look-alikes apart, so a threshold set on those is too lax
    for a household. Here each unseen person is the mean of their photos.
    """
    method = METHODS[PRETRAINED]
    often = np.bincount(samples.labels)[samples.labels] >= _CLEAR_LOOK
    trials, residuals, strangers = [], [], 0
    for fold in range(_FOLDS):
        held_out = samples.labels % _FOLDS == fold
        space = fit_space(samples.take(np.flatnonzero(~held_out)), Recipe(PRETRAINED))
        unseen = samples.take(np.flatnonzero(held_out & often))
        weights, distances, _ = space.decompose(unseen.rows)
        people = make_templates(method, weights, unseen.labels)[0]
        for _ in range(_GALLERIES):
            members, rest = np.split(rng.permutation(people), [1 + BYSTANDERS])
            trials.append(
                Roster(method, members, np.arange(len(members))).search(rest, np.zeros(len(rest)))
            )
        residuals.append(distances)
        strangers += len(people)
    return fit_thresholds(trials, strangers, np.concatenate(residuals))
