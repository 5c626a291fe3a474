"""Writing a folder that holds one folder a person: private, and whole or not at all."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenfaces.errors import OutputError
from eigenfaces.files import draft_beside
from eigenfaces.images.folders import NAME_FILE, UNFINISHED, is_clutter
from eigenfaces.text import to_file_name

_UNSAFE = re.compile(r'[<>:"/\\|?*]|^[.-]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
_LONGEST = 60


def check_empty(path: Path) -> None:
    """Raise `OutputError` unless there is nothing at `path`, or an empty folder."""
    if path.exists() and not (path.is_dir() and all(is_clutter(e.name) for e in path.iterdir())):
        raise OutputError(f"{path} is not empty: choose a new folder")


@contextmanager
def filling(path: Path) -> Iterator[Path]:
    """Yield a draft folder whose content appears at `path`, whole, if the block succeeds.

    A new folder is the draft, renamed. One that exists may be a drive or the current folder, which
    cannot be replaced. It is filled from a draft inside it, which until then bars a restore.
    """
    target = Path(os.path.realpath(path))
    in_place = target.exists()
    check_empty(path)
    draft = target / UNFINISHED if in_place else draft_beside(target)
    made: list[Path] = []
    try:
        draft.mkdir(0o700, parents=True)
        made.append(draft)
        yield draft
        if in_place:
            target.chmod(0o700)
            for entry in list(draft.iterdir()):
                made.append(target / entry.name)
                entry.rename(made[-1])
            draft.rmdir()
        else:
            draft.rename(target)
    except BaseException as error:
        for folder in made:
            shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, OSError):
            raise OutputError(f"cannot write {path}: {error.strerror}") from error
        raise


def person_folders(root: Path, names: Iterable[str], reserved: str = "") -> dict[str, Path]:
    """Make a folder for each person, whose name is safe and distinct on any file system."""
    folders: dict[str, Path] = {}
    taken = {UNFINISHED, reserved}
    for name in names:
        base = _UNSAFE.sub("_", f"_{name}"[:_LONGEST] if is_clutter(name) else name[:_LONGEST])
        folder, copy = base, 1
        while folder.casefold() in taken:
            copy += 1
            folder = f"{base} ({copy})"
        taken.add(folder.casefold())
        folders[name] = root / to_file_name(folder)
        folders[name].mkdir(0o700)
        if folder != name:
            write_private(folders[name] / NAME_FILE, f"{name}\n".encode())
    return folders


def write_private(path: Path, content: bytes) -> None:
    """Write a new file that only its owner may read."""
    path.touch(0o600, exist_ok=False)
    path.write_bytes(content)
