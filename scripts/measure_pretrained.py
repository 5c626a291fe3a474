"""Measure the shipped `pretrained` model: its tables in docs/accuracy.md and models/README.md.

python scripts/measure_pretrained.py DATA [--blind FAIRFACE]

DATA holds the sets that datasets/README.md lists. Without --blind, only those that may be used
for tuning are measured. With it, so are cfp/test, london and FairFace's validation part.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Integers
from eigenfaces.evaluation.dataset import Dataset, find_subjects
from eigenfaces.evaluation.experiment import Experiment
from eigenfaces.evaluation.identification import run_identification
from eigenfaces.evaluation.protocols import Protocol, make_splits
from eigenfaces.evaluation.result import Result
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.label_warnings import unlike_the_rest
from eigenfaces.recognition.model import pretrained_model
from eigenfaces.recognition.pretrained_rule import PretrainedRule
from eigenfaces.recognition.settings import CALIBRATED_RATES, PRETRAINED, Options
from pretraining.calibration import Trials, draw_photos, fit_coefficients, run_trials, spoiled_pools
from pretraining.degradations import DEGRADATIONS
from pretraining.fairface import read_fairface
from pretraining.pretrained import CLEAN_SETS, HARD_LIGHT, find_faces, read_pools

MODEL = pretrained_model()
assert isinstance(MODEL.rule, PretrainedRule)
RULE = MODEL.rule
RNG = np.random.default_rng(1)  # training's seed is 0, so these draws are new


def row(title: str, shares: Sequence[float | None]) -> None:
    print(f"{title:36}", *(f"{100 * (share or 0):6.2f}" for share in shares), flush=True)


def experiment_on(dataset: Dataset) -> Experiment:
    return Experiment(find_subjects(dataset, Normalizer()), dataset.labels, MODEL, Options())


def identify(
    experiment: Experiment, dataset: Dataset, protocol: Protocol, enrolled: int | None
) -> Result:
    splits = make_splits(protocol, dataset.labels, 500 if enrolled else 100, 0, enrolled)
    return run_identification(experiment, splits, Result(PRETRAINED, ""), dataset)


def strangers_named(
    experiment: Experiment, images: Integers, enrolled: int, photos: int, rates: Sequence[float]
) -> list[float]:
    """At each rate, the share of strangers' faces among `images` that random galleries name."""
    images = images[experiment.found[images]]
    labels, named = experiment.labels[images], []
    people, counts = np.unique(labels, return_counts=True)
    for _ in range(max(2000 // enrolled, 20)):
        members = RNG.choice(people[counts >= photos], enrolled, replace=False)
        recognizer = experiment.enroll(MODEL, images[draw_photos(labels, members, photos, RNG)])
        others = RNG.permutation(images[~np.isin(labels, members)])[: 100 * enrolled]
        probes, face_like = experiment.project(MODEL, others), experiment.face_like(others)
        at_rates = (recognizer.with_options(false_accept_rate=rate) for rate in rates)
        reasons = [each.decide(probes, face_like).reasons for each in at_rates]
        named.append([each.count(None) / len(others) for each in reasons])
    return list(np.mean(named, axis=0))


def warnings_given(experiment: Experiment) -> list[float]:
    """How often a warning goes to a right photo, a misfiled one, a second person; and "poor"."""
    images = np.flatnonzero(experiment.found)
    faces, labels = experiment.project(MODEL, images), experiment.labels[images]
    people, counts = np.unique(labels, return_counts=True)
    photos = min(3, counts.max())

    def unlike(own: int, others: int) -> Floats:
        first, second = RNG.choice(people[counts >= photos], 2, replace=False)[:, None]
        chosen = [*draw_photos(labels, first, own, RNG), *draw_photos(labels, second, others, RNG)]
        new = range(photos if others else 0, len(chosen))
        return unlike_the_rest(faces.weights[chosen], list(new)).astype(float)

    return [
        np.concatenate([unlike(own, 0) for own in [*range(2, 9)] * 150]).mean(),
        *(np.mean([unlike(photos, n).max() for _ in range(1000)]) for n in (1, photos)),
        float(np.mean(faces.face_distances > RULE.poor_distance)),
    ]


def accepted(rule: PretrainedRule, trials: Trials) -> float:
    thresholds = rule.thresholds_from(trials.terms, MODEL.false_accept_rate, trials.enrolled)
    return float(np.mean(trials.distances <= thresholds))


def measure_set(folder: Path) -> None:
    dataset = Dataset.from_folder(folder)
    experiment, labels = experiment_on(dataset), dataset.labels
    photos = min(3, int(np.bincount(labels).max()) - 1)
    print(f"\n{folder}, {photos} photos a person")
    row("rank-1 from one photo", [identify(experiment, dataset, Protocol("random", 1), None).rank1])
    row("warned: right, misfiled, second, poor", warnings_given(experiment))
    print(f"members named, suggested; strangers named, suggested; and named at {CALIBRATED_RATES}")
    for enrolled in (size for size in (1, 5, 40) if size < labels.max()):
        result = identify(experiment, dataset, Protocol("open-set", photos), enrolled)
        shares = [result.members_named, result.members_suggested]
        shares += [result.strangers_named, result.strangers_suggested]
        shares += strangers_named(
            experiment, np.arange(len(labels)), enrolled, photos, CALIBRATED_RATES
        )
        row(f"{enrolled} enrolled", shares)
    for count in (1, 9) if photos > 1 else ():
        result = identify(experiment, dataset, Protocol("open-set", count), 5)
        row(f"5 enrolled, {count} photos: named", [result.members_named, result.strangers_named])


def measure_spoiling(folder: Path) -> None:
    print(f"\n{folder}, one member and all strangers spoiled alike: named with 1 and 5 enrolled")
    dataset = Dataset.from_folder(folder)
    faces, found = find_faces(dataset, cropped=False)
    pools = spoiled_pools(faces, dataset.labels[found], 12, RNG)
    for place, degradation in enumerate(DEGRADATIONS):
        trials = run_trials(MODEL.space, pools[place :: len(DEGRADATIONS)], RNG)
        row(degradation.__name__, [accepted(RULE, each) for each in trials])


def measure_left_out(data: Path) -> None:
    print("\nthe rule fitted without each set: its strangers named with 1, 5 and 40 enrolled")
    pools = read_pools(data, RNG)
    own = {name: list(run_trials(MODEL.space, [pool], RNG)) for name, (pool, _) in pools.items()}
    fitted = {
        name: list(run_trials(MODEL.space, [pool], RNG, cautious=name in CLEAN_SETS))
        for name, (pool, _) in pools.items()
    }
    for name in own:
        spoiled = [pool for other in pools if other != name for pool in pools[other][1]]
        trials = [each for other in own if other != name for each in fitted[other]]
        trials += run_trials(MODEL.space, spoiled, RNG)
        rule = PretrainedRule(fit_coefficients(trials), RULE.poor_distance)
        row(name + " (hard light)" * (name == HARD_LIGHT), [accepted(rule, t) for t in own[name]])


def measure_groups(folder: Path) -> None:
    dataset, groups = read_fairface(folder, "val", slice(None))
    experiment, everybody = experiment_on(dataset), np.arange(len(dataset.files))
    print(f"\nFairFace, one photo a person: strangers named at {CALIBRATED_RATES}")
    for enrolled in (1, 5, 40, 1000):
        row(
            f"{enrolled} enrolled",
            strangers_named(experiment, everybody, enrolled, 1, CALIBRATED_RATES),
        )
    print("five of one group: its strangers named, and its photos called poor")
    for name, members in groups.items():
        images = everybody[members & experiment.found]
        poor = np.mean(experiment.project(MODEL, images).face_distances > RULE.poor_distance)
        named = strangers_named(experiment, images, 5, 1, [MODEL.false_accept_rate])
        row(f"{name} ({len(images)})", [*named, float(poor)])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--blind", type=Path, metavar="FAIRFACE")
options = parser.parse_args()
cv2.setNumThreads(0)
for name in (*CLEAN_SETS, *(("cfp/test", "london") if options.blind else ())):
    measure_set(options.data / name)
measure_spoiling(options.data / ("cfp/test" if options.blind else "cfp/tune"))
measure_left_out(options.data)
if options.blind:
    measure_groups(options.blind)
