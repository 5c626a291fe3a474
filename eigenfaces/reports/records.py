"""Results as the records that the commands print and the server returns."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenfaces.normalization.detect import DetectedFace
    from eigenfaces.recognition.grouping import GroupedFace
    from eigenfaces.recognition.match import Match, Verification
    from eigenfaces.recognition.model import Model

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
GROUP_FIELDS = ("file", "number", "box", "group")
VERIFY_FIELDS = (
    *("first", "second", "status", "same", "distance", "threshold", "error"),
    *("face_distance", "face_threshold", "reason"),
)


def as_record(match: Match) -> dict[str, Any]:
    """The fields of a match, as plain values."""
    record = {field: getattr(match, field) for field in FIELDS}
    return record | {"candidates": [candidate._asdict() for candidate in match.candidates]}


def identify_record(file: str, match: Match) -> dict[str, Any]:
    """A record of ``identify``."""
    return {"file": file} | as_record(match) | {"number": match.number}


def detect_record(file: str, face: DetectedFace) -> dict[str, Any]:
    """A record of ``detect``."""
    return {"file": file, "number": face.number, "box": face.box, "landmarks": face.landmarks}


def group_record(face: GroupedFace) -> dict[str, Any]:
    """A record of ``group``."""
    return {field: getattr(face, field) for field in GROUP_FIELDS}


def verify_record(first: str, second: str, verdict: Verification | None) -> dict[str, Any]:
    """The record of ``verify``. With no verdict, it has only the names of the files."""
    record = dict.fromkeys(VERIFY_FIELDS) | {"first": first, "second": second}
    return record if verdict is None else record | vars(verdict) | {"same": verdict.same}


def train_record(model: Model) -> dict[str, Any]:
    """The record of ``train``."""
    return {
        "threshold": model.threshold,
        "face_threshold": model.face_threshold,
        "false_accept_rate": model.false_accept_rate,
    }


def finite(value: Any) -> Any:
    """JSON has no infinity, so a threshold of ``inf``, which is no limit, becomes null."""
    if isinstance(value, dict):
        return {key: finite(each) for key, each in value.items()}
    return None if value == math.inf else value
