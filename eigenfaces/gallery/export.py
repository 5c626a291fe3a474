"""The gallery as plain files, from which ``enroll --people`` restores it."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenfaces.errors import OutputError
from eigenfaces.files import draft_beside
from eigenfaces.gallery.crops import all_faces, read_crops
from eigenfaces.gallery.database import Database
from eigenfaces.images.folders import NAME_FILE, UNFINISHED, is_clutter
from eigenfaces.parallel import map_each
from eigenfaces.progress import track
from eigenfaces.text import to_file_name

_UNSAFE = re.compile(r'[<>:"/\\|?*]|^[.-]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
_LONGEST = 60


def export(database: Database, target: Path) -> int:
    """Write one folder a person, with one PNG file a face. Returns the number of faces."""
    with database.reading() as connection:
        names = dict(all_faces(connection))
    folders = _folder_names(sorted(set(names.values())))
    written = 0
    try:
        with _filling(target) as draft:
            paths = {name: draft / to_file_name(folder) for name, folder in folders.items()}
            for name, path in paths.items():
                path.mkdir(0o700)
                if folders[name] != name:
                    _write(path / NAME_FILE, f"{name}\n".encode())
            files = map_each(
                lambda row: (row[0], row[1].subject().to_png()), read_crops(database, names)
            )
            for face, png in track(files, "Exporting", len(names)):
                _write(paths[names[face]] / f"{face}.png", png)
                written += 1
    except OSError as error:
        raise OutputError(f"cannot export to {target}: {error.strerror}") from error
    return written


@contextmanager
def _filling(path: Path) -> Iterator[Path]:
    """Yield a draft folder whose content appears at `path`, whole, if the block succeeds.

    A new folder is the draft, renamed. One that exists may be a drive or the current folder, which
    cannot be replaced. It is filled from a draft inside it, which until then bars a restore.
    """
    target = Path(os.path.realpath(path))
    in_place = target.exists()
    if in_place and not all(is_clutter(entry.name) for entry in target.iterdir()):
        raise OutputError(f"{path} is not empty: export to a new folder")
    draft = target / UNFINISHED if in_place else draft_beside(target)
    draft.mkdir(0o700, parents=True)
    moved: list[Path] = []
    try:
        yield draft
        if in_place:
            target.chmod(0o700)
            for entry in list(draft.iterdir()):
                moved.append(target / entry.name)
                entry.rename(moved[-1])
            draft.rmdir()
        else:
            draft.rename(target)
    except BaseException:
        for folder in (*moved, draft):
            shutil.rmtree(folder, ignore_errors=True)
        raise


def _folder_names(names: list[str]) -> dict[str, str]:
    """A folder name for each person that is safe and distinct on any file system."""
    folders: dict[str, str] = {}
    taken = {UNFINISHED}
    for name in names:
        base = _UNSAFE.sub("_", f"_{name}"[:_LONGEST] if is_clutter(name) else name[:_LONGEST])
        folder, copy = base, 1
        while folder.casefold() in taken:
            copy += 1
            folder = f"{base} ({copy})"
        taken.add(folder.casefold())
        folders[name] = folder
    return folders


def _write(path: Path, content: bytes) -> None:
    path.touch(0o600, exist_ok=False)
    path.write_bytes(content)
