"""What every request passes first: the token, and the refusal of other sites.

A browser adds cookies to the requests of any page, and shares them among the ports of a host. So
no cookie opens the API, which takes only the token itself. The one cookie lets a browser that came
with the token load the app's own files, which hold nothing about anybody.
"""

import hmac

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from eigenfaces.server.errors import problem

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; media-src blob:; object-src 'none'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_CHALLENGE = {"WWW-Authenticate": "Bearer"}
_NO_TOKEN = "the token is missing or wrong: send the header `Authorization: Bearer TOKEN`"
_LOCKED_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>eigenfaces</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<h1>This app needs its token</h1>
<p>Open the whole address that <code>eigenfaces serve</code> printed in its terminal. It ends in
<code>?token=…</code>, which is new each time that the command starts.</p></html>"""


class Guard:
    """ASGI middleware that answers for the app unless a request has the token."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token
        self._cookie = hmac.new(token.encode(), b"the app's files", "sha256").hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        refusal = self._refusal(request)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                if refusal is None and scope["path"] == "/":
                    cookie = f"{_cookie_name(scope)}={self._cookie}"
                    headers.append("Set-Cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Lax")
            await send(message)

        # The routes refuse any parameter that is not theirs.
        rest = [
            pair for pair in scope["query_string"].split(b"&") if not pair.startswith(b"token=")
        ]
        passed_on = {**scope, "query_string": b"&".join(rest)}
        await (refusal or self._app)(passed_on, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path = request.scope["path"]
        if path != "/" and _is_from_another_site(request):  # a link to the app is harmless
            return problem(403, "requests from other sites are refused")
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        token = bearer.strip() if scheme.lower() == "bearer" else request.query_params.get("token")
        if _same(token, self._token):
            return None
        cookie = request.cookies.get(_cookie_name(request.scope))
        is_file = path == "/" or path.startswith("/static/")
        # A page that was let in with a wrong token would keep it in place of the right one.
        if is_file and token is None and _same(cookie, self._cookie):
            return None
        if path == "/":
            return HTMLResponse(_LOCKED_PAGE, 401, _CHALLENGE)
        return problem(401, _NO_TOKEN, _CHALLENGE)


def _is_from_another_site(request: Request) -> bool:
    """Browsers say so in ``Sec-Fetch-Site``; over plain HTTP to another machine, in ``Origin``."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("Host")


def _cookie_name(scope: Scope) -> str:
    """It holds the port, so that two servers on one machine do not replace each other's cookie."""
    return f"eigenfaces-{scope['server'][1]}"


def _same(given: str | None, secret: str) -> bool:
    return given is not None and hmac.compare_digest(given.encode(), secret.encode())
