"""Running a method over splits. What is kept is one row a probe, from which all measures come."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.errors import TooFewFacesError
from eigenfaces.evaluation.classifier import ClassifierExperiment
from eigenfaces.evaluation.dataset import NOBODY
from eigenfaces.evaluation.experiment import Answers, Experiment, Fitted
from eigenfaces.evaluation.metrics import ranks_of
from eigenfaces.evaluation.protocols import Split
from eigenfaces.evaluation.scores import ScoreWriter
from eigenfaces.progress import track

TRIAL = np.dtype(
    [
        ("split", np.int32),
        ("probe", np.int32),
        ("own_image", np.int32),  # an enrolled photo of the probe's person, or -1
        ("rival_image", np.int32),  # one of the nearest other person, or -1
        ("impostors", np.int32),  # how many other people the probe was compared with
        ("impostors_accepted", np.int32),  # how many of them were within its threshold
        ("rank", np.float64),  # that of its own person
        ("own", np.float64),  # the distance to its own person
        ("nearest", np.float64),  # the distance to the nearest person
        ("threshold", np.float64),
        ("face_distance", np.float64),
        ("member", np.bool),
        ("non_face", np.bool),
        ("found", np.bool),
        ("is_face", np.bool),
        ("named", np.bool),
        ("suggested", np.bool),
    ]
)

_PROBES_AT_ONCE = 1024
_IMPOSTORS_KEPT = 1_000_000
_CURVE_PROBES = 5000
_CURVE_TEMPLATES = 10**7
"""The curve of rank-1 against components is drawn from at most this much work."""


class Trials(NamedTuple):
    """What a method did on all the splits.

    Attributes
    ----------
    rows : array of `TRIAL`
    impostors, impostor_rows : arrays
        Distances from probes to other people (past a million, a sample), and each one's row.
    rank1_by_components : dict
    last : Fitted
        The method as the last split left it.
    """

    rows: np.ndarray
    impostors: Floats
    impostor_rows: Integers
    rank1_by_components: dict[int, float]
    last: Fitted


def run_trials(
    experiment: Experiment | ClassifierExperiment,
    splits: Sequence[Split],
    title: str,
    writer: ScoreWriter | None = None,
) -> Trials:
    """Fit the method to each split's gallery and probe it. Non-faces join the first split."""
    labels, rng = experiment.labels, np.random.default_rng(0)
    impostors_a_probe = -(-_IMPOSTORS_KEPT // sum(len(split.probes) for split in splits))
    tables, impostors, impostor_rows, done = [], [], [], 0
    hits_by_size: dict[int, list[bool]] = {}
    curve_probes = 0
    for number, split in enumerate(track(splits, f"Evaluating {title}", len(splits))):
        gallery = split.gallery[experiment.found[split.gallery]]
        if not len(gallery):
            raise TooFewFacesError("no face was found in the photos to enroll: try --cropped")
        fitted = experiment.fit(gallery)
        people, firsts = np.unique(labels[gallery], return_index=True)
        is_member = np.isin(labels, labels[split.gallery])
        probes = split.probes
        if number == 0:
            probes = np.concatenate([probes, np.flatnonzero(labels == NOBODY)])
        for batch in np.split(probes, range(_PROBES_AT_ONCE, len(probes), _PROBES_AT_ONCE)):
            answers, own = fitted.answer(batch), labels[batch, None] == people
            rows = _tabulate(answers, own, experiment.found[batch], gallery[firsts])
            rows["split"], rows["probe"] = number, batch
            rows["member"], rows["non_face"] = is_member[batch], labels[batch] == NOBODY
            kept = np.flatnonzero(~own & ~rows["non_face"][:, None])
            if len(kept) > impostors_a_probe * len(batch):
                kept = rng.choice(kept, impostors_a_probe * len(batch))
            tables.append(rows)
            impostors.append(answers.distances.ravel()[kept])
            impostor_rows.append(done + kept // len(people))
            done += len(batch)
            if writer:
                writer.probes(number, batch, people, answers.distances, rows["threshold"])
        members = split.probes[is_member[split.probes]]
        if curve_probes < _CURVE_PROBES and len(gallery) * len(splits) < _CURVE_TEMPLATES:
            members = members[:: -(-len(members) // _CURVE_PROBES) or 1]
            curve_probes += len(members)
            for size, hits in fitted.hits_by_components(members).items():
                hits_by_size.setdefault(size, []).extend(hits.tolist())
    return Trials(
        np.concatenate(tables),
        np.concatenate(impostors),
        np.concatenate(impostor_rows),
        {size: sum(hits) / len(hits) for size, hits in sorted(hits_by_size.items()) if hits},
        fitted,
    )


def _tabulate(answers: Answers, own: np.ndarray, found: np.ndarray, photos: Integers) -> np.ndarray:
    """Rows for a batch. `own` marks each probe's person, and `photos` has one of each person."""
    distances, enrolled = answers.distances, own.any(axis=1)
    distances[~found] = np.inf
    to_others = np.where(own, np.inf, distances)
    rows = np.zeros(len(found), TRIAL)
    rows["found"], rows["is_face"] = found, answers.is_face & found
    rows["named"], rows["suggested"] = answers.named & found, answers.suggested & found
    rows["threshold"] = np.where(rows["is_face"], answers.thresholds, 0)
    rows["face_distance"] = np.where(found, answers.face_distances, np.inf)
    rows["rank"] = np.where(enrolled & found, ranks_of(distances, own.argmax(axis=1)), np.inf)
    rows["own"] = np.where(own, distances, np.inf).min(axis=1)
    rows["nearest"] = distances.min(axis=1)
    rows["own_image"] = np.where(enrolled, photos[own.argmax(axis=1)], -1)
    rows["rival_image"] = np.where(found, photos[to_others.argmin(axis=1)], -1)
    rows["impostors"] = (~own).sum(axis=1)
    within = ~own & (distances <= rows["threshold"][:, None])
    rows["impostors_accepted"] = within.sum(axis=1) * rows["is_face"]
    return rows
