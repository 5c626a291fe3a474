"""Training the `pretrained` face space: eigenfaces of HOG descriptors, then LDA.

LFW shows how one person's photos differ and how people do. FairFace has no names, but it has the
races and ages that LFW lacks. Altered copies of photos show the changes to ignore.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.detection.detector import shipped_detector
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.maths.lda import class_means, fit_lda, unit_length
from eigenfaces.maths.pca import fit_pca
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import Features
from eigenfaces.normalization.hog import HOG
from eigenfaces.parallel import map_each
from eigenfaces.recognition.discriminant import KEPT_EIGENFACES, MAX_DIRECTIONS, Discriminant
from eigenfaces.recognition.method import FaceSpace
from eigenfaces.recognition.samples import extract_all
from eigenfaces.recognition.settings import METHODS, PRETRAINED
from pretraining.augmentation import Portrait, restage
from pretraining.degradations import DEGRADATIONS, degrade, glasses, shake, turn

FEATURES = Features(HOG, aligned=True)

# These were tuned on ORL, Caltech, cfp/tune and the people of LFW's first two folds. The weights
# are relative to the covariance of a person's real photos.
_CHANGE_WEIGHTS = {"turn": 0.35, "glasses": 0.16, "restage": 0.15, "shake": 0.2, "all": 0.4}
_DIVERSE_WEIGHT = 0.025
_FIRST_FADING = 2.5
_NEIGHBORS = 40
_WHITENING = 0.12

_FACES_A_DRAW = 6
"""Averaging this many faces, spoiled alike, leaves mostly the spoiling and little of any face."""


def align(portrait: Portrait) -> Face:
    """The labeled face, aligned by the shipped detector as it would be in use."""
    start = SimilarityTransform.fit(portrait.landmarks)
    return Face.cut(portrait.image, shipped_detector().examine(portrait.image, start))


def measure_changes(
    portraits: Sequence[Portrait], draws: int, rng: np.random.Generator
) -> dict[str, Floats]:
    """How descriptors change while the person stays the same: (N, D) for each kind of change.

    A row is an altered face's descriptor less the original's. In ``shake`` and ``all`` it is the
    mean of that over several faces that are spoiled alike. ``all`` takes each of the
    `DEGRADATIONS` in turn.
    """
    faces = list(map_each(align, portraits))
    originals = extract_all(FEATURES, faces)

    def restaged(index: int, seed: int) -> Face:
        return align(restage(portraits[index], np.random.default_rng(seed), tilt=12))

    def spoiled(index: int, seed: int) -> Face:
        return degrade(faces[index], DEGRADATIONS[seed % len(DEGRADATIONS)], seed)

    def changes(alter: Callable[[int, int], Face], count: int, together: int = 1) -> Floats:
        def draw(job: tuple[int, list[int]]) -> Floats:
            seed, chosen = job
            altered = FEATURES.vectors([alter(index, seed) for index in chosen])
            change: Floats = (altered - originals[chosen]).mean(axis=0)
            return change

        chosen = rng.integers(len(faces), size=(count, together)).tolist()
        return np.array(list(map_each(draw, enumerate(chosen, int(rng.integers(2**32))))))

    return {
        "turn": changes(lambda index, seed: degrade(faces[index], turn, seed), draws),
        "glasses": changes(lambda index, seed: degrade(faces[index], glasses, seed), draws),
        "restage": changes(restaged, draws),
        "shake": changes(
            lambda index, seed: degrade(faces[index], shake, seed), draws // 10, _FACES_A_DRAW
        ),
        "all": changes(spoiled, draws, _FACES_A_DRAW),
    }


def fit_space(
    named: Floats, labels: Integers, diverse: Floats, changes: Mapping[str, Floats]
) -> FaceSpace:
    """Find the eigenfaces, and fit LDA among their weights.

    Parameters
    ----------
    named, labels : (M, D) and (M,) arrays
        Descriptors of photos, and their people numbered from 0.
    diverse : (N, D) array
        Descriptors of unnamed faces of all races and ages.
    changes : mapping
        As `measure_changes` gives them.
    """
    # PCA takes both sets, so that a face of any race or age lies near face space.
    vectors = np.vstack([named, diverse])
    subspace = fit_pca(vectors, min(METHODS[PRETRAINED].components, len(vectors) - 1))
    rows, crowd = subspace.project(named), subspace.project(diverse)
    parts = [
        (changes[kind] @ subspace.components.T, weight) for kind, weight in _CHANGE_WEIGHTS.items()
    ]
    # A little of FairFace's own spread counts as a nuisance too. It is widest along race and age.
    parts.append((crowd - rows.mean(axis=0), _DIVERSE_WEIGHT))
    total = sum(len(part) for part, _ in parts)
    nuisance = np.vstack([part * (weight * total / len(part)) ** 0.5 for part, weight in parts])

    def discriminate(samples: Floats, fading: float) -> Floats:
        """LDA's best directions, of which those that are mostly noise (λ near 0) are faded out."""
        shrinkage = METHODS[PRETRAINED].shrinkage
        assert shrinkage is not None
        directions, separations = fit_lda(samples, labels, shrinkage=shrinkage, nuisance=nuisance)
        scales = separations**1.5 / (1 + separations) ** fading
        scaled: Floats = (directions * scales)[:, :MAX_DIRECTIONS].astype(np.float32)
        return scaled

    # 1. A first LDA, with its widest directions (sex, age) faded too, finds the look-alikes.
    first = discriminate(rows, fading=_FIRST_FADING)
    # 2. Only the angle between weights matters, so an odd photo must not count for its length.
    lengths = np.linalg.norm(rows @ first, axis=1, keepdims=True)
    rows = rows * (lengths.mean() / lengths)
    # 3. Strangers who get a name are look-alikes. So the second LDA separates each person from
    #    the mean of their nearest neighbors, not from the mean of everybody. This is nonparametric
    #    discriminant analysis (Fukunaga and Mantock, 1983).
    people = class_means(rows, labels)
    second = discriminate(rows - _neighbor_means(people, first)[labels], fading=1.5)
    # 4. Damp any direction along which faces still spread widely: many strangers share it.
    spread = np.cov((people @ second).T) + np.cov((crowd @ second).T)
    variances, axes = np.linalg.eigh(spread)
    damping = axes / np.sqrt(1 + _WHITENING * variances / variances.mean()) @ axes.T
    projection = (second @ damping.astype(np.float32)).T @ subspace.components
    return FaceSpace(
        FEATURES, subspace.leading(KEPT_EIGENFACES), Discriminant(projection, True), True
    )


def _neighbor_means(people: Floats, directions: Floats) -> Floats:
    """For each person, the mean of the others who are nearest by cosine along these directions."""
    weights = unit_length(people @ directions)
    cosines = weights @ weights.T
    np.fill_diagonal(cosines, -1)
    count = min(_NEIGHBORS, len(people) - 1)
    return np.array([people[np.argpartition(row, -count)[-count:]].mean(axis=0) for row in cosines])
