"""The loop behind ``webcam``: its window, its keys, its recording and its records."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, fields
from typing import Any, NamedTuple

from eigenfaces.arrays import Pixels
from eigenfaces.cli.output import write_records
from eigenfaces.cli.records import as_row
from eigenfaces.errors import EigenfacesError
from eigenfaces.recognition.match import NO_FACE, Match
from eigenfaces.recognition.model import pretrained_model
from eigenfaces.reports.records import FIELDS, as_record
from eigenfaces.text import printable
from eigenfaces.video.collector import WANTED_VIEWS
from eigenfaces.video.recorder import Recorder
from eigenfaces.video.session import Session
from eigenfaces.video.source import Video
from eigenfaces.video.tracker import Sighting
from eigenfaces.video.visits import Event, Visits
from eigenfaces.video.window import Window

_KEYS = "P: eigenfaces panel    Q: quit"


class _Step(NamedTuple):
    """A frame's faces, or None if no frame came, and the events that are settled by then."""

    sightings: list[Sighting] | None
    events: list[Event]


class Live:
    """Shows a session as it runs."""

    def __init__(
        self,
        session: Session,
        visits: Visits | None,
        video: Video,
        window: Window | None,
        recorder: Recorder | None,
    ) -> None:
        self._session, self._visits, self._video = session, visits, video
        self._window, self._recorder = window, recorder
        self._stopped = self._panel = False
        self._times: deque[float] = deque(maxlen=30)
        self._picture: Pixels | None = None
        self._started, self._drawn = time.perf_counter(), 0

    def stop(self, *_: object) -> None:
        """Finish after the frame in hand."""
        self._stopped = True

    def report_frames(self, output_format: str) -> None:
        """Run, with a record for each face if there is no window, or if a format is asked for."""
        if output_format != "table":
            records = (
                {"frame": n, "track": t} | as_record(match) | {"seconds": self._seconds()}
                for n, t, match in self._matches()
            )
            write_records(records, output_format, ["frame", "track", *FIELDS, "seconds"])
            return
        for index, (number, track, match) in enumerate(self._matches()):
            if self._window is None:
                if not index:
                    print(f"{'frame':>6} {'track':>5}  {'status':<10}  {'box':<20}  name")
                status, name, _, _, box, *_, reason = (cell or "" for cell in as_row(match))
                why = f"({reason})" if track and reason else ""
                _print(f"{number:>6} {track or '':>5}  {status:<10}  {box:<20}  ", name, why)

    def report_events(self, output_format: str) -> None:
        """Run, with a record for each arrival and departure."""
        records = (_as_record(event) for step in self._steps() for event in step.events)
        if output_format != "table":
            write_records(records, output_format, [field.name for field in fields(Event)])
            return
        line = "{time:<19.19}  {seconds:>9}  {event:<7}  {track:>5}  {status:<7}  "
        _print(line.format_map({field.name: field.name for field in fields(Event)}), "name")
        for record in records:
            guess = record["suggestion"] and f"{record['suggestion']}?"
            shown = {
                "time": record["time"].replace("T", " "),
                "seconds": f"{record['seconds']:.1f}",
            }
            _print(line.format_map(record | shown), record["name"], guess, record["folder"])

    def _seconds(self) -> float:
        return round(self._video.seconds, 3)

    def _matches(self) -> Iterator[tuple[int, int | None, Match]]:
        frames = (step.sightings for step in self._steps() if step.sightings is not None)
        for number, sightings in enumerate(frames):
            yield from ((number, each.track, each.match) for each in sightings)
            if not sightings:
                yield number, None, NO_FACE

    def _steps(self) -> Iterator[_Step]:
        session, video, visits = self._session, self._video, self._visits
        try:
            for frame in video.poll():
                sightings = None if frame is None else session.update(frame, seconds=video.seconds)
                visitors = [] if session.collector else sightings or []  # a newcomer is none yet
                yield _Step(sightings, visits.update(visitors, video.seconds) if visits else [])
                self._show(frame, sightings or [])
                enrolled = session.newcomer is not None and session.collector is None
                if self._stopped or (enrolled and video.live and not (self._window or visits)):
                    break
        except EigenfacesError:
            yield _Step(None, visits.finish() if visits else [])
            raise
        yield _Step(None, visits.finish() if visits else [])
        session.finish(interrupted=self._stopped)

    def _show(self, frame: Pixels | None, sightings: list[Sighting]) -> None:
        """Record a frame and show it. With none, keep the window answering to keys."""
        video, window, recorder = self._video, self._window, self._recorder
        if frame is not None and (window or recorder):
            self._picture = self._draw(frame, sightings, keys=window is not None)
            self._drawn += 1
            if recorder:
                with ExitStack() if recorder.frames else _without_stderr():
                    if video.live:
                        recorder.write_at(self._picture, video.seconds)
                    else:
                        recorder.write(self._picture)
        if window and self._picture is not None:
            from eigenfaces.reports.overlay import draw_overlay

            picture = self._picture
            if video.lost:  # a frozen picture would pass for an empty doorway
                picture = draw_overlay(picture, [], banner=(f"Waiting for {video.name}", 0))
            early = self._drawn / video.fps - (time.perf_counter() - self._started)
            key = window.show(picture, 0 if video.live else early)
            self._panel ^= key == "p"
            self._stopped |= key == "q"

    def _draw(self, frame: Pixels, sightings: list[Sighting], *, keys: bool) -> Pixels:
        from eigenfaces.reports.overlay import draw_overlay

        session, banner = self._session, None
        self._times.append(time.perf_counter())
        fps = (len(self._times) - 1) / max(self._times[-1] - self._times[0], 1e-9)
        if session.collector is not None:
            views, advice = len(session.collector.views), session.collector.advice
            words = f"Enrolling {session.newcomer}, {views} of {WANTED_VIEWS}: {advice}"
            banner = words, views / WANTED_VIEWS
        model = session.recognizer.model if session.recognizer else pretrained_model()
        status = f"{fps:.0f} frames/s    {_KEYS}" if keys else ""
        panel = model if self._panel else None
        return draw_overlay(frame, sightings, status=status, banner=banner, panel=panel)


def _as_record(event: Event) -> dict[str, Any]:
    return asdict(event) | {
        "time": event.time.isoformat(timespec="milliseconds"),
        "seconds": round(event.seconds, 3),
        "folder": event.folder and str(event.folder),
    }


def _print(columns: str, *words: object) -> None:
    print(printable(columns + "  ".join(map(str, filter(None, words)))).rstrip(), flush=True)


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Opening any WebM file, OpenCV says that its codec "is not supported", and then uses it."""
    kept, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(null)
