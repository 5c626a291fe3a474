"""The record of what an evaluation was given, by which it can be repeated."""

import os
import shlex
from collections.abc import Mapping
from typing import Any

from eigenfaces.evaluation.methods import Method
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.settings import DEFAULT_FALSE_ACCEPT_RATE

_OPTIONS = {"methods": "method", "n_components": "components"}
"""The keywords whose options have other names."""


def settings_of(keywords: Mapping[str, Any], methods: Mapping[str, Method]) -> dict[str, object]:
    """The keywords of `evaluate` as plain data, with the `model` as its digest."""
    settings = {_OPTIONS.get(key, key): _plain(value) for key, value in keywords.items()}
    del settings["method"], settings["seed"]
    last = list(methods.values())[-1]
    if keywords["model"] is not None and isinstance(last, Model):
        settings["model"] = last.digest
    rates = {
        getattr(m, "false_accept_rate", 0) or DEFAULT_FALSE_ACCEPT_RATE for m in methods.values()
    }
    if settings["false_accept_rate"] is None and len(rates) == 1:
        settings["false_accept_rate"] = rates.pop()
    return settings | {"methods": list(methods)}


def command_of(data: object, keywords: Mapping[str, Any]) -> str:
    """A command line that repeats the evaluation, or else the call, if it took Python's objects."""
    given = {key: value for key, value in keywords.items() if value is not None}
    given = {key: value for key, value in given.items() if value is not False}
    if isinstance(given.get("size"), tuple | list):
        given["size"] = "x".join(map(str, given["size"]))
    words: list[object] = ["eigenfaces", "evaluate", data]
    for key, value in given.items():
        option = "--" + _OPTIONS.get(key, key).replace("_", "-")
        for each in value if isinstance(value, list | tuple) else [value]:
            words += [option] if each is True else [option, each]
    if all(isinstance(word, str | os.PathLike | int | float) for word in words):
        return shlex.join(map(str, words))
    typed = isinstance(data, str | os.PathLike)
    first = _source(data) if typed else "dataset" if hasattr(data, "files") else "images, names"
    return f"ef.evaluate({', '.join([first, *(f'{k}={_source(v)}' for k, v in given.items())])})"


def _plain(value: object) -> object:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple) and all(isinstance(each, int) for each in value):
        return value
    return os.fspath(value) if isinstance(value, os.PathLike) else _source(value)


def _source(value: Any) -> str:
    """A value much as it was typed: a function by its name, and images as an ellipsis."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_source(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_source, value)) + "]"
    if isinstance(value, os.PathLike):
        return repr(os.fspath(value))
    if getattr(value, "ndim", 0) or hasattr(value, "getpixel"):
        return "..."
    return getattr(value, "__name__", None) or " ".join(repr(value).split())
