"""The measures of the protocols that enroll some faces and name others."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenfaces.arrays import Flags, Floats, Integers
from eigenfaces.evaluation.classifier import ClassifierExperiment
from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.experiment import Experiment
from eigenfaces.evaluation.intervals import Share, summarize, with_roc
from eigenfaces.evaluation.metrics import cumulative_match, roc_curve
from eigenfaces.evaluation.mistakes import gather
from eigenfaces.evaluation.protocols import Split
from eigenfaces.evaluation.result import Mistake, Result
from eigenfaces.evaluation.scores import ScoreWriter
from eigenfaces.evaluation.trials import run_trials

_CMC_LENGTH = 20
_CONFUSIONS = 20


def run_identification(
    experiment: Experiment | ClassifierExperiment,
    splits: Sequence[Split],
    result: Result,
    dataset: Dataset,
    writer: ScoreWriter | None = None,
) -> Result:
    """Run a method over the splits, and fill in a result's measures."""
    trials = run_trials(experiment, splits, result.method, writer)
    rows, decides = trials.rows, isinstance(experiment, Experiment)
    non_faces, faces = rows[rows["non_face"]], rows[~rows["non_face"]]
    members, strangers = faces[faces["member"]], faces[~faces["member"]]
    right = members["rank"] == 1
    mistakes = gather(_failures(rows, decides), dataset, by_person=True)
    result = replace(
        result,
        **summarize(_shares(rows, decides), dataset, len(splits)),
        splits=len(splits),
        probes=len(faces),
        components=trials.last.components,
        description=trials.last.description,
        rank1_by_components=trials.rank1_by_components,
        mistakes=mistakes,
        confusions=_confusions(mistakes, dataset),
    )
    if decides and len(non_faces):
        face_roc = roc_curve(faces["face_distance"], non_faces["face_distance"])
        result = replace(result, face_auc=face_roc.area)
    if not len(members):
        return result
    if len(strangers):
        own, theirs = (_normalized_scores(each, decides) for each in (members, strangers))
        result = replace(result, open_set=roc_curve(np.where(right, own, np.inf), theirs))
    ranks = min(int(members["impostors"].max()) + 1, _CMC_LENGTH)
    result = replace(
        result,
        rank1_std=_spread(right, members["split"]),
        cmc=cumulative_match(members["rank"], ranks).tolist(),
    )
    distances = np.concatenate([members["own"], trials.impostors])
    probes, numbers = (
        np.concatenate([members[name], rows[name][trials.impostor_rows]])
        for name in ("probe", "split")
    )
    genuine = np.arange(len(distances)) < len(members)
    return with_roc(result, distances, genuine, dataset.labels[probes], numbers)


def _shares(rows: np.ndarray, decides: bool) -> dict[str, Share]:
    """Each measure's hits, and the trials that it counts. Only rank-1 needs no threshold."""
    member, non_face, is_face, named = (rows[n] for n in ("member", "non_face", "is_face", "named"))
    right = rows["rank"] == 1
    measures = {"rank1": (right, member)}
    if decides:
        measures |= {
            "members_named": (right & named, member),
            "members_misnamed": (~right & named, member),
            "strangers_named": (named, ~member & ~non_face),
            "members_suggested": (right & rows["suggested"], member),
            "strangers_suggested": (rows["suggested"], ~member & ~non_face),
            "true_accept_rate": (is_face & (rows["own"] <= rows["threshold"]), member),
            "false_accept_rate": (rows["impostors_accepted"], rows["impostors"] * ~non_face),
            "faces_accepted": (is_face, ~non_face),
            "non_faces_accepted": (is_face, non_face),
            "non_faces_named": (named, non_face),
        }
    return {name: Share(*each, rows["probe"], rows["split"]) for name, each in measures.items()}


def _spread(right: Flags, splits: Integers) -> float:
    """The standard deviation over splits; for one split or single probes, the standard error."""
    sizes = np.bincount(splits)
    if len(sizes) == 1 or sizes.max() == 1:
        return float(right.std() / np.sqrt(len(right)))
    return float((np.bincount(splits, right)[sizes > 0] / sizes[sizes > 0]).std(ddof=1))


def _normalized_scores(rows: np.ndarray, decides: bool) -> Floats:
    """The nearest distance, divided by the probe's threshold if any: up to 1, it gets a name."""
    faces = rows["is_face"]
    scores = np.where(faces, rows["nearest"], np.inf)
    if decides:
        scores[faces] /= np.clip(rows["threshold"][faces], 1e-12, 1e12)
    return scores


def _failures(rows: np.ndarray, decides: bool) -> list[Mistake]:
    """One `Mistake` for each trial that went wrong."""
    member, found, named, right = rows["member"], rows["found"], rows["named"], rows["rank"] == 1
    kinds = {
        "misnamed": member & ~right & named,
        "stranger_named": ~member & ~rows["non_face"] & named,
        "non_face_accepted": rows["non_face"] & rows["is_face"] & decides,
        "wrong_nearest": member & found & ~right & ~named,
        "turned_away": right & ~named & decides,
        "no_face": member & ~found,
    }
    return [
        Mistake(
            probe,
            rival if got_name or kind == "wrong_nearest" else None,
            own if own >= 0 else None,
            got_name,
            1,
            kind,
        )
        for kind, failed in kinds.items()
        for probe, rival, own, got_name in rows[failed][
            ["probe", "rival_image", "own_image", "named"]
        ].tolist()
    ]


def _confusions(mistakes: Sequence[Mistake], dataset: Dataset) -> list[tuple[str, str, int]]:
    times: Counter[tuple[str, str]] = Counter()
    for each in mistakes:
        if each.taken_for is not None and dataset.names[each.probe]:
            times[dataset.names[each.probe], dataset.names[each.taken_for]] += each.times
    return [(*pair, count) for pair, count in times.most_common(_CONFUSIONS)]
