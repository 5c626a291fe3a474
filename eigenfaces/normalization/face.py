"""A face cut out of a photo: the form in which probes are compared and galleries are kept."""

from typing import NamedTuple

from eigenfaces.arrays import Pixels, Points
from eigenfaces.detection.detector import Detection, shipped_detector
from eigenfaces.detection.geometry import Box, CropTemplate, SimilarityTransform, warp

CROP = CropTemplate(160, 160, SimilarityTransform(79.5 + 87.5j, 40))
"""The whole head, upright, with room for another model to align it again."""

_NOWHERE = Box(0, 0, 0, 0)


class Face(NamedTuple):
    """One face.

    Attributes
    ----------
    crop : (H, W) array
        In the `CROP` frame if there are landmarks; else an image that was given as one face.
    landmarks : (5,) array or None
        Eyes, nose and mouth corners in the crop.
    box : Box
        Where it was in its photo; empty for a face from a gallery.
    face_distance : float
        The distance from the detector's face space, if it was aligned.
    is_face : bool
        False for a given crop that was aligned and failed the face test.
    """

    crop: Pixels
    landmarks: Points | None = None
    box: Box = _NOWHERE
    face_distance: float = 0.0
    is_face: bool = True

    @classmethod
    def cut(cls, image: Pixels, found: Detection, box: Box = _NOWHERE) -> "Face":
        """Cut out what the detector found in an image."""
        landmarks = CROP.transform.to_image(found.transform.to_face(found.landmarks))
        crop = warp(image, found.transform, CROP)
        return cls(crop, landmarks, box, found.face_distance, found.score > 0)

    def aligned(self) -> "Face":
        """This face with landmarks, which are looked for if it has none yet."""
        if self.landmarks is not None:
            return self
        return Face.cut(self.crop, shipped_detector().align_crop(self.crop), self.box)
