"""Nested dataclasses of arrays as NumPy ``.npz`` archives, with no pickle.

A field's dotted name is its key, so renaming a field changes the file format.
"""

import dataclasses
import typing
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, TypeVar

import numpy as np

from eigenfaces.errors import ModelError

FORMAT_VERSION = 2
VERSION_KEY = "eigenfaces_format"
MAX_BYTES = 2**30

_Record = TypeVar("_Record")


def shipped(name: str) -> Path:
    """A file of ``models/``, which a wheel carries inside the package."""
    package = Path(__file__).parent
    return (package if (package / "models").is_dir() else package.parent) / "models" / name


def pack_archive(record: Any) -> bytes:
    """An archive of every field that is not None, under its dotted name."""
    entries: dict[str, Any] = {VERSION_KEY: FORMAT_VERSION, **dict(flatten(record))}
    np.savez(file := BytesIO(), **entries)
    return file.getvalue()


def flatten(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The dotted name and value of every leaf."""
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if dataclasses.is_dataclass(value):
            yield from flatten(value, f"{prefix}{field.name}.")
        elif value is not None:
            yield prefix + field.name, value


def read_archive(
    kind: type[_Record],
    file: Path | IO[bytes],
    label: str,
    migrate: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> _Record:
    """Read a record of this kind.

    `label` names the file in errors, and `migrate` brings its entries to the current format.
    """
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ModelError(f"{label} is over the limit of {MAX_BYTES >> 20} MiB for a model")
            version = int(_read_array(archive, f"{VERSION_KEY}.npy"))
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{label} has format {version}, but this release reads up to "
                    f"{FORMAT_VERSION}: upgrade eigenfaces"
                )
            entries = {name[:-4]: _read_array(archive, name) for name in archive.namelist()}
        return _unflatten(kind, migrate(entries), "")
    except OSError as error:
        raise ModelError(f"cannot read {label}: {error.strerror or error}") from error
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError, TokenError),
        *(LookupError, TypeError, ValueError),
    ) as error:
        raise ModelError(
            f"{label} is not an eigenfaces model, or is damaged or cut short: "
            "make one with `eigenfaces train DIR --output FILE`"
        ) from error


def _read_array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
    return array if array.ndim else array.item()


def _unflatten(kind: type[_Record], entries: Mapping[str, Any], prefix: str) -> _Record:
    values: dict[str, Any] = {}
    for field in dataclasses.fields(typing.cast(Any, kind)):
        name = prefix + field.name
        parts = {
            key.removeprefix(f"{name}.").partition(".")[0]
            for key in entries
            if key.startswith(f"{name}.")
        }
        choices = typing.get_args(field.type) or (field.type,)
        if parts:  # a nested record; of a union, the kind that has these fields
            (nested,) = (each for each in choices if parts <= _field_names(each))
            values[field.name] = _unflatten(nested, entries, f"{name}.")
        elif name in entries or type(None) in choices:
            values[field.name] = entries.get(name)
    return kind(**values)


def _field_names(kind: Any) -> set[str]:
    return set(getattr(kind, "__dataclass_fields__", ()))
