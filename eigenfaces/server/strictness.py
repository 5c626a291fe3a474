"""No part of a request is passed over: without its ``face``, `remove` would take a whole person.

The models in `parameters` refuse an unknown name. This refuses what they cannot see.
"""

from collections import Counter
from urllib.parse import unquote_to_bytes

from fastapi import Request

from eigenfaces.errors import InvalidValueError
from eigenfaces.server.uploads import WHERE_PARAMETERS_GO


async def refuse_what_would_be_lost(request: Request) -> None:
    """Refuse a query that is not UTF-8, a repeated parameter, and a body that nothing reads."""
    try:
        unquote_to_bytes(request.scope["query_string"]).decode()
    except UnicodeDecodeError:
        raise InvalidValueError("the address is not UTF-8: write ë as %C3%AB") from None
    for name, count in Counter(name for name, _ in request.query_params.multi_items()).items():
        if count > 1:
            raise InvalidValueError(f"{name!r} is given {count} times: make a request for each")
    if "requestBody" not in (request.scope["route"].openapi_extra or {}):
        async for chunk in request.stream():
            if chunk:
                raise InvalidValueError(f"this route takes no body: {WHERE_PARAMETERS_GO}")
