"""What an evaluation finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.metrics import RocCurve


class Mistake(NamedTuple):
    """A probe that was taken for someone else, or in which no face was found.

    `probe`, `taken_for` and `truth` are indices of images (None where there is none), `named`
    says if the wrong name passed the threshold, and `times` in how many splits it happened.
    """

    probe: int
    taken_for: int | None
    truth: int | None
    named: bool
    times: int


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


@dataclass(frozen=True)
class Evaluation:
    """The results of some methods, and all that is needed to repeat them.

    `errors` names unreadable images; `skipped`, methods that the splits were too small for.
    """

    dataset: Dataset
    results: list[Result]
    seed: int
    settings: dict[str, object]
    version: str
    errors: list[str]
    skipped: list[str]
