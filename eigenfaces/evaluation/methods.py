"""From what a user lists as methods to the named rows of an evaluation."""

from collections.abc import Iterable, Mapping
from itertools import chain, count
from pathlib import Path
from typing import Any, TypeAlias

from eigenfaces.errors import InvalidValueError
from eigenfaces.evaluation.classifier import Classifier
from eigenfaces.files import PathLike
from eigenfaces.recognition.model import Model, reuse
from eigenfaces.recognition.settings import (
    METHODS,
    PRETRAINED,
    TrainingKeywords,
    TrainingSettings,
    default_method,
)
from eigenfaces.recognition.trainer import ready_model
from eigenfaces.text import clean_name

Method: TypeAlias = TrainingSettings | Model | Classifier
"""Settings to train with on each split, a model to apply as it is, or a user's classifier."""


def as_collection(methods: Any) -> list[Any] | dict[str, Any]:
    """One method or several, as a list or a dict. A method's name that is repeated counts once."""
    if isinstance(methods, Mapping):
        return dict(methods)
    if isinstance(methods, str) or hasattr(methods, "fit") or not isinstance(methods, Iterable):
        return [methods]
    distinct = {each if isinstance(each, str) else n: each for n, each in enumerate(methods)}
    return list(distinct.values())


def name_methods(
    methods: list[Any] | dict[str, Any], model: Model | PathLike | None, training: TrainingKeywords
) -> dict[str, Method]:
    """The rows of the results, each under a name of its own. See `evaluate` for the arguments."""
    entries = list(methods.values()) if isinstance(methods, dict) else methods
    if not entries and model is None:
        entries = _usual(training)
    _check_used(training, entries)
    named = [_resolve(entry, training) for entry in entries]
    if methods and isinstance(methods, dict):
        named = [(clean_name(name), each) for name, (_, each) in zip(methods, named, strict=True)]
    rows: dict[str, Method] = {}
    for name, method in named if model is None else [*named, _model_row(model)]:
        choices = chain([name], (f"{name} #{number}" for number in count(2)))
        rows[next(choice for choice in choices if choice not in rows)] = method
    return rows


def _usual(training: TrainingKeywords) -> list[str]:
    """All the methods, or those that suit the features that are chosen."""
    if (features := training.get("features")) is None:
        return list(METHODS)
    if default_method(features) == PRETRAINED:
        return [PRETRAINED]
    return [name for name in METHODS if name != PRETRAINED]


def _check_used(training: TrainingKeywords, entries: list[Any]) -> None:
    """Refuse settings that no method would use, as the method that takes the most of them does."""
    names = [
        TrainingSettings(each).method if isinstance(each, str) else "eigen"
        for each in entries
        if not isinstance(each, TrainingSettings | Model)
    ]
    if not names and any(training.values()):
        raise InvalidValueError("no method here takes training settings: name one, such as eigen")
    TrainingSettings(min(names, key=list(METHODS).index, default=PRETRAINED), **training)


def _resolve(entry: Any, training: TrainingKeywords) -> tuple[str, Method]:
    """One entry's default name, and what to run for it."""
    if isinstance(entry, Model):
        return _model_row(entry)
    if isinstance(entry, TrainingSettings):
        return entry.title, ready_model(entry) if entry.method == PRETRAINED else entry
    features = training.get("features")
    if entry == PRETRAINED:
        network = features if default_method(features) == PRETRAINED else None
        return _resolve(TrainingSettings(features=network), training)
    if isinstance(entry, str):
        if not TrainingSettings(entry, features=features).takes_size:
            training = training | {"size": None, "normalize": None}
        return _resolve(TrainingSettings(entry, **training), training)
    if isinstance(entry, type) or not (callable(entry) or hasattr(entry, "predict")):
        raise InvalidValueError(
            f"{entry!r:.60} is no method: give a name, a TrainingSettings, a Model, "
            "a function from a face to a vector, or a classifier such as SVC()"
        )
    if hasattr(entry, "predict"):
        steps = [step for _, step in getattr(entry, "steps", [("", entry)])]
        name = " + ".join(type(step).__name__ for step in steps)
        return name, Classifier(entry, TrainingSettings("eigen", **training))
    return _resolve(TrainingSettings("eigen", **(training | {"features": entry})), training)


def _model_row(model: Model | PathLike) -> tuple[str, Method]:
    ready = reuse(model)
    source = "model" if isinstance(model, Model) else Path(model).name
    return f"{ready.method} ({source})", ready
