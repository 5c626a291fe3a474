"""What an evaluation finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.metrics import RocCurve


class Mistake(NamedTuple):
    """One way in which one probe, or one pair, went wrong. Images are given by their indices.

    Attributes
    ----------
    probe : int
    taken_for : int or None
        A photo of the other person that it was taken for.
    truth : int or None
        An enrolled photo of its own person, or the other photo of a pair of one person.
    named : bool
        Whether the product gave the wrong name, or accepted the wrong pair.
    times : int
        In how many splits just this happened.
    kind : str
        One of `mistakes.KINDS`.
    """

    probe: int
    taken_for: int | None
    truth: int | None
    named: bool
    times: int
    kind: str


class Interval(NamedTuple):
    """The ends of a 95% confidence interval, for other people like those tested."""

    low: float
    high: float


class Difference(NamedTuple):
    """A paired comparison of two methods on the same people and splits.

    Attributes
    ----------
    method, baseline : str
    measure : str
        A field of `Result`.
    difference : float
        The method's figure less the baseline's.
    interval : Interval
    p_value : float
        Two-sided, and not corrected for the number of comparisons.
    """

    method: str
    baseline: str
    measure: str
    difference: float
    interval: Interval
    p_value: float


@dataclass(frozen=True)
class Result:
    """One method's measures. Shares run from 0 to 1; None where the protocol gives none.

    The API page of the manual defines each field.
    """

    method: str
    protocol: str
    rank1: float | None = None
    rank1_std: float | None = None
    accuracy: float | None = None
    accuracy_std: float | None = None
    eer: float | None = None
    auc: float | None = None
    members_named: float | None = None
    members_misnamed: float | None = None
    strangers_named: float | None = None
    true_accept_rate: float | None = None
    false_accept_rate: float | None = None
    faces_accepted: float | None = None
    non_faces_accepted: float | None = None
    non_faces_named: float | None = None
    face_auc: float | None = None
    splits: int = 0
    probes: int = 0
    components: int = 0
    description: str = ""
    cropped: bool = False
    seconds: float = 0
    data_digest: str = ""
    cmc: list[float] = field(default_factory=list, repr=False)
    rank1_by_components: dict[int, float] = field(default_factory=dict, repr=False)
    confusions: list[tuple[str, str, int]] = field(default_factory=list, repr=False)
    warnings: list[str] = field(default_factory=list)
    roc: RocCurve | None = field(default=None, repr=False)
    open_set: RocCurve | None = field(default=None, repr=False)
    mistakes: list[Mistake] = field(default_factory=list, repr=False)
    intervals: dict[str, Interval] = field(default_factory=dict, repr=False)
    per_split: dict[str, list[float | None]] = field(default_factory=dict, repr=False)
    per_person: dict[str, dict[str, tuple[int, int]]] = field(default_factory=dict, repr=False)
    members_suggested: float | None = None
    strangers_suggested: float | None = None

    @property
    def mistake_counts(self) -> dict[str, int]:
        """How many trials went wrong in each way, over all the splits."""
        counts: dict[str, int] = {}
        for mistake in self.mistakes:
            counts[mistake.kind] = counts.get(mistake.kind, 0) + mistake.times
        return counts


@dataclass(frozen=True)
class Evaluation:
    """The results of some methods, and all that is needed to repeat them.

    Attributes
    ----------
    dataset : Dataset
    results : list of Result
    seed, settings, version
        What it was run with.
    errors : list of str
        The images that could not be read.
    skipped : list of str
        The methods that the splits were too small for.
    differences : list of Difference
        Each method against each earlier one.
    command : str
        The command line that repeats it, or the call if it was given Python's objects.
    """

    dataset: Dataset
    results: list[Result]
    seed: int
    settings: dict[str, object]
    version: str
    errors: list[str]
    skipped: list[str]
    differences: list[Difference]
    command: str
