"""A face cut out of a photo: the form in which probes are compared and galleries are kept."""

from typing import NamedTuple

import cv2

from eigenfaces.arrays import Pixels, Points
from eigenfaces.detection.detector import Detection, shipped_detector
from eigenfaces.detection.geometry import Box, CropTemplate, SimilarityTransform, warp

CROP = CropTemplate(160, 160, SimilarityTransform(79.5 + 87.5j, 40))
"""The whole head, upright, with a margin so that any kind of features can be cut from it."""

_NO_BOX = Box(0, 0, 0, 0)


class Face(NamedTuple):
    """One face.

    Attributes
    ----------
    crop : (H, W) array
        The aligned head, 160×160, if there are landmarks. Otherwise a ready crop: an image that
        was given as one face.
    landmarks : (5,) complex array or None
        The eyes, nose and mouth corners in the crop, each as ``x + yj``.
    box : Box
        Where it was in its photo; empty for a face from a gallery.
    is_face : bool
        False if it was aligned, but the detector's classifier took it for something else.
    number : int or None
        Its place among its photo's faces, from 1, left to right.
    image_landmarks : (5,) complex array or None
        The landmarks in its photo.
    """

    crop: Pixels
    landmarks: Points | None = None
    box: Box = _NO_BOX
    is_face: bool = True
    number: int | None = None
    image_landmarks: Points | None = None

    @classmethod
    def cut(cls, image: Pixels, found: Detection, box: Box = _NO_BOX) -> "Face":
        """Cut a detection out of its image."""
        landmarks = CROP.transform.to_image(found.transform.to_face(found.landmarks))
        return cls(warp(image, found.transform, CROP), landmarks, box, found.score > 0)

    def aligned(self) -> "Face":
        """This face with landmarks, which are looked for if it has none yet."""
        if self.landmarks is not None:
            return self
        face = Face.cut(self.crop, shipped_detector().align_crop(self.crop), self.box)
        return face._replace(number=self.number)

    def resample(self, template: CropTemplate) -> Pixels:
        """The face in a template. With no landmarks, the whole crop is resized to fit."""
        if self.landmarks is None:
            return cv2.resize(self.crop, template[:2], interpolation=cv2.INTER_AREA)
        return warp(self.crop, CROP.transform, template)
