"""The numbers and pictures behind an explanation, gathered from a gallery and a probe."""

from dataclasses import dataclass
from typing import Unpack

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels, to_pixels
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.images.read import Source, label_of, read_photo
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import PIXELS
from eigenfaces.normalization.hog import DESCRIPTORS
from eigenfaces.normalization.pixels import resize_faces
from eigenfaces.recognition.match import NO_FACE, Match
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.settings import OptionKeywords
from eigenfaces.reports.drawing import KNOWN

_MOST_PEOPLE = 200
_MOST_FACES = 10
_NEAREST = 5
_CONTRASTS = {
    "none": "Grey levels are divided by 255.",
    "stretch": "The darkest pixel becomes 0, the brightest 1.",
    "equalize": "The histogram is equalized.",
}


@dataclass(frozen=True, eq=False)
class Study:
    """A gallery under its model, and one face followed through it.

    Attributes
    ----------
    model : Model
    people, faces : int
        The size of the whole gallery.
    names, points : list, (N, K) array
        A sample of its faces, and their weights on the eigenfaces.
    file : str or None
        The probe. With none, or with no face in it, `face` is one from the gallery.
    match : Match or None
    face : Face
    steps : list of (title, text, picture)
    portraits : dict
        A picture of each of the match's candidates.
    """

    model: Model
    people: int
    faces: int
    names: list[str]
    points: Floats
    file: str | None
    match: Match | None
    face: Face
    steps: list[tuple[str, str, Pixels]]
    portraits: dict[str, Pixels]

    @property
    def probed(self) -> bool:
        """Whether `face` is the probe's."""
        return self.match is not None and bool(self.match.candidates)


def study_gallery(
    gallery: Gallery, image: Source | None = None, **options: Unpack[OptionKeywords]
) -> Study:
    """Follow the largest face of `image`, or else an enrolled face, through the gallery's model."""
    people = gallery.people()
    if image is None and people:
        options["cropped"] = gallery.crops(people[0].name, 1)[0].landmarks is None
    recognizer = gallery.recognizer(**options)
    model = recognizer.model
    found = [] if image is None else recognizer.normalizer.faces(image)[:1]
    match = None
    if image is not None:
        match = (recognizer.identify_faces(found, top=_NEAREST) or [NO_FACE])[0]
    nearest = [candidate.name for candidate in match.candidates] if match else []
    sampled = [person.name for person in people[:: -(-len(people) // _MOST_PEOPLE)]]
    crops = {name: gallery.crops(name, _MOST_FACES) for name in dict.fromkeys(nearest + sampled)}
    faces = [face for each in crops.values() for face in each]
    (face,) = model.space.features.prepare((found or faces)[:1])
    return Study(
        model,
        len(people),
        sum(person.faces for person in people),
        [name for name, each in crops.items() for _ in each],
        model.space.subspace.project(model.space.features.vectors(faces)),
        None if image is None else label_of(image),
        match,
        face,
        _steps(model, face, image if found else None),
        {name: crops[name][0].crop for name in nearest},
    )


def _steps(model: Model, face: Face, image: Source | None) -> list[tuple[str, str, Pixels]]:
    steps = []
    if image is not None:
        photo = read_photo(image, color=True).pixels.copy()
        if face.landmarks is not None:
            cv2.rectangle(photo, face.box, KNOWN, max(2, len(photo) // 120))
        steps.append(("Photo", "Turned upright, with the face that is followed here.", photo))
    if face.landmarks is not None:
        marked = cv2.cvtColor(cv2.resize(face.crop, (320, 320)), cv2.COLOR_GRAY2RGB)
        for point in 2 * face.landmarks:
            cv2.circle(marked, (round(point.real), round(point.imag)), 4, (0, 230, 140), -1)
        steps.append(("Aligned", "Grey, level and to scale, by five landmarks.", marked))
    elif image is None:
        steps.append(("Crop", "A ready crop is taken as it is.", face.crop))
    features = model.space.features
    if features.kind == PIXELS:
        size = features.width, features.height
        text = f"Every face becomes {features.width}×{features.height} pixels."
        steps.append(("One size", text, resize_faces([face], size)[0]))
        steps.append(
            ("Contrast", _CONTRASTS[features.contrast], to_pixels(255 * model.normalize(face)))
        )
    for number, region in enumerate(DESCRIPTORS.get(features.kind, ()), 1):
        text = "Landmarks pulled to their mean places." if region.warped else "Cut to one size."
        steps.append((f"Region {number}", text, region.cut(face)))
        text = "Hue is an edge's direction; light has dropped out."
        steps.append((f"Gradients {number}", text, _in_color(region.channels(face))))
    return steps


def _in_color(maps: Floats) -> Pixels:
    """Each of the eight directions in its own hue."""
    turns = np.arange(8) * np.pi / 4 - np.arange(3)[:, None] * 2 * np.pi / 3
    mixed = np.tensordot(maps[:8], 0.5 + 0.5 * np.cos(turns), (0, 1))
    return to_pixels(mixed * 420)
