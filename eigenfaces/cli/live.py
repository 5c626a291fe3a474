"""The loop behind ``webcam``."""

import time
from collections import deque
from collections.abc import Iterator

from eigenfaces.arrays import Pixels
from eigenfaces.cli.output import printable, say, write_records
from eigenfaces.cli.records import FIELDS, as_record, as_row
from eigenfaces.errors import FaceError, GalleryError, TooFewFacesError
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.model import pretrained_model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.text import counted
from eigenfaces.video.collector import LEAST_VIEWS, WANTED_VIEWS, Collector
from eigenfaces.video.recorder import Recorder
from eigenfaces.video.source import Video
from eigenfaces.video.tracker import Sighting, Tracker
from eigenfaces.video.window import Window

_REFRESH_EVERY = 10
_KEYS = "P: eigenfaces panel    Q: quit"


class Live:
    """Recognizes frames against a gallery as it changes, and enrolls a newcomer if there is one."""

    def __init__(
        self, gallery: Gallery, newcomer: str | None, min_face: int | None, rate: float
    ) -> None:
        self._gallery, self._newcomer, self._rate = gallery, newcomer, rate
        self._tracker = Tracker(min_face=min_face)
        self._collector = None if newcomer is None else Collector()
        self._recognizer: Recognizer | None = None
        if newcomer is None:
            self._recognizer = gallery.recognizer(false_accept_rate=rate)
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
                status, name, _, _, box, _ = (cell or "" for cell in as_row(match))
                line = f"{number:>6} {track or '':>5}  {status:<10}  {box:<20}  {name}"
                print(printable(line.rstrip()), flush=True)

    def _results(
        self, video: Video, window: Window | None, recorder: Recorder | None
    ) -> Iterator[tuple[int, int | None, Match]]:
        started = time.perf_counter()
        for number, frame in enumerate(video):
            if number % _REFRESH_EVERY == 0:
                self._refresh()
            sightings = self._tracker.update(frame, self._recognizer)
            self._collect(sightings)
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
                yield number, None, Match("not_a_face")
            enrolled = self._newcomer is not None and self._collector is None
            if self._stopped or (enrolled and video.live and window is None):
                break
        if self._collector is not None:
            if self._stopped or len(self._collector.views) < LEAST_VIEWS:
                raise FaceError(
                    f"{self._newcomer} was not enrolled: only "
                    f"{counted(len(self._collector.views), 'clear view')} of one face so far; "
                    "stay in sight, alone and facing the camera, for a few seconds"
                )
            self._store(self._collector)

    def _refresh(self) -> None:
        """Follow the gallery. While it cannot name anybody, every face is unknown."""
        try:
            self._recognizer = self._gallery.recognizer(false_accept_rate=self._rate)
        except (GalleryError, TooFewFacesError) as error:
            if self._recognizer is not None:
                say(f"Warning: {error}")
            self._recognizer = None

    def _collect(self, sightings: list[Sighting]) -> None:
        if (collector := self._collector) is None:
            return
        before = len(collector.views)
        collector.offer(sightings)
        if len(collector.views) > before:
            say(f"View {len(collector.views)} of {WANTED_VIEWS}")
        if collector.done:
            self._store(collector)

    def _store(self, collector: Collector) -> None:
        results = self._gallery.enroll(str(self._newcomer), collector.views)
        for note in dict.fromkeys(note for result in results for note in result.notes):
            say(f"Warning: {self._newcomer}: {note}")
        added = counted(sum(result.status == "added" for result in results), "face")
        say(f"Enrolled {added} of {self._newcomer} in {self._gallery.path}.")
        self._collector = None

    def _draw(self, frame: Pixels, sightings: list[Sighting], *, keys: bool) -> Pixels:
        from eigenfaces.reports.overlay import draw_overlay

        self._times.append(time.perf_counter())
        fps = (len(self._times) - 1) / max(self._times[-1] - self._times[0], 1e-9)
        banner = None
        if self._collector is not None:
            views, advice = len(self._collector.views), self._collector.advice
            words = f"Enrolling {self._newcomer}, {views} of {WANTED_VIEWS}: {advice}"
            banner = words, views / WANTED_VIEWS
        model = self._recognizer.model if self._recognizer else pretrained_model()
        status = f"{fps:.0f} frames/s    {_KEYS}" if keys else ""
        panel = model if self._panel else None
        return draw_overlay(frame, sightings, status=status, banner=banner, panel=panel)
