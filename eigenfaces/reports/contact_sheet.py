"""Groups of faces as folders that ``enroll --people`` takes, and a page to look through them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from eigenfaces.errors import InvalidValueError
from eigenfaces.files import PathLike
from eigenfaces.images.people_folder import filling, person_folders, write_private
from eigenfaces.images.read import read_photo
from eigenfaces.recognition.grouping import GroupedFace
from eigenfaces.reports.pages import write_page

SHEET = "contact-sheet.html"
_MOST_ALONE = 1000
"""The page shows this many of the faces that are in no group."""


def write_groups(faces: Sequence[GroupedFace], folder: PathLike) -> None:
    """Write a folder of crops for each group, and a contact sheet, to a new or empty folder.

    Parameters
    ----------
    faces : sequence of GroupedFace
        From `group` with ``crops=True``.
    folder : path
    """
    groups: dict[str | None, list[tuple[str, GroupedFace]]] = defaultdict(list)
    for face in faces:
        groups[face.group].append((f"{len(groups[face.group]) + 1}.png", face))
    alone = groups.pop(None, [])
    largest_first = dict(sorted(groups.items(), key=lambda item: -len(item[1])))
    with filling(Path(folder)) as draft:
        paths = person_folders(draft, [str(title) for title in largest_first], reserved=SHEET)
        for title, members in largest_first.items():
            for name, face in members:
                if face.png is None:
                    raise InvalidValueError("these faces hold no pictures: group with crops=True")
                write_private(paths[str(title)] / name, face.png)
        write_page(
            "contact_sheet.html",
            draft / SHEET,
            groups=largest_first,
            alone=alone[:_MOST_ALONE],
            alone_count=len(alone),
            picture=lambda face: read_photo(face.png).pixels[24:136, 32:128],
        )
