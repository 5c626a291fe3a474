"""Matches as the records and table rows that ``identify``, ``webcam`` and ``demo`` share."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenfaces.recognition.match import Match

FIELDS = (
    "status",
    "name",
    "distance",
    "threshold",
    "face_distance",
    "box",
    "candidates",
    "error",
    "face_threshold",
    "reason",
    "suggestion",
)
HEADINGS = ("status", "name", "distance>", "threshold>", "box", "nearest", "reason")


def as_record(match: "Match") -> dict[str, Any]:
    """The fields of a match, as plain values."""
    record = {field: getattr(match, field) for field in FIELDS}
    return record | {"candidates": [candidate._asdict() for candidate in match.candidates]}


def as_row(match: "Match") -> list[object]:
    """The cells under `HEADINGS`."""
    box = match.box and match.box.words
    nearest = ", ".join(f"{name} {distance:.2f}" for name, distance in match.candidates)
    status = match.status.replace("_", " ")
    reason = match.reason and match.reason.replace("_", " ")
    return [status, match.caption, match.distance, match.threshold, box, nearest, reason]
