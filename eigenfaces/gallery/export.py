"""The gallery as plain files, from which ``enroll --people`` restores it."""

import re
from pathlib import Path

from eigenfaces.errors import OutputError
from eigenfaces.gallery.crops import all_faces, read_crops
from eigenfaces.gallery.database import Database
from eigenfaces.images.folders import NAME_FILE, is_clutter
from eigenfaces.parallel import map_each
from eigenfaces.progress import track

_UNSAFE = re.compile(r'[<>:"/\\|?*]|^[.-]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
_LONGEST = 60


def export(database: Database, target: Path) -> int:
    """Write one folder a person, with one PNG file a face. Returns the number of faces."""
    with database.reading() as connection:
        names = dict(all_faces(connection))
    folders = _folder_names(sorted(set(names.values())))
    written = 0
    try:
        target.mkdir(0o700, parents=True, exist_ok=True)
        if not all(is_clutter(entry.name) for entry in target.iterdir()):
            raise OutputError(f"{target} is not empty: export to a new folder")
        target.chmod(0o700)
        for name, folder in folders.items():
            (target / folder).mkdir(0o700)
            if folder != name:
                _write(target / folder / NAME_FILE, f"{name}\n".encode())
        files = map_each(
            lambda row: (row[0], row[1].subject().to_png()), read_crops(database, names)
        )
        for face, png in track(files, "Exporting", len(names)):
            _write(target / folders[names[face]] / f"{face}.png", png)
            written += 1
    except OSError as error:
        raise OutputError(
            f"cannot export to {target}: {error.strerror}; anything written there is incomplete"
        ) from error
    return written


def _folder_names(names: list[str]) -> dict[str, str]:
    """A folder name for each person that is safe and distinct on any file system."""
    folders: dict[str, str] = {}
    taken: set[str] = set()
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
