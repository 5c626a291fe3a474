"""``serve``."""

import os
import re
import signal
from contextlib import ExitStack
from threading import Thread
from typing import Any, cast

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.recognition.settings import OptionKeywords, Options


@click.command(short_help="Use it all in a browser, or over HTTP.")
@click.option("--demo", is_flag=True, help="Use a temporary gallery of ORL people, with probes.")
@click.option(
    "--host",
    metavar="ADDRESS",
    default="127.0.0.1",
    show_default=True,
    help="Where to listen. 0.0.0.0 lets other machines in, with no encryption.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    default=8765,
    show_default=True,
    help="The port; 0 takes any free one.",
)
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@options.gallery
@options.recognition
def serve(
    demo: bool, host: str, port: int, no_open: bool, gallery_path: str, **chosen: Any
) -> None:
    """Start the app and its HTTP API, and open it in a browser. Ctrl-C stops it.

    Every request needs the token that is in the printed address. It is random, unless
    EIGENFACES_TOKEN gives one. Programs send it as "Authorization: Bearer TOKEN".

    \b
    Examples:
      eigenfaces serve --demo
      eigenfaces serve --gallery family.db
      eigenfaces serve --no-open --port 9000
    """
    import ipaddress
    import secrets
    import webbrowser

    from eigenfaces.server.running import Server, address_of, listen

    token = os.environ.get("EIGENFACES_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch("[!-~]+", token):
        raise click.UsageError("EIGENFACES_TOKEN must be printable ASCII, with no space")
    Options().updated(**chosen)  # a bad option is refused now, and not with each request
    defaults = cast(OptionKeywords, {k: value for k, value in chosen.items() if value is not None})
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        from eigenfaces.server.app import create_app
        from eigenfaces.server.context import Context
        from eigenfaces.server.demo import demo_gallery

        gallery, tour = (
            stack.enter_context(demo_gallery()) if demo else (Gallery(gallery_path), None)
        )
        server = Server(create_app(Context(gallery, defaults, tour), token), listener)
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)  # Windows has no SIGHUP
            if number and signal.getsignal(number) != signal.SIG_IGN:  # nohup's choice stands
                stack.callback(signal.signal, number, signal.signal(number, server.stop))
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            say("Warning: other machines can connect, and faces and the token travel unencrypted.")
        what = "a temporary gallery of ORL people" if demo else gallery_path
        say(f"Serving {what} until Ctrl-C. Anyone with this address can see and change it:")
        print(address := address_of(listener, token), flush=True)
        if not no_open:  # a browser that runs in the terminal would not return
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run()
