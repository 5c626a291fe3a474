"""Views of strangers on disk: one folder a visit, as ``enroll`` takes them."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from eigenfaces.errors import OutputError
from eigenfaces.files import VIEW, PathLike, replacing
from eigenfaces.normalization.subject import Subject

VIEWS_OF_A_STRANGER = 5
MOST_STRANGERS = 200
"""With five views of about 15 kB each, the folder stays near 15 MB."""

_FOLDER = re.compile(r"unknown-\d{8}-\d{6}-\d+")
_FILE = re.compile(r"view-[0-9a-f]{8}\.png")


class Strangers:
    """A folder that holds the latest `MOST_STRANGERS` visits, for its owner alone to read.

    It deletes only the views that it wrote, in folders that still have the names it gave them.
    """

    def __init__(self, path: PathLike) -> None:
        self._path = Path(path)
        with self._writing():
            self._path.mkdir(0o700, parents=True, exist_ok=True)

    def create(self, time: datetime, track: int) -> Path:
        """A new folder for one visit. The oldest make room for it."""
        with self._writing():
            self._path.mkdir(0o700, parents=True, exist_ok=True)
            folders = [each for each in self._path.iterdir() if _FOLDER.fullmatch(each.name)]
            folders.sort(key=lambda each: (each.lstat().st_mtime_ns, each.name), reverse=True)
            for old in folders[MOST_STRANGERS - 1 :]:
                self.discard(old)
            for number in count(track):  # another camera may share the folder
                folder = self._path / f"unknown-{time:%Y%m%d-%H%M%S}-{number}"
                with suppress(FileExistsError):
                    folder.mkdir(0o700)
                    break
        return folder

    def add(self, folder: Path, views: Iterable[Subject]) -> None:
        """Save views in a visit's folder, unless the user has taken that away meanwhile."""
        for view in views if folder.is_dir() else ():
            path = folder / f"view-{view.digest.hex()[:8]}.png"
            with replacing(path, VIEW, private=True) as draft:
                draft.write_bytes(view.to_png())

    def discard(self, folder: Path) -> None:
        """Delete a visit's views, and its folder if that leaves it empty."""
        with suppress(OSError):
            for file in [] if folder.is_symlink() else list(folder.iterdir()):
                if _FILE.fullmatch(file.name) and VIEW.matches(file):
                    file.unlink()
            folder.rmdir()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"cannot save views in {self._path}: {error.strerror}") from error
