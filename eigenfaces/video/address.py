"""Addresses of streams, and what may be said of them."""

import re

_SCHEME = re.compile(r"(rtsps?|https?)://", re.IGNORECASE)
_HOST = re.compile(r"(?:[^/?#]*@)?((?:[\w.-]+|\[[\w:.%]+\])(?::\d{1,5})?)(?:[/?#].*)?", re.DOTALL)
_SECRET = re.compile(r":/|:.*@|[?&].*=|(pass|pwd)\w*=", re.IGNORECASE | re.DOTALL)


def stream_location(source: str) -> str | None:
    """The address as FFmpeg takes it, if the source is a well-formed RTSP or HTTP address."""
    source = source.strip()
    scheme = _SCHEME.match(source)
    if scheme and _HOST.fullmatch(source, scheme.end()):
        return scheme[0].lower() + source[scheme.end() :]
    return None


def public_name(location: str) -> str:
    """The scheme, host and port of a `stream_location`. Cameras take passwords in paths too.

    With an ``@`` in the path, what looks like the host may be the start of a password.
    """
    scheme, _, rest = location.partition("://")
    host = _HOST.fullmatch(rest)
    if host is None or "@" in rest[host.end(1) :]:
        return f"the {scheme} stream"
    return f"{scheme}://{host[1]}"


def may_hold_password(source: str) -> bool:
    """Whether a source that is neither a file nor a stream looks like a mistyped address."""
    return _SECRET.search(re.sub(r"^[A-Za-z]:[/\\]", "", source)) is not None
