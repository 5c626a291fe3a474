"""The gallery as plain files, from which ``enroll --people`` restores it."""

from pathlib import Path

from eigenfaces.gallery.crops import all_faces, read_crops
from eigenfaces.gallery.database import Database
from eigenfaces.images.people_folder import filling, person_folders, write_private
from eigenfaces.parallel import map_each
from eigenfaces.progress import track


def export(database: Database, target: Path) -> int:
    """Write one folder a person, with one PNG file a face. Returns the number of faces."""
    with database.reading() as connection:
        names = dict(all_faces(connection))
    written = 0
    with filling(target) as draft:
        folders = person_folders(draft, sorted(set(names.values())))
        crops = read_crops(database, names)
        files = map_each(lambda row: (row[0], row[1].subject().to_png()), crops)
        for face, png in track(files, "Exporting", len(names)):
            write_private(folders[names[face]] / f"{face}.png", png)
            written += 1
    return written
