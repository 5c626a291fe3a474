"""Recognizing a stream of frames against a gallery as it changes, and enrolling from it."""

from collections.abc import Callable
from typing import Unpack

from eigenfaces.arrays import Pixels
from eigenfaces.errors import FaceError, GalleryError, TooFewFacesError
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import OptionKeywords
from eigenfaces.text import clean_name, counted
from eigenfaces.video.collector import LEAST_VIEWS, WANTED_VIEWS, Collector
from eigenfaces.video.tracker import Sighting, Tracker

_REFRESH_EVERY = 10
"""A change to the gallery shows within this many frames, about a third of a second."""


class Session:
    """Give `update` each frame in turn, then call `finish`.

    Parameters
    ----------
    gallery : Gallery
    newcomer : str or None
        Someone to enroll from the first frames that show one face.
    notify : callable
        It is given news for the user, as text.
    may_be_empty : bool
        Whether to start with a gallery that cannot name anybody, as is done for a newcomer.
    **options
        Any fields of `Options`.

    Attributes
    ----------
    recognizer : Recognizer or None
        None while the gallery cannot name anybody.
    collector : Collector or None
        The newcomer's views so far, until they are stored.
    """

    def __init__(
        self,
        gallery: Gallery,
        newcomer: str | None,
        notify: Callable[[str], object],
        *,
        may_be_empty: bool = False,
        **options: Unpack[OptionKeywords],
    ) -> None:
        self._gallery, self._notify, self._options = gallery, notify, options
        self._tracker = Tracker(min_face=options.get("min_face"))
        self._frames = 0
        self.newcomer = None if newcomer is None else clean_name(newcomer)
        self.collector = None if newcomer is None else Collector()
        self.recognizer: Recognizer | None = None
        if newcomer is None:
            try:
                self.recognizer = gallery.recognizer(**options)
            except (GalleryError, TooFewFacesError) as error:
                if not may_be_empty:
                    raise
                notify(f"Warning: {error}")

    def update(self, frame: Pixels, *, seconds: float = 0) -> list[Sighting]:
        """The faces in the next frame, largest first. `seconds` is as for `Tracker.update`."""
        if self._frames % _REFRESH_EVERY == 0:
            self._refresh()
        self._frames += 1
        sightings = self._tracker.update(frame, self.recognizer, seconds=seconds)
        if (collector := self.collector) is not None:
            before = len(collector.views)
            collector.offer(sightings)
            if len(collector.views) > before:
                self._notify(f"View {len(collector.views)} of {WANTED_VIEWS}")
            if collector.done:
                self._store(collector)
        return sightings

    def finish(self, *, interrupted: bool) -> None:
        """Store the newcomer's views if the video ended early, or raise `FaceError`."""
        if self.collector is None:
            return
        if interrupted or len(self.collector.views) < LEAST_VIEWS:
            raise FaceError(
                f"{self.newcomer} was not enrolled: only "
                f"{counted(len(self.collector.views), 'clear view')} of one face so far; "
                "stay in sight, alone and facing the camera, for a few seconds"
            )
        self._store(self.collector)

    def _refresh(self) -> None:
        try:
            self.recognizer = self._gallery.recognizer(**self._options)
        except (GalleryError, TooFewFacesError) as error:
            if self.recognizer is not None:
                self._notify(f"Warning: {error}")
            self.recognizer = None

    def _store(self, collector: Collector) -> None:
        results = self._gallery.enroll(str(self.newcomer), collector.views)
        for note in dict.fromkeys(note for result in results for note in result.notes):
            self._notify(f"Warning: {self.newcomer}: {note}")
        added = counted(sum(result.status == "added" for result in results), "face")
        self._notify(f"Enrolled {added} of {self.newcomer} in {self._gallery.path}.")
        self.collector = None
