"""The numbers and pictures behind an explanation, gathered from a gallery and a probe."""

from dataclasses import dataclass
from typing import Unpack

import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.images.read import Source, in_memory, label_of
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.match import NO_FACE, Match
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.samples import extract_all
from eigenfaces.recognition.settings import OptionKeywords, TrainingSettings
from eigenfaces.reports.steps import Step, marked_photo, normalization_steps

_MOST_PEOPLE = 200
_MOST_FACES = 10
_NEAREST = 5


@dataclass(frozen=True, eq=False)
class Study:
    """A gallery under its model, and one face followed through it.

    Attributes
    ----------
    model : Model
    people, faces : int
        The size of the whole gallery.
    points : dict of (N, 2) arrays
        A sample of its people, the nearest first, with their faces' first two weights.
    file, photo, match : optional
        The probe: its name, its picture with the faces marked, and the verdict on the largest.
    found : int
        How many faces the probe holds. With none, `face` is one of the first person in `points`.
    face : Face
    vector : (D,) array
        That face's feature vector Γ.
    steps : list of Step
    portraits : dict
        A picture of each of the match's candidates.
    """

    model: Model
    people: int
    faces: int
    points: dict[str, Floats]
    file: str | None
    photo: Pixels | None
    match: Match | None
    found: int
    face: Face
    vector: Floats
    steps: list[Step]
    portraits: dict[str, Pixels]

    @property
    def probed(self) -> bool:
        """Whether `face` is the probe's."""
        return self.found > 0

    @property
    def weights(self) -> Floats:
        """The face's weights on the eigenfaces, Ω."""
        return self.model.space.subspace.project(self.vector)


def study_gallery(
    gallery: Gallery,
    image: Source | None = None,
    settings: TrainingSettings | None = None,
    **options: Unpack[OptionKeywords],
) -> Study:
    """Follow the largest face of `image`, or else an enrolled face, through the gallery's model.

    With `settings`, the model is the one that the gallery would have under them.
    """
    people = gallery.people()
    image = None if image is None else in_memory(image)
    if image is None and people:
        options["cropped"] = gallery.crop(people[0].name).landmarks is None
    recognizer = gallery.preview(settings, **options) if settings else gallery.recognizer(**options)
    model, features = recognizer.model, recognizer.model.space.features
    found = [] if image is None else recognizer.normalizer.faces(image)
    match = photo = None
    if image is not None:
        match = (recognizer.identify_faces(found[:1], top=_NEAREST) or [NO_FACE])[0]
        photo = marked_photo(image, found)
    nearest = [candidate.name for candidate in match.candidates] if match else []
    sampled = [person.name for person in people[:: -(-len(people) // _MOST_PEOPLE)]]
    crops = {name: gallery.crops(name, _MOST_FACES) for name in dict.fromkeys(nearest + sampled)}
    faces = [face for each in crops.values() for face in each]
    weights = model.space.subspace.leading(2).project(extract_all(features, faces))
    plane = np.pad(weights, ((0, 0), (0, 2 - weights.shape[1])))
    ends = np.cumsum([len(each) for each in crops.values()])
    (face,) = features.prepare((found or faces)[:1])
    return Study(
        model=model,
        people=len(people),
        faces=sum(person.faces for person in people),
        points=dict(zip(crops, np.split(plane, ends[:-1]), strict=True)),
        file=None if image is None else label_of(image),
        photo=photo,
        match=match,
        found=len(found),
        face=face,
        vector=features.vectors([face])[0],
        steps=normalization_steps(features, face, photo if found else None),
        portraits={name: crops[name][0].crop for name in nearest},
    )
