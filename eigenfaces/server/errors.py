"""Every failure as ``{"error": "what to change"}``, with the HTTP status that fits it."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from eigenfaces.errors import (
    EigenfacesError,
    FaceError,
    ImageError,
    InvalidValueError,
    TooFewFacesError,
)
from eigenfaces.gallery.people import NotEnrolledError

_STATUSES: dict[type[Exception], int] = {
    InvalidValueError: 400,
    ClientDisconnect: 400,
    NotEnrolledError: 404,
    TooFewFacesError: 409,
    EigenfacesError: 409,
    ImageError: 422,
    FaceError: 422,
    OSError: 507,
    MemoryError: 507,
}
"""An error has the status of its nearest ancestor here."""


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    """The answer to a request that failed."""
    return JSONResponse({"error": message}, status, headers)


def explain_errors(app: FastAPI) -> None:
    """Make the app answer with a `problem` for every error that a request can cause."""
    for kind in (*_STATUSES, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _answer)


async def _answer(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        is_bare = error.detail == HTTPStatus(error.status_code).phrase  # as the router's are
        hint = ": /openapi.json lists the routes and their methods" if is_bare else ""
        return problem(error.status_code, error.detail + hint, error.headers)
    if isinstance(error, RequestValidationError):
        return problem(400, "; ".join(map(_in_words, error.errors())))
    status = next(_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES)
    return problem(status, str(error) or "there is not enough memory")


def _in_words(fault: dict[str, Any]) -> str:
    name = fault["loc"][-1]
    if fault["type"] == "missing":
        return f"{name} is missing: add it to the address, as in ?{name}=…"
    if fault["type"] == "extra_forbidden":
        return f"there is no parameter {name!r} here: /openapi.json lists them"
    return f"{name}: {fault['msg']}"
