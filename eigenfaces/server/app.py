"""The web application: the API, the app's files, and the guard around both."""

import asyncio
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, HTTPException
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from starlette.types import ASGIApp

from eigenfaces import __version__, reports
from eigenfaces.server.api import live, method, people, photos, recognition
from eigenfaces.server.context import Context
from eigenfaces.server.errors import explain_errors
from eigenfaces.server.guard import Guard
from eigenfaces.server.schemas import Problem
from eigenfaces.server.strictness import refuse_what_would_be_lost
from eigenfaces.server.uploads import AT_ONCE

_STATIC = Path(__file__).with_name("static")
_SHARED = Path(reports.__file__).with_name("templates").glob("face_space.*")
_FILES = {file.name: file for file in (*_STATIC.iterdir(), *_SHARED)}
"""All that can be fetched. The explain page's face space is served from where it is kept."""
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
"""The system's own table may call a module plain text, which a browser then refuses to run."""

_BEARER = Depends(HTTPBearer(auto_error=False))
"""It puts the token in the OpenAPI description. The guard is what checks it."""

_files = APIRouter(include_in_schema=False)


@_files.get("/")
async def _page() -> FileResponse:
    return await _static_file("index.html")


@_files.get("/static/{name}")
async def _static_file(name: str) -> FileResponse:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], media_type=_MEDIA_TYPES.get(_FILES[name].suffix))


def create_app(context: Context, token: str) -> ASGIApp:
    """The whole application, which answers only to this token."""
    app = FastAPI(
        title="eigenfaces",
        version=__version__,
        description="Face recognition. The records are those of the command line.",
        docs_url=None,  # these two pages would fetch their scripts from another site
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # it would record names
        responses={"4XX": {"model": Problem, "description": "The request failed."}},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.context, app.state.turns = context, asyncio.Semaphore(AT_ONCE)
    explain_errors(app)
    checks = [_BEARER, Depends(refuse_what_would_be_lost)]
    for module in (recognition, people, method, live, photos):
        app.include_router(module.router, prefix="/api", dependencies=checks)
    app.include_router(_files)
    return Guard(app, token)
