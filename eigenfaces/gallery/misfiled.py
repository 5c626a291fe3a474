"""Looking through stored faces for those that may be filed under the wrong name."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from eigenfaces.gallery.cache import load_recognizer, projections_of
from eigenfaces.gallery.crops import all_faces
from eigenfaces.gallery.database import Database
from eigenfaces.recognition.label_warnings import label_warnings
from eigenfaces.recognition.model import pretrained_model


@dataclass(frozen=True)
class LabelWarning:
    """A stored face that a person should look at: its number, whose it is, and why."""

    face: int
    name: str
    notes: tuple[str, ...]


def check_faces(database: Database, faces: Mapping[str, Collection[int]]) -> list[LabelWarning]:
    """The warnings about these faces, given by person, under the shipped model.

    It reads their cached weights, so it passes over a face whose weights could not be stored.
    """
    if not faces:
        return []
    recognizer = load_recognizer(database, pretrained_model(), shipped=True)
    with database.reading() as connection:
        people = {name: projections_of(connection, recognizer.model, name) for name in faces}
    places = {
        name: [place for place, face in enumerate(numbers) if face in faces[name]]
        for name, (numbers, _) in people.items()
    }
    notes = label_warnings(recognizer, {name: each for name, (_, each) in people.items()}, places)
    checked = [(people[name][0][place], name) for name in places for place in places[name]]
    return [LabelWarning(*face, each) for face, each in zip(checked, notes, strict=True) if each]


def check_gallery(database: Database) -> list[LabelWarning]:
    """The warnings about every face, as the gallery stands now."""
    faces: dict[str, set[int]] = {}
    with database.reading() as connection:
        for face, name in all_faces(connection):
            faces.setdefault(name, set()).add(face)
    return check_faces(database, faces)
