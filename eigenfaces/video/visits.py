"""Arrivals and departures. A visit is one person's stay, which may span several tracks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from eigenfaces.arrays import Floats
from eigenfaces.files import PathLike
from eigenfaces.maths.lda import unit_length
from eigenfaces.video.collector import SAME_PERSON, Collector
from eigenfaces.video.strangers import VIEWS_OF_A_STRANGER, Strangers
from eigenfaces.video.track import FRAMES_TO_NAME
from eigenfaces.video.tracker import Sighting

_GONE = 3.0
"""Someone has left after this many seconds out of sight. A glance aside takes one or two."""
_TO_BE_NAMED, _IN_DOUBT = 2.0, 5.0
"""The seconds that a face has to earn a name before it arrives as unknown: the second if it is
near to someone enrolled. A member who walks up from afar is unknown at first."""
_GLIMPSE = 0.25
"""An unnamed face that is seen for fewer seconds may be a member's, or no face."""
_TURN = 1.0
"""An unnamed face that is seen for fewer seconds, in place of another, is that head turning."""


@dataclass(frozen=True, slots=True)
class Event:
    """Someone's arrival or departure.

    Attributes
    ----------
    event : {"arrived", "left"}
    time : datetime
        When they were first seen, or last, with the local offset.
    track : int
        The track on which they arrived. It pairs a departure with its arrival.
    status : {"known", "unknown"}
    name : str or None
    suggestion : str or None
        Who an unknown face may be, as in `Match`.
    seconds : float
        The same moment as `time`, counted from the first frame.
    folder : Path or None
        Where views of this stranger are saved.
    """

    event: Literal["arrived", "left"]
    time: datetime
    track: int
    status: Literal["known", "unknown"]
    name: str | None
    suggestion: str | None
    seconds: float
    folder: Path | None


@dataclass(eq=False)
class _Visit:
    track: int
    name: str | None
    first: float
    last: float
    latest: Sighting
    embedding_sum: Floats
    frames: int = 0
    arrived: bool = False
    company: set[int] = field(default_factory=set)
    """Until it has arrived, the visits that were in sight with it, and so are other people's."""
    collector: Collector = field(default_factory=Collector)
    folder: Path | None = None

    def is_due(self) -> bool:
        """Whether an unnamed face has had its time to earn a name."""
        match = self.latest.match
        near = match.reason in ("too_few_frames", "ambiguous") or match.suggestion is not None
        waited = self.last - self.first >= (_IN_DOUBT if near else _TO_BE_NAMED)
        return waited and self.frames >= FRAMES_TO_NAME

    def continues(self, other: "_Visit") -> bool:
        """Whether this unnamed face is that of someone who has arrived."""
        if not other.arrived or other.track in self.company:
            return False
        here, there = self.latest.face.box, other.latest.face.box
        in_place = math.dist(here[:2], there[:2]) < there.width
        cosine = unit_length(self.embedding_sum) @ unit_length(other.embedding_sum)
        brief, suggestion = self.last - self.first < _TURN, self.latest.match.suggestion
        confirmed = suggestion is not None and suggestion == other.name and other.last > self.last
        return bool(cosine > SAME_PERSON) or (in_place and (brief or confirmed))


