"""The routes of a camera: open a session, post its frames one at a time, and close it."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from eigenfaces.images.read import read_photo
from eigenfaces.server import parameters, schemas
from eigenfaces.server.context import Served
from eigenfaces.server.sessions import LiveSession
from eigenfaces.server.uploads import Images, described, only

router = APIRouter(tags=["live"])


@router.post("/live", status_code=201)
def open_session(served: Served, query: Annotated[parameters.Watch, Query()]) -> dict[str, str]:
    """Start following the faces of one camera. The answer holds the session's `id`."""
    session = LiveSession(served.gallery, query.enroll, served.options(query))
    return {"id": served.sessions.add(session)}


@router.post("/live/{session}", response_model=schemas.SeenFrame, openapi_extra=described())
def see_frame(
    served: Served, session: str, images: Images, query: Annotated[parameters.Frame, Query()]
) -> Any:
    """Name the faces in the next frame, by all the frames of their tracks so far.

    Wait for the answer and then send the newest frame, so that frames are dropped and not queued.
    """
    return served.sessions.get(session).see(read_photo(only(images)).pixels, query.components)


@router.delete("/live/{session}", status_code=204)
def close_session(served: Served, session: str, _: parameters.Nothing) -> None:
    """End a session. Someone who is only partly enrolled is not stored."""
    served.sessions.drop(session)
