"""A face cut out of a photo: the form in which probes are compared and galleries are kept."""

from typing import NamedTuple

from eigenfaces.arrays import Pixels, Points
from eigenfaces.imaging.finder import Finding, shipped_finder
from eigenfaces.imaging.geometry import Box, Frame, Pose, warp

CROP = Frame(160, 160, Pose(79.5 + 87.5j, 40))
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
        The distance from the finder's face space, if it was aligned.
    is_face : bool
        False for a given crop that was aligned and failed the face test.
    """

    crop: Pixels
    landmarks: Points | None = None
    box: Box = _NOWHERE
    face_distance: float = 0.0
    is_face: bool = True

    @classmethod
    def cut(cls, image: Pixels, found: Finding, box: Box = _NOWHERE) -> "Face":
        """Cut out what the finder found in an image."""
        landmarks = CROP.pose.to_image(found.pose.to_face(found.landmarks))
        crop = warp(image, found.pose, CROP)
        return cls(crop, landmarks, box, found.face_distance, found.score > 0)

    def aligned(self) -> "Face":
        """This face with landmarks, which are looked for if it has none yet."""
        if self.landmarks is not None:
            return self
        return Face.cut(self.crop, shipped_finder().align_crop(self.crop), self.box)
