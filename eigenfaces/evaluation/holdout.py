"""A quick test of some settings on a gallery's own faces, by holding a few of them out."""

from typing import NamedTuple, Unpack

from eigenfaces.gallery.fitting import within_reach
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import OptionKeywords, TrainingSettings
from eigenfaces.recognition.trainer import number_people, train_faces

_MOST_PEOPLE, _MOST_FACES = 60, 8
"""A sample this small is trained on within a second or so."""
_STRANGER_EVERY = 4
_PROBE_SHARE = 0.4


class HeldOut(NamedTuple):
    """A face that training did not see, whether its person was left enrolled, and the verdict."""

    name: str
    member: bool
    match: Match


def hold_out(
    gallery: Gallery, settings: TrainingSettings, **options: Unpack[OptionKeywords]
) -> list[HeldOut]:
    """Train on part of a sample of the gallery, and identify the rest. Nothing is stored.

    Every fourth person is left out whole, as a stranger. Of each other person, the latest two
    fifths of the faces are left out. Raises `TooFewFacesError` if too few remain for the method.
    """
    people = gallery.people()
    training: list[tuple[str, Face]] = []
    probes: list[tuple[str, Face]] = []
    for place, person in enumerate(people[:: -(-len(people) // _MOST_PEOPLE) or 1], 1):
        faces = [(person.name, face) for face in gallery.crops(person.name, _MOST_FACES)]
        kept = round(len(faces) * (1 - _PROBE_SHARE)) if place % _STRANGER_EVERY else 0
        training += faces[:kept]
        probes += faces[kept:]
    if not probes:
        return []
    names, labels = number_people([name for name, _ in training])
    faces_seen = [face for _, face in training]
    if any(face.landmarks is not None for _, face in probes):
        faces_seen = [face.aligned() for face in faces_seen]
    model, index = train_faces(faces_seen, labels, within_reach(settings, len(training)))
    recognizer = Recognizer(model, names, index).with_options(**options)
    matches = recognizer.identify_faces([face for _, face in probes])
    return [
        HeldOut(name, name in names, match)
        for (name, _), match in zip(probes, matches, strict=True)
    ]
