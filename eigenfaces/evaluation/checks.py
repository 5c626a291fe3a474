"""Warnings about what makes an evaluation's figures too good, or less than they seem."""

from collections.abc import Sequence

import numpy as np

from eigenfaces.arrays import Integers
from eigenfaces.evaluation.dataset import Dataset, Subjects
from eigenfaces.evaluation.protocols import Protocol, Split
from eigenfaces.recognition.model import Model, fingerprints
from eigenfaces.text import counted


def seen_in_training(
    name: str, model: Model, subjects: Subjects, dataset: Dataset, tested: Integers
) -> list[str]:
    """Whether a ready model was trained on any photo, or any name, of the people tested."""
    if model.seen is None:
        return []
    images = np.flatnonzero(np.isin(dataset.labels, dataset.labels[tested]))
    images = np.setdiff1d(images, np.array([*subjects.errors], int))
    photos = np.isin(fingerprints(subjects.digests[index] for index in images), model.seen)
    names = np.isin(fingerprints([], (dataset.names[index] for index in images)), model.seen)
    if not (people := len(np.unique(dataset.labels[images[photos | names]]))):
        return []
    evidence = "" if photos.any() else ", going by their names"
    return [f"{name} was trained on {people} of these people{evidence}: its figures are too good"]


def enrolled_twins(subjects: Subjects, dataset: Dataset, splits: Sequence[Split]) -> list[str]:
    """Whether any probe is the very picture that its split enrolls."""
    kinds = np.unique([digest.hex() for digest in subjects.digests], return_inverse=True)[1]
    twins = np.unique(
        np.concatenate([s.probes[np.isin(kinds[s.probes], kinds[s.gallery])] for s in splits])
    )
    if not len(twins):
        return []
    example = dataset.files[twins[0]]
    return [f"identical to an enrolled image: {counted(len(twins), 'probe')}, such as {example}"]


def left_out(protocol: Protocol, labels: Integers) -> list[str]:
    """Whether any people have too few photos to be enrolled."""
    photos = np.bincount(labels[labels >= 0])
    few = int(np.count_nonzero((photos > 0) & (photos <= protocol.photos)))
    role = "serve only as strangers" if protocol.kind == "open-set" else "are left out"
    return [f"{few} people with {protocol.photos} photos or fewer {role}"] if few else []
