"""Long loops announce themselves here. Nothing is shown unless an application listens."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

_Item = TypeVar("_Item")

listener: ContextVar[Callable[[Iterable[Any], str, int | None], Iterable[Any]] | None] = ContextVar(
    "listener", default=None
)
"""Gets a loop's items, label and length, and passes the items on."""


def track(items: Iterable[_Item], label: str, total: int | None) -> Iterable[_Item]:
    """Pass items through the listener, if there is one."""
    show = listener.get()
    return items if show is None else show(items, label, total)
