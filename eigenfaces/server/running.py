"""Listening on a port, and serving until told to stop."""

import asyncio
import errno
import logging
import socket
from contextvars import Context
from urllib.parse import quote

import uvicorn
from starlette.types import ASGIApp

from eigenfaces.errors import EigenfacesError

_GRACE_SECONDS = 2
"""How long requests under way may take to finish once the server is told to stop."""
_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}
"""Where a browser on this machine finds a server that listens on every address."""


def listen(host: str, port: int) -> socket.socket:
    """A socket on which connections queue from now on. Port 0 stands for any free one."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0])  # IPv4, if the name has both
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            advice = "choose another with --port, or any free one with --port 0"
            raise EigenfacesError(f"port {port} is in use: {advice}") from error
        raise EigenfacesError(f"cannot listen on {host!r}, port {port}: {error}") from error
    # Otherwise a small answer can wait 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket, token: str) -> str:
    """The address that opens the app in a browser."""
    host, port, *_ = listener.getsockname()
    host = _LOOPBACK_FOR.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/?token={quote(token, safe='')}"


class Server:
    """Serves an app on a listening socket. It logs no request, since addresses hold names."""

    def __init__(self, app: ASGIApp, listener: socket.socket) -> None:
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # the client is told
        logging.getLogger("uvicorn.error").addFilter(_is_a_fault)
        self._server, self._listener = uvicorn.Server(config), listener

    def run(self) -> None:
        """Serve until `stop`.

        Requests get none of the caller's context variables. The command line's would draw progress
        bars, and change the number of BLAS threads while another request is inside BLAS.
        """
        Context().run(self._server.run, [self._listener])

    def stop(self, *_: object) -> None:
        """Finish the requests under way, and return from `run`. It may be a signal handler."""
        self._server.should_exit = True


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A request that is cut off because the server stops deserves no traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError))
