"""What recognition answers."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from eigenfaces.detection.geometry import Box

Status = Literal["known", "unknown", "not_a_face", "error"]


class Candidate(NamedTuple):
    """An enrolled person, and the distance of their weights from the probe's."""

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
        The nearest person's distance, and the distance under which this face gets a name.
    face_distance : float or None
        The distance from face space.
    box : Box or None
        x, y, width and height in the upright image.
    candidates : tuple of Candidate
        The nearest distinct people, whatever the status.
    error : str or None
        Why the image could not be read.
    """

    status: Status
    name: str | None = None
    distance: float | None = None
    threshold: float | None = None
    face_distance: float | None = None
    box: Box | None = None
    candidates: tuple[Candidate, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class Verification:
    """Whether two photos show one person. True in an ``if`` only when they do."""

    status: Literal["same", "different", "not_a_face"]
    distance: float | None = None
    threshold: float | None = None

    @property
    def same(self) -> bool:
        """Whether the faces are near enough to be called one person."""
        return self.status == "same"

    def __bool__(self) -> bool:
        return self.same
