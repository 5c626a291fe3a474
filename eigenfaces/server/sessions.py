"""The cameras that are sending frames, each with its own tracks."""

import secrets
import time
from threading import Lock
from typing import Any

from fastapi import HTTPException

from eigenfaces.arrays import Pixels
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.model import pretrained_model
from eigenfaces.recognition.settings import OptionKeywords
from eigenfaces.reports.face_space import leading_eigenfaces, reconstruction_data
from eigenfaces.reports.records import as_record, finite
from eigenfaces.video.collector import WANTED_VIEWS
from eigenfaces.video.session import Session

MAX_SESSIONS = 32
IDLE_SECONDS = 60


class LiveSession:
    """A video `Session` whose answers are records."""

    def __init__(self, gallery: Gallery, newcomer: str | None, options: OptionKeywords) -> None:
        self._messages: list[str] = []
        self._session = Session(
            gallery, newcomer, self._messages.append, may_be_empty=True, **options
        )
        self._lock = Lock()
        self._model_shown: str | None = None
        self._started = self.last_used = time.monotonic()

    def see(self, frame: Pixels, n_components: int | None) -> dict[str, Any]:
        """Take the next frame, and return all that a page shows about it."""
        with self._lock:
            session, self.last_used = self._session, time.monotonic()
            sightings = session.update(frame, seconds=self.last_used - self._started)
            messages, self._messages[:] = self._messages[:], []
            largest = sightings[0].face if sightings else None
            return {
                "faces": [finite(as_record(s.match)) | {"track": s.track} for s in sightings],
                "reconstruction": largest and self._reconstruction(largest, n_components),
                "enrolling": self._progress(),
                "messages": messages,
            }

    def _progress(self) -> dict[str, Any] | None:
        if (collector := self._session.collector) is None:
            return None
        return {
            "name": self._session.newcomer,
            "views": len(collector.views),
            "wanted": WANTED_VIEWS,
            "advice": collector.advice,
        }

    def _reconstruction(self, face: Face, n_components: int | None) -> dict[str, Any]:
        """Its verdict is on this frame alone, so that the distances move as the face does."""
        if (recognizer := self._session.recognizer) is not None:
            model, (match,) = recognizer.model, recognizer.identify_faces([face])
        else:
            model = pretrained_model()
            match = Match(
                "unknown",
                reason="nobody_enrolled",
                face_distance=float(model.project_faces([face]).face_distances[0]),
                face_threshold=model.face_threshold,
            )
        is_new, self._model_shown = model.digest != self._model_shown, model.digest
        return reconstruction_data(model, face, n_components) | {
            "eigenfaces": leading_eigenfaces(model) if is_new else None,
            "verdict": finite(as_record(match)),
        }


class LiveSessions:
    """The sessions by their ids. One that was left idle is dropped when another is opened."""

    def __init__(self) -> None:
        self._open: dict[str, LiveSession] = {}
        self._lock = Lock()

    def add(self, session: LiveSession) -> str:
        """Keep a session, and return its new id."""
        with self._lock:
            oldest = time.monotonic() - IDLE_SECONDS
            self._open = {key: each for key, each in self._open.items() if each.last_used > oldest}
            if len(self._open) >= MAX_SESSIONS:
                raise HTTPException(429, f"{MAX_SESSIONS} cameras are running: stop one first")
            self._open[key := secrets.token_hex(8)] = session
            return key

    def get(self, key: str) -> LiveSession:
        """The session with this id."""
        if (session := self._open.get(key)) is None:
            raise HTTPException(404, "this session has ended: open another with POST /api/live")
        return session

    def drop(self, key: str) -> None:
        """Forget a session, with any views that it has not stored."""
        with self._lock:
            self._open.pop(key, None)
