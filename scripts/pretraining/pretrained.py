"""The whole of ``models/pretrained.npz``: which faces train it, and which calibrate it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.evaluation.dataset import Dataset, find_subjects
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.samples import extract_all
from eigenfaces.recognition.settings import PRETRAINED
from pretraining.calibration import Pool, calibrate, spoiled_pools
from pretraining.face_space import FEATURES, fit_space
from pretraining.fairface import read_fairface

CLEAN_SETS = {"orl": 1, "caltech": 1, "cfp/tune": 3}
"""With their weights: the unposed set counts as much as the posed ones and Yale B together."""
HARD_LIGHT = "yaleb"
CHANGE_DRAWS = 4500
"""Three times as many of each kind of change as there are eigenfaces."""
_DIVERSE = 8000
"""How many FairFace photos train the space: about two for every three of LFW's."""
_SPOILED_DRAWS = 3
_MOST_PHOTOS = 60
"""More photos of one person would make the eigenfaces theirs."""


class Supplement(NamedTuple):
    """All the data besides LFW: FairFace's faces and descriptors, and the pools to calibrate on."""

    diverse_faces: list[Face]
    diverse: Floats
    clean: list[Pool]
    spoiled: list[list[Pool]]


def read_supplement(data: Path, fairface: Path, rng: np.random.Generator) -> Supplement:
    """Find and describe the faces of FairFace's training part and of the calibration sets."""
    pools = read_pools(data, rng)
    clean = [pools[name][0] for name in CLEAN_SETS]
    spoiled = [[pools[HARD_LIGHT][0]], [pool for _, some in pools.values() for pool in some]]
    faces, _ = find_faces(read_fairface(fairface, "train", slice(_DIVERSE)).dataset, cropped=False)
    return Supplement(faces, extract_all(FEATURES, faces), clean, spoiled)


def read_pools(data: Path, rng: np.random.Generator) -> dict[str, tuple[Pool, list[Pool]]]:
    """Each calibration set as it is, and spoiled in every way unless its light does that."""
    pools = {}
    for name in (*CLEAN_SETS, HARD_LIGHT):
        dataset = Dataset.from_folder(data / name)
        faces, found = find_faces(dataset, cropped=name == HARD_LIGHT)
        labels, draws = dataset.labels[found], _SPOILED_DRAWS if name in CLEAN_SETS else 0
        whole = Pool(extract_all(FEATURES, faces), labels, weight=CLEAN_SETS.get(name, 1))
        pools[name] = whole, spoiled_pools(faces, labels, draws, rng)
    return pools


def find_faces(dataset: Dataset, *, cropped: bool) -> tuple[list[Face], Integers]:
    """The aligned faces that the product accepts in a data set, and their images' indices."""
    subjects = find_subjects(dataset, Normalizer(cropped)).faces
    faces = {index: face.aligned() for index, face in enumerate(subjects) if face is not None}
    found = [index for index, face in faces.items() if face.is_face]
    return [faces[index] for index in found], np.array(found)


def limit_photos(names: Sequence[str], most: int = _MOST_PHOTOS) -> Integers:
    """The indices of each person's first photos, up to `most`."""
    labels = np.unique(names, return_inverse=True)[1]
    photos = (np.flatnonzero(labels == person)[:most] for person in np.unique(labels))
    return np.concatenate(list(photos))


def train_pretrained(
    named: Floats,
    names: Sequence[str],
    changes: Mapping[str, Floats],
    supplement: Supplement,
    rng: np.random.Generator,
) -> Model:
    """Fit the face space to these descriptors of named people, and calibrate its rule."""
    labels = np.unique(names, return_inverse=True)[1]
    space = fit_space(named, labels, supplement.diverse, changes)
    return Model(PRETRAINED, space, calibrate(space, supplement.clean, supplement.spoiled, rng))
