"""The shapes of the answers, for the OpenAPI description. The manual explains the fields."""

from typing import Literal

from pydantic import BaseModel

from eigenfaces.recognition.match import Reason, Status

_Box = tuple[int, int, int, int]


class _Record(BaseModel, extra="allow"):
    """A field that a command's record has is passed on, even if it is not described here."""


class Problem(_Record):
    """What went wrong, and what to change."""

    error: str


class Candidate(_Record):
    name: str
    distance: float


class Verdict(_Record):
    """The verdict on one face. A threshold of infinity is null."""

    status: Status
    name: str | None
    distance: float | None
    threshold: float | None
    face_distance: float | None
    box: _Box | None
    candidates: list[Candidate]
    error: str | None
    face_threshold: float | None
    reason: Reason | None
    suggestion: str | None


class Identified(Verdict):
    file: str
    number: int | None


class Detected(_Record):
    file: str
    number: int
    box: _Box
    landmarks: list[tuple[float, float]]


class Grouped(_Record):
    file: str
    number: int
    box: _Box
    group: str | None


class Verified(_Record):
    first: str
    second: str
    status: Literal["same", "different", "not_a_face"]
    same: bool
    distance: float | None
    threshold: float | None
    error: str | None
    face_distance: float | None
    face_threshold: float | None
    reason: Reason | None


class Trained(_Record):
    threshold: float | None
    face_threshold: float
    false_accept_rate: float


class Changed(_Record):
    """The person whom a change left with the faces, or removed them from, and how many."""

    name: str
    faces: int


class ScannedFace(Identified):
    """`crop` is the aligned face as a PNG file in base64, which `enroll` takes as it is."""

    crop: str


class Scanned(_Record):
    """`preview` is the upright photo, shrunk, as a `data:` address. Boxes are in the full size."""

    width: int
    height: int
    preview: str
    faces: list[ScannedFace]


class Reviewed(Verdict):
    """`group` is shared by unknown faces that seem to be one person."""

    group: str | None


class HeldOut(Verdict):
    """The verdict on a face of `person`, who was left enrolled if `member` is true."""

    person: str
    member: bool


class Sighted(Verdict):
    track: int


class Enrolling(_Record):
    name: str
    views: int
    wanted: int
    advice: str


class Reconstruction(_Record):
    """The largest face of one frame. Pictures are grey bytes in base64, row by row.

    `eigenfaces` comes with the first reconstruction under each model, and is null after that.
    """

    width: int
    height: int
    features: str
    face: str
    rebuilt: str
    used: int
    components: int
    weights: list[float]
    eigenfaces: list[str] | None
    verdict: Verdict


class SeenFrame(_Record):
    faces: list[Sighted]
    reconstruction: Reconstruction | None
    enrolling: Enrolling | None
    messages: list[str]
