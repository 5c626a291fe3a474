"""The images of a request: its whole body, or the files of a form. They stay in memory."""

from collections.abc import AsyncGenerator, AsyncIterator
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request
from python_multipart.exceptions import FormParserError
from starlette.formparsers import MultiPartException, MultiPartParser

from eigenfaces.errors import InvalidValueError
from eigenfaces.images.read import Encoded
from eigenfaces.server.parameters import Upload

MAX_BYTES = 100 * 2**20
MAX_FILES = 4000
"""This many face crops fit within `MAX_BYTES`."""
AT_ONCE = 4
"""How many requests may have their images worked on at once, which bounds the memory in use."""
WHERE_PARAMETERS_GO = "parameters go in the address, as in ?name=Ada"

_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"image": {"type": "array", "items": _FILE}}}
_HOW_TO_SEND = "send it as the body (curl --data-binary @FILE) or in a form (curl -F image=@FILE)"


def described(*, raw: bool = True, required: bool = True) -> dict[str, Any]:
    """What OpenAPI says of a route's body, which FastAPI cannot tell from `Images`."""
    content = {"application/octet-stream": {"schema": _FILE}} if raw else {}
    form = {"multipart/form-data": {"schema": _FORM}}
    return {"requestBody": {"required": required, "content": content | form}}


def only(images: list[Encoded]) -> Encoded:
    """The image of a route that takes just one."""
    if len(images) != 1:
        raise InvalidValueError(f"this takes one image, and not {len(images)}")
    return images[0]


async def _any_images(request: Request) -> AsyncIterator[list[Encoded]]:
    if request.headers.get("Content-Type", "").lower().startswith("multipart/form-data"):
        images = await _files(request)
    else:
        body = b"".join([chunk async for chunk in _within_limit(request)])
        images = [Encoded(request.query_params.get("file", Upload().file), body)] if body else []
    async with request.app.state.turns:
        yield images


AnyImages = Annotated[list[Encoded], Depends(_any_images, scope="function")]


async def _images(images: AnyImages) -> list[Encoded]:
    if not images:
        raise InvalidValueError(f"there is no image in the request: {_HOW_TO_SEND}")
    return images


Images = Annotated[list[Encoded], Depends(_images)]


class _FormParser(MultiPartParser):
    """Starlette's own drops the last file of a form that has no end, and says nothing."""

    spool_max_size = MAX_BYTES + 1  # or a large photo would be written to disk
    has_ended = False

    def on_end(self) -> None:
        self.has_ended = True


async def _files(request: Request) -> list[Encoded]:
    parser = _FormParser(request.headers, _within_limit(request), max_files=MAX_FILES)
    try:
        form = await parser.parse()
    except (MultiPartException, FormParserError) as error:
        raise InvalidValueError(f"the form cannot be read: {error}") from error
    images = []
    try:
        if not parser.has_ended:
            raise InvalidValueError("the form cannot be read: its closing boundary is missing")
        for name, part in form.multi_items():
            if isinstance(part, str):
                raise InvalidValueError(f"the form's {name!r} is not a file: {WHERE_PARAMETERS_GO}")
            images.append(Encoded(part.filename or name, await part.read()))
    finally:
        await form.close()
    return images


async def _within_limit(request: Request) -> AsyncGenerator[bytes, None]:
    """The body's chunks. One that states too great a length is refused before any is read."""
    too_large = HTTPException(
        413, f"over the limit of {MAX_BYTES >> 20} MiB for a request: send fewer or smaller images"
    )
    if int(request.headers.get("Content-Length", 0)) > MAX_BYTES:
        raise too_large
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > MAX_BYTES:
            raise too_large
        yield chunk
