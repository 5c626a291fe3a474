"""A match in words and in bars. Both come from its status and reason, so they cannot disagree."""

from typing import NamedTuple

from eigenfaces.recognition.match import Match


class Bar(NamedTuple):
    """One of the nearest people, and what the decision made of them."""

    name: str
    distance: float
    outcome: str


def verdict(match: Match) -> tuple[str, str]:
    """What a probe is, and why: the two halves of a sentence whose subject is the probe."""
    if match.reason == "no_face_found":
        return "is not a face", "the detector found none in it"
    if match.reason == "not_face_like":
        return "is not a face", "it lies near face space, but the detector takes it for no face"
    if match.reason == "far_from_face_space":
        distance, limit = figures_apart(match.face_distance, match.face_threshold)
        return "is not a face", f"it lies {distance} from face space, beyond the limit of {limit}"
    distance, limit = figures_apart(match.distance, match.threshold)
    if match.reason is None:
        why = f"that is the nearest person, {distance} away and within the threshold of {limit}"
        return f"is {match.name}", why
    if match.reason == "ambiguous":
        first, second = (candidate.name for candidate in match.candidates[:2])
        return "is unknown", f"{first} and {second} are about equally near"
    nearest = f"the nearest person, {match.candidates[0].name}"
    return "is unknown", f"{nearest}, is {distance} away, beyond the threshold of {limit}"


def bars(match: Match) -> list[Bar]:
    """The nearest people. There are none for what is not a face, since nobody is asked then."""
    if match.status not in ("known", "unknown") or match.threshold is None:
        return []

    def outcome(place: int, distance: float) -> str:
        if match.reason == "ambiguous" and place < 2:
            return "tied"
        if match.reason is None and place == 0:
            return "named"
        return "too far" if distance > (match.threshold or 0) else "not the nearest"

    return [Bar(*each, outcome(n, each.distance)) for n, each in enumerate(match.candidates)]


def figures_apart(value: float | None, limit: float | None) -> tuple[str, str]:
    """Two numbers with three decimals, or as many more as it takes to tell them apart."""
    digits = next((n for n in range(3, 9) if f"{value:.{n}f}" != f"{limit:.{n}f}"), 3)
    return f"{value:.{digits}f}", f"{limit:.{digits}f}".replace("inf", "∞")
