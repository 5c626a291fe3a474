"""What all the requests to one server share."""

from dataclasses import dataclass, field
from typing import Annotated, cast

from fastapi import Depends, Request

from eigenfaces.gallery.gallery import Gallery
from eigenfaces.recognition.settings import OptionKeywords
from eigenfaces.server.demo import Demo
from eigenfaces.server.parameters import Parameters
from eigenfaces.server.sessions import LiveSessions


@dataclass(frozen=True)
class Context:
    """The gallery, the options that ``serve`` was given, and the cameras that are running."""

    gallery: Gallery
    defaults: OptionKeywords
    demo: Demo | None = None
    sessions: LiveSessions = field(default_factory=LiveSessions)

    def options(self, query: Parameters | None = None) -> OptionKeywords:
        """The server's options, with any that a request gives in their place."""
        given = query.given(OptionKeywords.__annotations__) if query else {}
        return cast(OptionKeywords, dict(self.defaults) | given)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Served = Annotated[Context, Depends(_context)]
