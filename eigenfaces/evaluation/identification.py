"""Scoring the protocols that enroll some faces and name others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.errors import TooFewFacesError
from eigenfaces.evaluation.dataset import NOBODY
from eigenfaces.evaluation.experiment import Experiment
from eigenfaces.evaluation.metrics import cumulative_match, ranks_of, roc_curve
from eigenfaces.evaluation.protocols import Split
from eigenfaces.evaluation.result import Mistake, Result
from eigenfaces.evaluation.scores import ScoreWriter
from eigenfaces.maths.lda import unit_length
from eigenfaces.progress import track
from eigenfaces.recognition.match import STATUSES
from eigenfaces.recognition.method import find_nearest, make_templates
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.templates import Projection, TemplateIndex

_OUTCOME = np.dtype(
    [
        *[(name, np.int32) for name in ("split", "probe", "nearest_image", "own_image")],
        *[(name, np.float64) for name in ("rank", "own", "nearest", "threshold", "face_distance")],
        *[(name, np.bool) for name in ("member", "non_face", "is_face", "named")],
    ]
)
"""One trial. `own` and `nearest` are the distances to the probe's person and to the nearest."""
_PROBES_AT_ONCE = 1024
_IMPOSTORS_KEPT = 1_000_000
_CURVE_PROBES = 5000
_CURVE_SIZES = (1, 2, 3, 5, 10, 20, 40, 80, 160)
_CMC_LENGTH = 20


