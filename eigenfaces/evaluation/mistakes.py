"""The kinds of mistake, and how the failed trials of all the splits are gathered."""

from collections import Counter
from collections.abc import Iterable

from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.result import Mistake

KINDS = {
    "misnamed": ("members misnamed", "The product gave them another member's name."),
    "stranger_named": ("strangers named", "They are not enrolled, but the product named them."),
    "non_face_accepted": ("non-faces accepted", "The product reported a face in them."),
    "wrong_nearest": ("members nearest to another", "Rank-1 is wrong, but no name was given."),
    "turned_away": ("members turned away", "Their own person is nearest, but got no name."),
    "false_accept": ("pairs wrongly accepted", "The product took two people for one."),
    "false_reject": ("pairs wrongly rejected", "The product took one person for two."),
    "best_threshold": (
        "pairs wrong only at the best threshold",
        "They count against accuracy, but the product's own threshold calls them rightly.",
    ),
    "no_face": ("with no face found", "They count as errors."),
}
"""Each kind's heading and meaning, the gravest first."""


def gather(trials: Iterable[Mistake], dataset: Dataset, *, by_person: bool) -> list[Mistake]:
    """Merge trials in which one probe went wrong in one way, and count them in `times`.

    With `by_person`, two photos of the person that it was taken for are the same way.
    """
    first: dict[object, Mistake] = {}
    times: Counter[object] = Counter()
    for trial in trials:
        other = trial.taken_for, trial.truth
        if by_person:
            other = None if trial.taken_for is None else dataset.labels[trial.taken_for], None
        first.setdefault(key := (trial.kind, trial.probe, other), trial)
        times[key] += 1
    order = list(KINDS)
    return sorted(
        (trial._replace(times=times[key]) for key, trial in first.items()),
        key=lambda each: (order.index(each.kind), -each.times, each.probe),
    )
