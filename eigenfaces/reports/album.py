"""A folder of annotated copies, in which no picture takes another's place."""

import os
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from PIL import Image

from eigenfaces.errors import ImageError
from eigenfaces.files import ANNOTATED, replacing
from eigenfaces.images.folders import expand
from eigenfaces.images.read import Source, label_of, out_of_memory
from eigenfaces.normalization.detect import DetectedFace
from eigenfaces.recognition.match import Match

_MARK = b"annotated by eigenfaces"
_JPEG_SIDE = 65_500


class Album:
    """Writes ``NAME.jpg``, or ``NAME-2.jpg`` if that is taken, in the subfolder that it came from.

    The only file that it replaces is an annotated copy from an earlier run that is not an input.
    """

    def __init__(self, folder: Path, given: Iterable[Source], inputs: Iterable[Source]) -> None:
        self.folder = folder
        self.written: set[Path] = set()
        self._roots = {Path(label_of(source)) for source in given}
        self._inputs = {Path(os.path.realpath(label_of(source))) for source in inputs}
        self._numbers: dict[Path, count[int]] = {}

    def add(self, source: Source, faces: Sequence[Match | DetectedFace]) -> None:
        """Write one image with its faces marked. Raises `ImageError` if it is too large."""
        from eigenfaces.reports.drawing import annotate

        file = Path("stdin" if label_of(source) == "-" else label_of(source))
        root = next((parent for parent in file.parents if parent in self._roots), file.parent)
        folder = self.folder / (Path() if file in self._roots else file.parent.relative_to(root))
        stem = file.stem[:60]
        for number in self._numbers.setdefault(folder / stem, count(1)):
            path = folder / (f"{stem}.jpg" if number == 1 else f"{stem}-{number}.jpg")
            if self._is_free(path):
                break
        with out_of_memory(source):
            picture = Image.fromarray(annotate(source, faces))
            if max(picture.size) > _JPEG_SIDE:
                raise ImageError(
                    f"{label_of(source)}: too long to annotate, since a JPEG file ends at "
                    f"{_JPEG_SIDE:,} px: shrink it, or leave out --annotate"
                )
            with replacing(path, ANNOTATED) as draft:
                picture.save(draft, quality=92, comment=_MARK)
        self.written.add(_folded(path))

    def _is_free(self, path: Path) -> bool:
        if _folded(path) in self.written or Path(os.path.realpath(path)) in self._inputs:
            return False
        return not os.path.lexists(path) or _is_annotated(path)


def open_album(given: Sequence[Source], folder: str | None) -> tuple[list[Source], Album | None]:
    """The images to go through, and the album for their copies if a folder is given."""
    if folder is None:
        return list(expand(given)), None
    images = photos_in(given)
    return images, Album(Path(folder), given, images)


def photos_in(given: Sequence[Source]) -> list[Source]:
    """The images under some paths, less the annotated copies that their folders hold."""
    return [image for image in expand(given) if image in given or not _is_annotated(image)]


def _is_annotated(source: Source) -> bool:
    """Whether a file is a copy that an album wrote."""
    try:
        return Path(label_of(source)).is_file() and ANNOTATED.matches(label_of(source))
    except OSError:
        return False


def _folded(path: Path) -> Path:
    return Path(str(path).casefold())
