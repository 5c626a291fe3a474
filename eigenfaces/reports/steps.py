"""Normalization in pictures: from a photo to what the features are taken from."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels, to_pixels
from eigenfaces.images.read import Source, read_photo
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.features import LBP, NETWORK, Features
from eigenfaces.normalization.hog import DESCRIPTORS
from eigenfaces.normalization.lbp import lbp_patterns
from eigenfaces.normalization.network import TEMPLATE
from eigenfaces.normalization.pixels import resize_faces

_FOLLOWED, _OTHER, _LANDMARK = (40, 160, 255), (255, 255, 255), (0, 230, 140)
_CONTRASTS = {
    "none": "Grey levels are divided by 255.",
    "stretch": "The darkest pixel becomes 0, the brightest 1.",
    "equalize": "The histogram is equalized.",
}


class Step(NamedTuple):
    """One picture of the way, with its caption."""

    title: str
    text: str
    picture: Pixels


def marked_photo(image: Source, faces: Sequence[Face]) -> Pixels:
    """The photo in RGB, with a thick blue box on the first face and thin ones on the rest."""
    photo = read_photo(image, color=True).pixels.copy()
    thin = max(1, max(photo.shape) // 400)
    for place, face in reversed(list(enumerate(faces))):
        if face.landmarks is not None:
            color, width = (_OTHER, thin) if place else (_FOLLOWED, 3 * thin)
            cv2.rectangle(photo, face.box, (0, 0, 0), width + 2 * thin)
            cv2.rectangle(photo, face.box, color, width)
    return photo


def normalization_steps(features: Features, face: Face, photo: Pixels | None) -> list[Step]:
    """What a face goes through under these features, from its photo if there is one."""
    steps = [] if photo is None else [Step("Photo", "Turned upright.", photo)]
    if face.landmarks is not None:
        marked = cv2.cvtColor(cv2.resize(face.crop, (320, 320)), cv2.COLOR_GRAY2RGB)
        for point in 2 * face.landmarks:
            cv2.circle(marked, (round(point.real), round(point.imag)), 4, _LANDMARK, -1)
        steps.append(Step("Aligned", "Grey, level and to scale, by five landmarks.", marked))
    elif photo is None:
        steps.append(Step("Crop", "A ready crop is taken as it is.", face.crop))
    return steps + _feature_steps(features, face)


def _feature_steps(features: Features, face: Face) -> list[Step]:
    if features.kind == NETWORK:
        return [
            Step("Input", "The 112×112 pixels that the network takes.", face.resample(TEMPLATE))
        ]
    if features.kind in DESCRIPTORS:
        steps = []
        for number, region in enumerate(DESCRIPTORS[features.kind], 1):
            text = "Landmarks pulled to their mean places." if region.warped else "Cut to one size."
            steps.append(Step(f"Region {number}", text, region.cut(face)))
            text = "Hue is an edge's direction; light has dropped out."
            steps.append(Step(f"Gradients {number}", text, _in_color(region.channels(face))))
        return steps
    (resized,) = resize_faces([face], (features.width, features.height))
    sized = Step("One size", f"Every face becomes {features.width}×{features.height}.", resized)
    if features.kind == LBP:
        text = "Each pixel's code says which of its eight neighbors are brighter."
        return [sized, Step("Patterns", text, to_pixels(lbp_patterns(resized) * (255 / 58)))]
    picture = to_pixels(255 * features.pictures([face])[0])
    return [sized, Step("Contrast", _CONTRASTS[features.contrast], picture)]


def _in_color(maps: Floats) -> Pixels:
    """Each of the eight directions in its own hue."""
    turns = np.arange(8) * np.pi / 4 - np.arange(3)[:, None] * 2 * np.pi / 3
    mixed = np.tensordot(maps[:8], 0.5 + 0.5 * np.cos(turns), (0, 1))
    return to_pixels(mixed * 420)