class Visits:
    """Turns sightings into events. Give `update` each frame's, then call `finish`.

    A member arrives as soon as they are named. Any other face waits a little for a name.

    Parameters
    ----------
    save_unknown : path, optional
        A folder in which to keep a few views of each stranger.
    start : datetime, optional
        When a recording began. Without it, as for a live source, events are timed by the clock.
    """

    def __init__(
        self, *, save_unknown: PathLike | None = None, start: datetime | None = None
    ) -> None:
        self._strangers = None if save_unknown is None else Strangers(save_unknown)
        self._visits: list[_Visit] = []
        self._start, self._origin = start, datetime.now(UTC)

    def update(self, sightings: Sequence[Sighting], seconds: float) -> list[Event]:
        """The events that are settled by a frame at `Video.seconds`.

        While a live source gives no frames, go on calling it with no sightings.
        """
        self._origin = self._start or datetime.now(UTC) - timedelta(seconds=seconds)
        events: list[Event] = []
        seen = [self._follow(sighting, seconds, events) for sighting in sightings]
        for visit in dict.fromkeys(seen):
            if not visit.arrived:
                visit.company.update(other.track for other in seen)
        for visit in dict.fromkeys(seen):
            if not visit.arrived and (visit.name is not None or visit.is_due()):
                events += self._settle(visit)
        return [*self._expire(seconds), *events]

    def finish(self) -> list[Event]:
        """End every visit, since the video has ended."""
        return list(self._expire(math.inf))

    def _follow(self, sighting: Sighting, seconds: float, events: list[Event]) -> _Visit:
        """Add a sighting to the visit of its name, or else of its track, or to a new one."""
        name, first = sighting.match.name, seconds
        visit = next((v for v in self._visits if v.latest.track == sighting.track), None)
        if name is not None:
            if visit is not None and visit.name is None:  # no stranger after all
                if self._strangers and visit.folder:
                    self._strangers.discard(visit.folder)
                visit.folder, first = None, seconds if visit.arrived else visit.first
                events += self._end(visit)
            visit = next((v for v in self._visits if v.name == name), None)
        if visit is None:
            visit = _Visit(sighting.track, name, first, seconds, sighting, 0 * sighting.embedding)
            self._visits.append(visit)
        visit.last, visit.latest = seconds, sighting
        visit.embedding_sum = visit.embedding_sum + sighting.embedding
        visit.frames += sighting.match.status != "not_a_face"
        views = visit.collector.views
        if self._strangers and visit.name is None and (count := len(views)) < VIEWS_OF_A_STRANGER:
            visit.collector.offer([sighting])
            if visit.folder and len(views) > count:
                self._strangers.add(visit.folder, views[count:])
        return visit

    def _settle(self, visit: _Visit) -> Iterator[Event]:
        """Announce a visit, unless it is part of another."""
        if visit.name is None and (host := next(filter(visit.continues, self._visits), None)):
            if visit.last > host.last:
                host.last, host.latest = visit.last, visit.latest
            self._visits.remove(visit)
            return
        visit.arrived = True
        if self._strangers and visit.name is None:
            visit.collector.flush()
            visit.folder = self._strangers.create(self._time(visit.first), visit.track)
            self._strangers.add(visit.folder, visit.collector.views[:VIEWS_OF_A_STRANGER])
        yield self._event("arrived", visit, visit.first)

    def _expire(self, seconds: float) -> Iterator[Event]:
        for visit in [v for v in self._visits if not v.arrived and seconds - v.last > _GONE]:
            if visit.frames >= FRAMES_TO_NAME and visit.last - visit.first >= _GLIMPSE:
                yield from self._settle(visit)
            else:
                self._visits.remove(visit)
        waiting = [visit for visit in self._visits if not visit.arrived]
        for visit in [v for v in self._visits if v.arrived and seconds - v.last > _GONE]:
            if not any(each.continues(visit) for each in waiting):
                yield from self._end(visit)

    def _end(self, visit: _Visit) -> list[Event]:
        self._visits.remove(visit)
        return [self._event("left", visit, visit.last)] if visit.arrived else []

    def _event(self, event: Literal["arrived", "left"], visit: _Visit, seconds: float) -> Event:
        return Event(
            event=event,
            time=self._time(seconds),
            track=visit.track,
            status="unknown" if visit.name is None else "known",
            name=visit.name,
            suggestion=visit.latest.match.suggestion if visit.name is None else None,
            seconds=seconds,
            folder=visit.folder,
        )

    def _time(self, seconds: float) -> datetime:
        return (self._origin + timedelta(seconds=seconds)).astimezone()
