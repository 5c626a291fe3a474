"""The loop behind ``webcam``: its window, its keys, its recording and its records."""

import time
from collections import deque
from collections.abc import Iterator

from eigenfaces.arrays import Pixels
from eigenfaces.cli.output import write_records
from eigenfaces.cli.records import FIELDS, as_record, as_row
from eigenfaces.recognition.match import NO_FACE, Match
from eigenfaces.recognition.model import pretrained_model
from eigenfaces.text import printable
from eigenfaces.video.collector import WANTED_VIEWS
from eigenfaces.video.recorder import Recorder
from eigenfaces.video.session import Session
from eigenfaces.video.source import Video
from eigenfaces.video.tracker import Sighting
from eigenfaces.video.window import Window

_KEYS = "P: eigenfaces panel    Q: quit"


class Live:
    """Shows a session as it runs."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._stopped = self._panel = False
        self._times: deque[float] = deque(maxlen=30)

    def stop(self, *_: object) -> None:
        """Finish after the frame in hand."""
        self._stopped = True

    def run(
        self, video: Video, window: Window | None, recorder: Recorder | None, output_format: str
    ) -> None:
        """Go through the frames. Records are printed if there is no window, or if asked for."""
        results = self._results(video, window, recorder)
        if output_format != "table":
            records = ({"frame": n, "track": t} | as_record(match) for n, t, match in results)
            write_records(records, output_format, ["frame", "track", *FIELDS])
            return
        for index, (number, track, match) in enumerate(results):
            if window is None:
                if not index:
                    print(f"{'frame':>6} {'track':>5}  {'status':<10}  {'box':<20}  name")
                status, name, _, _, box, *_ = (cell or "" for cell in as_row(match))
                line = f"{number:>6} {track or '':>5}  {status:<10}  {box:<20}  {name}"
                print(printable(line.rstrip()), flush=True)

    def _results(
        self, video: Video, window: Window | None, recorder: Recorder | None
    ) -> Iterator[tuple[int, int | None, Match]]:
        session, started = self._session, time.perf_counter()
        for number, frame in enumerate(video):
            sightings = session.update(frame)
            if window or recorder:
                picture = self._draw(frame, sightings, keys=window is not None)
                now = time.perf_counter() - started
                # A file's frames keep their own pace; a camera's are repeated to fill the time.
                due = int(now * video.fps) + 1 if video.live else number + 1
                while recorder and recorder.frames < due:
                    recorder.write(picture)
                key = window and window.show(picture, 0 if video.live else due / video.fps - now)
                self._panel ^= key == "p"
                self._stopped |= key == "q"
            yield from ((number, each.track, each.match) for each in sightings)
            if not sightings:
                yield number, None, NO_FACE
            enrolled = session.newcomer is not None and session.collector is None
            if self._stopped or (enrolled and video.live and window is None):
                break
        session.finish(interrupted=self._stopped)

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
