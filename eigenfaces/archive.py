"""Nested dataclasses of arrays as NumPy ``.npz`` archives, with no pickle."""

import dataclasses
import typing
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, TypeVar

import numpy as np

from eigenfaces.errors import ModelError

FORMAT_VERSION = 1
MAX_BYTES = 2**30

_Record = TypeVar("_Record")


def shipped(name: str) -> Path:
    """A file of ``models/``, which a wheel carries inside the package."""
    package = Path(__file__).parent
    return (package if (package / "models").is_dir() else package.parent) / "models" / name


def pack_archive(record: Any) -> bytes:
    """An archive of every field that is not None, under its dotted name."""
    np.savez(file := BytesIO(), eigenfaces_format=FORMAT_VERSION, **dict(flatten(record)))
    return file.getvalue()


def flatten(record: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The dotted name and value of every leaf."""
    for field in dataclasses.fields(record):
        value = getattr(record, field.name)
        if dataclasses.is_dataclass(value):
            yield from flatten(value, f"{prefix}{field.name}.")
        elif value is not None:
            yield prefix + field.name, value


def read_archive(kind: type[_Record], file: Path | IO[bytes], label: str) -> _Record:
    """Rebuild a record of this kind; `label` names the file in errors."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise ModelError(f"{label} is over the limit of {MAX_BYTES >> 20} MiB for a model")
            version = int(_read_array(archive, "eigenfaces_format.npy"))
            if version > FORMAT_VERSION:
                raise ModelError(
                    f"{label} has format {version}, but this release reads up to "
                    f"{FORMAT_VERSION}: upgrade eigenfaces"
                )
            arrays = {name[:-4]: _read_array(archive, name) for name in archive.namelist()}
        return _rebuild(kind, arrays, "")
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


def _rebuild(kind: type[_Record], arrays: Mapping[str, Any], prefix: str) -> _Record:
    values: dict[str, Any] = {}
    for field in dataclasses.fields(typing.cast(Any, kind)):
        name = prefix + field.name
        if isinstance(field.type, type) and dataclasses.is_dataclass(field.type):
            values[field.name] = _rebuild(field.type, arrays, f"{name}.")
        elif name in arrays:
            values[field.name] = arrays[name]
    return kind(**values)