class Identification:
    """Runs an experiment over splits, keeping one row for each probe."""

    def __init__(self, experiment: Experiment, sink: ScoreWriter | None = None) -> None:
        self._experiment, self._sink = experiment, sink
        self._outcomes: list[np.ndarray] = []
        self._impostors: list[Floats] = []
        self._impostors_accepted = self._impostors_seen = 0
        self._by_size: dict[int, list[Flags]] = {}
        self._rng = np.random.default_rng(0)

    def run(self, splits: Sequence[Split], result: Result, people: Sequence[str]) -> Result:
        """Fill in a result's measures."""
        experiment, labels, curve_probes = self._experiment, self._experiment.labels, 0
        non_faces = np.flatnonzero(labels == NOBODY)
        per_probe = -(-_IMPOSTORS_KEPT // sum(len(split.probes) for split in splits))
        for number, split in enumerate(track(splits, f"Evaluating {result.method}", len(splits))):
            model = experiment.train(split.gallery)
            gallery = split.gallery[experiment.found[split.gallery]]
            if not len(gallery):
                raise TooFewFacesError("no face was found in the photos to enroll: try --cropped")
            recognizer = experiment.enroll(model, gallery)
            probes = split.probes if number else np.concatenate([split.probes, non_faces])
            for start in range(0, len(probes), _PROBES_AT_ONCE):
                some = probes[start : start + _PROBES_AT_ONCE]
                rows = self._score(number, some, gallery, recognizer, per_probe)
                rows["member"] = np.isin(labels[some], labels[split.gallery])
                self._outcomes.append(rows)
            if curve_probes < _CURVE_PROBES and len(gallery) * len(splits) < 10**7:
                curve_probes += self._rank_by_components(split, gallery, model)
        result = replace(
            result,
            splits=len(splits),
            components=model.space.size,
            description=model.space.features.kind,
        )
        return self._measure(result, people, recognizer.index.people)

    def _score(
        self,
        number: int,
        probes: Integers,
        gallery: Integers,
        recognizer: Recognizer,
        impostors_per_probe: int,
    ) -> np.ndarray:
        experiment = self._experiment
        labels, found = experiment.labels, experiment.found[probes]
        faces = experiment.project(recognizer.model, probes)
        nearest, thresholds, reasons = recognizer.decide(faces, experiment.face_like(probes))
        statuses = np.where(found, [STATUSES[reason] for reason in reasons], "not_a_face")
        distances = recognizer.index.neighbors.distances(faces.weights)
        distances[~found] = np.inf
        enrolled, firsts = np.unique(labels[gallery], return_index=True)
        own = labels[probes, None] == enrolled
        ranked = own.any(axis=1) & found

        rows = np.zeros(len(probes), _OUTCOME)
        rows["split"], rows["probe"], rows["non_face"] = number, probes, labels[probes] == NOBODY
        rows["rank"] = np.where(ranked, ranks_of(distances, own.argmax(axis=1)), np.inf)
        rows["own"] = np.where(own, distances, np.inf).min(axis=1)
        rows["nearest"] = distances.min(axis=1)
        rows["nearest_image"] = np.where(found, gallery[firsts[nearest.people[:, 0]]], -1)
        rows["own_image"] = np.where(own.any(axis=1), gallery[firsts[own.argmax(axis=1)]], -1)
        rows["is_face"], rows["named"] = statuses != "not_a_face", statuses == "known"
        rows["threshold"] = np.where(rows["is_face"], thresholds, 0)
        rows["face_distance"] = np.where(found, faces.face_distances, np.inf)

        others = ~own & ~rows["non_face"][:, None]
        accepted = (distances <= thresholds[:, None]) & rows["is_face"][:, None]
        self._impostors_accepted += int((others & accepted).sum())
        self._impostors_seen += int(others.sum())
        impostors, most = distances[others], impostors_per_probe * len(probes)
        self._impostors.append(
            self._rng.choice(impostors, most) if len(impostors) > most else impostors
        )
        if self._sink:
            self._sink.probes(number, probes, enrolled, distances, rows["threshold"])
        return rows

    def _rank_by_components(self, split: Split, gallery: Integers, model: Model) -> int:
        """Note rank-1 hits with only the leading weights; return the number of probes."""
        experiment, space = self._experiment, model.space
        probes = split.probes[
            np.isin(experiment.labels[split.probes], experiment.labels[split.gallery])
        ]
        probes = probes[:: -(-len(probes) // _CURVE_PROBES) or 1]
        enrolled, labels = np.unique(experiment.labels[gallery], return_inverse=True)
        members, faces = experiment.project(model, gallery), experiment.project(model, probes)

        def leading(projection: Projection, size: int) -> Projection:
            weights = projection.weights[:, :size]
            return projection._replace(
                weights=unit_length(weights) if space.unit_length else weights
            )

        for size in [*(size for size in _CURVE_SIZES if size < space.size), space.size]:
            index = TemplateIndex(*make_templates(space, leading(members, size), labels))
            nearest = find_nearest(index, leading(faces, size), 1).people[:, 0]
            hits = enrolled[nearest] == experiment.labels[probes]
            self._by_size.setdefault(size, []).append(hits & experiment.found[probes])
        return len(probes)

    def _measure(self, result: Result, people: Sequence[str], enrolled: int) -> Result:
        everything = np.concatenate(self._outcomes)
        non_faces, faces = everything[everything["non_face"]], everything[~everything["non_face"]]
        members, strangers = faces[faces["member"]], faces[~faces["member"]]
        right = members["rank"] == 1
        impostors = np.concatenate(self._impostors)
        roc = roc_curve(members["own"], impostors) if len(members) and len(impostors) else None
        open_set = None
        if len(members) and len(strangers):
            open_set = roc_curve(
                np.where(right, _normalized_scores(members), np.inf), _normalized_scores(strangers)
            )
        wrong = np.concatenate([members[~right], strangers[strangers["named"]]])
        mistakes = _mistakes(wrong)
        labels = self._experiment.labels
        confusions = Counter(
            (people[labels[probe]], people[labels[image]])
            for probe, image in wrong[["probe", "nearest_image"]].tolist()
            if image >= 0
        )
        return replace(
            result,
            rank1=_share(right),
            rank1_std=_spread(right, members["split"]),
            eer=roc and roc.equal_error_rate,
            auc=roc and roc.area,
            members_named=_share(right & members["named"]),
            members_misnamed=_share(~right & members["named"]),
            strangers_named=_share(strangers["named"]),
            true_accept_rate=_share((members["own"] <= members["threshold"]) & members["is_face"]),
            false_accept_rate=self._impostors_accepted / max(self._impostors_seen, 1),
            faces_accepted=_share(faces["is_face"]),
            non_faces_accepted=_share(non_faces["is_face"]),
            non_faces_named=_share(non_faces["named"]),
            face_auc=roc_curve(faces["face_distance"], non_faces["face_distance"]).area
            if len(non_faces)
            else None,
            probes=len(faces),
            cmc=cumulative_match(members["rank"], min(enrolled, _CMC_LENGTH)).tolist()
            if len(members)
            else [],
            rank1_by_components={
                size: share
                for size, hits in sorted(self._by_size.items())
                if (share := _share(np.concatenate(hits))) is not None
            },
            confusions=[(*pair, times) for pair, times in confusions.most_common(20)],
            roc=roc,
            open_set=open_set,
            mistakes=mistakes,
        )


def _share(flags: Flags) -> float | None:
    return float(flags.mean()) if len(flags) else None


def _spread(right: Flags, splits: Integers) -> float | None:
    """The standard deviation over splits; for one split or single probes, the standard error."""
    if not len(right):
        return None
    sizes = np.bincount(splits)
    if len(sizes) == 1 or sizes.max() == 1:
        return float(right.std() / np.sqrt(len(right)))
    return float((np.bincount(splits, right)[sizes > 0] / sizes[sizes > 0]).std(ddof=1))


def _normalized_scores(rows: np.ndarray) -> Floats:
    """The nearest distance divided by the probe's threshold: up to 1, the product names it."""
    faces = rows["is_face"]
    scores = np.full(len(rows), np.inf)
    scores[faces] = rows["nearest"][faces] / np.clip(rows["threshold"][faces], 1e-12, 1e12)
    return scores


def _mistakes(wrong: np.ndarray) -> list[Mistake]:
    """One for each probe, the confident and the frequent first."""
    times = Counter(wrong["probe"].tolist())
    rows = np.sort(wrong, order="named")[["probe", "nearest_image", "own_image", "named"]].tolist()
    mistakes = {
        probe: Mistake(
            probe, other if other >= 0 else None, own if own >= 0 else None, named, times[probe]
        )
        for probe, other, own, named in rows
    }
    return sorted(mistakes.values(), key=lambda each: (not each.named, -each.times, each.probe))
