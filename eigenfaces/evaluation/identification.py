"""Scoring the protocols that enroll some faces and name others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.errors import TooFewFacesError
from eigenfaces.evaluation.bench import Bench, Projection
from eigenfaces.evaluation.dataset import NOBODY
from eigenfaces.evaluation.metrics import cumulative_match, ranks_of, tradeoff
from eigenfaces.evaluation.protocols import Split
from eigenfaces.evaluation.result import Mistake, Result
from eigenfaces.evaluation.scores import ScoreWriter
from eigenfaces.progress import track
from eigenfaces.recognition.recognizer import judge
from eigenfaces.recognition.roster import Roster
from eigenfaces.recognition.space import unit_length

_OUTCOME = np.dtype(
    [
        *[(name, np.int32) for name in ("split", "probe", "nearest_image", "own_image")],
        *[
            (name, np.float64)
            for name in ("rank", "own", "nearest", "threshold", "face_distance", "novelty")
        ],
        *[(name, np.bool) for name in ("member", "thing", "is_face", "named")],
    ]
)
_PROBES_AT_ONCE = 1024
_IMPOSTORS_KEPT = 1_000_000
_CURVE_PROBES = 5000
_CURVE_SIZES = (1, 2, 3, 5, 10, 20, 40, 80, 160)
_CMC_LENGTH = 20


class Identification:
    """Runs a bench over splits, keeping one row for each probe."""

    def __init__(self, bench: Bench, rate: float, sink: ScoreWriter | None) -> None:
        self._bench, self._rate, self._sink = bench, rate, sink
        self._outcomes: list[np.ndarray] = []
        self._impostors: list[Floats] = []
        self._impostors_accepted = self._impostors_seen = 0
        self._by_size: dict[int, list[Flags]] = {}
        self._rng = np.random.default_rng(0)

    def run(self, splits: Sequence[Split], result: Result, people: Sequence[str]) -> Result:
        """Fill in a result's measures."""
        bench, curve_probes = self._bench, 0
        things = np.flatnonzero(bench.labels == NOBODY)
        per_probe = -(-_IMPOSTORS_KEPT // sum(len(split.probes) for split in splits))
        for number, split in enumerate(track(splits, f"Evaluating {result.method}", len(splits))):
            projection = bench.project(split.gallery, split.calibration)
            gallery = split.gallery[bench.found[split.gallery]]
            if not len(gallery):
                raise TooFewFacesError("no face was found in the photos to enroll: try --cropped")
            enrolled, labels = np.unique(bench.labels[gallery], return_inverse=True)
            roster = Roster.of(bench.method, projection.probes.weights[gallery], labels)
            probes = split.probes if number else np.concatenate([split.probes, things])
            for start in range(0, len(probes), _PROBES_AT_ONCE):
                some = probes[start : start + _PROBES_AT_ONCE]
                rows = self._score(number, some, gallery, enrolled, roster, projection, per_probe)
                rows["member"] = np.isin(bench.labels[some], bench.labels[split.gallery])
                self._outcomes.append(rows)
            if curve_probes < _CURVE_PROBES and len(gallery) * len(splits) < 10**7:
                curve_probes += self._truncate(split, gallery, labels, projection)
        result = replace(
            result,
            splits=len(splits),
            components=projection.probes.weights.shape[1],
            description=projection.description,
        )
        return self._measure(result, people, len(enrolled))

    def _score(
        self,
        number: int,
        probes: Integers,
        gallery: Integers,
        enrolled: Integers,
        roster: Roster,
        projection: Projection,
        impostors_per_probe: int,
    ) -> np.ndarray:
        labels, found = self._bench.labels, self._bench.found[probes]
        seen = projection.probes.take(probes)
        verdicts = judge(seen, roster, projection.thresholds, self._rate, 1)
        distances = roster.neighbors.distances(seen.weights)
        distances[~found] = np.inf
        own = labels[probes, None] == enrolled
        ranked = own.any(axis=1) & found
        first_image = gallery[np.unique(labels[gallery], return_index=True)[1]]

        rows = np.zeros(len(probes), _OUTCOME)
        rows["split"], rows["probe"], rows["thing"] = number, probes, labels[probes] == NOBODY
        rows["rank"] = np.where(ranked, ranks_of(distances, own.argmax(axis=1)), np.inf)
        rows["own"] = np.where(own, distances, np.inf).min(axis=1)
        rows["nearest"] = distances.min(axis=1)
        rows["nearest_image"] = np.where(found, first_image[verdicts.nearest.people[:, 0]], -1)
        rows["own_image"] = np.where(own.any(axis=1), first_image[own.argmax(axis=1)], -1)
        rows["threshold"] = verdicts.thresholds * seen.is_face
        rows["face_distance"], rows["novelty"] = seen.face_distances, seen.novelties
        rows["is_face"], rows["named"] = seen.is_face, verdicts.known

        others = ~own & ~rows["thing"][:, None]
        self._impostors_accepted += int((others & (distances < rows["threshold"][:, None])).sum())
        self._impostors_seen += int(others.sum())
        impostors, most = distances[others], impostors_per_probe * len(probes)
        self._impostors.append(
            self._rng.choice(impostors, most) if len(impostors) > most else impostors
        )
        if self._sink:
            self._sink.probes(number, probes, enrolled, distances, rows["threshold"])
        return rows

    def _truncate(
        self, split: Split, gallery: Integers, labels: Integers, projection: Projection
    ) -> int:
        """Note rank-1 hits with only the leading weights; return the number of probes."""
        bench, full = self._bench, projection.probes.weights.shape[1]
        probes = split.probes[np.isin(bench.labels[split.probes], bench.labels[split.gallery])]
        probes = probes[:: -(-len(probes) // _CURVE_PROBES) or 1]
        enrolled = np.unique(bench.labels[gallery])
        for size in [*(size for size in _CURVE_SIZES if size < full), full]:
            weights = projection.probes.weights[:, :size]
            weights = unit_length(weights) if bench.method.gradients else weights
            roster = Roster.of(bench.method, weights[gallery], labels)
            nearest = roster.neighbors.nearest(weights[probes], 1)[0][:, 0]
            hits = enrolled[nearest] == bench.labels[probes]
            self._by_size.setdefault(size, []).append(hits & bench.found[probes])
        return len(probes)

    def _measure(self, result: Result, people: Sequence[str], enrolled: int) -> Result:
        everything = np.concatenate(self._outcomes)
        things, faces = everything[everything["thing"]], everything[~everything["thing"]]
        members, strangers = faces[faces["member"]], faces[~faces["member"]]
        right = members["rank"] == 1
        impostors = np.concatenate(self._impostors)
        roc = tradeoff(members["own"], impostors) if len(members) and len(impostors) else None
        open_set = None
        if len(members) and len(strangers):
            open_set = tradeoff(np.where(right, _strain(members), np.inf), _strain(strangers))
        wrong = np.concatenate([members[~right], strangers[strangers["named"]]])
        mistakes = _mistakes(wrong)
        labels = self._bench.labels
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
            true_accept_rate=_share(members["own"] < members["threshold"]),
            false_accept_rate=self._impostors_accepted / max(self._impostors_seen, 1),
            faces_accepted=_share(faces["is_face"]),
            non_faces_accepted=_share(things["is_face"]),
            non_faces_named=_share(things["named"]),
            face_auc=tradeoff(faces["face_distance"], things["face_distance"]).area
            if len(things)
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


def _strain(rows: np.ndarray) -> Floats:
    """The nearest distance in units of the probe's threshold: under 1, the product names it."""
    far, limit = (np.hypot(rows[name], rows["novelty"]) for name in ("nearest", "threshold"))
    return np.where(rows["is_face"], far / np.maximum(limit, 1e-12), np.inf)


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
