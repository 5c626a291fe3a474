"""What recognition answers."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from eigenfaces.detection.geometry import Box

Status = Literal["known", "unknown", "not_a_face", "error"]
Reason = Literal[
    "unreadable",
    "no_face_found",
    "far_from_face_space",
    "not_face_like",
    "far_from_everyone",
    "ambiguous",
    "too_few_frames",
    "nobody_enrolled",
]
"""Why a face has no name. The manual's page on commands explains each."""

STATUSES: dict[Reason | None, Status] = {
    None: "known",
    "unreadable": "error",
    "no_face_found": "not_a_face",
    "far_from_face_space": "not_a_face",
    "not_face_like": "not_a_face",
    "far_from_everyone": "unknown",
    "ambiguous": "unknown",
    "too_few_frames": "unknown",
    "nobody_enrolled": "unknown",
}


class Candidate(NamedTuple):
    """An enrolled person, and the distance of their nearest template from the probe's weights."""

    name: str
    distance: float


@dataclass(frozen=True, slots=True)
class Match:
    """The verdict on one face, or on an image in which there is none.

    Attributes
    ----------
    status : {"known", "unknown", "not_a_face", "error"}
    name : str or None
        None unless the face is known.
    distance, threshold : float or None
        The nearest person's distance, and the distance up to which this face gets a name.
    face_distance, face_threshold : float or None
        The distance from face space, and the distance up to which it is a face.
    box : Box or None
        x, y, width and height in the upright image.
    candidates : tuple of Candidate
        The nearest distinct people, whatever the status.
    error : str or None
        Why the image could not be read.
    reason : str or None
        Why the face has no name; None if it has one.
    suggestion : str or None
        For an unknown face under ``pretrained``, the nearest person, if that is likely right.
        Up to 15% of strangers get one, so ask, and never treat it as a name.
    number : int or None
        The face's place in its photo, from 1, left to right.
    """

    status: Status
    name: str | None = None
    distance: float | None = None
    threshold: float | None = None
    face_distance: float | None = None
    box: Box | None = None
    candidates: tuple[Candidate, ...] = ()
    error: str | None = None
    face_threshold: float | None = None
    reason: Reason | None = None
    suggestion: str | None = None
    number: int | None = None

    @property
    def caption(self) -> str | None:
        """What tables and pictures show: the name, or the suggestion as in "Ada?"."""
        return self.name if self.suggestion is None else f"{self.suggestion}?"


NO_FACE = Match("not_a_face", reason="no_face_found")


@dataclass(frozen=True)
class Verification:
    """Whether two photos show one person. It is true in an ``if`` only when they do.

    Attributes
    ----------
    status : {"same", "different", "not_a_face"}
    distance, threshold : float or None
        The distance between the two faces, and the distance up to which they are one person.
    face_distance, face_threshold : float or None
        The larger of the two distances from face space, and the distance up to which it is a face.
    reason : str or None
        Why they are not called the same.
    """

    status: Literal["same", "different", "not_a_face"]
    distance: float | None = None
    threshold: float | None = None
    face_distance: float | None = None
    face_threshold: float | None = None
    reason: Reason | None = None

    @property
    def same(self) -> bool:
        """Whether the faces are near enough to be called one person."""
        return self.status == "same"

    def __bool__(self) -> bool:
        return self.same
