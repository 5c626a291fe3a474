"""Matches as the table rows that ``identify``, ``webcam`` and ``demo`` share."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eigenfaces.recognition.match import Match

HEADINGS = ("status", "name", "distance>", "threshold>", "box", "nearest", "reason")


def as_row(match: "Match") -> list[object]:
    """The cells under `HEADINGS`."""
    box = match.box and match.box.words
    nearest = ", ".join(f"{name} {distance:.2f}" for name, distance in match.candidates)
    status = match.status.replace("_", " ")
    reason = match.reason and match.reason.replace("_", " ")
    return [status, match.caption, match.distance, match.threshold, box, nearest, reason]
