"""Write a table of five landmarks on the central face of each image in a folder, by YuNet.

    python scripts/label_landmarks.py YUNET.onnx FOLDER TABLE.csv [--side 96 --margin 32]

YuNet (Wu, Peng and Yu, 2023) labels each image and its mirror image, and the two are averaged.
An image has no row unless both show a face at the same place.
"""

import argparse
import csv
from pathlib import Path

import cv2
import numpy as np

from eigenfaces.arrays import Pixels, Points
from eigenfaces.detection.geometry import SimilarityTransform
from eigenfaces.images.folders import expand
from eigenfaces.images.read import label_of, read_photo
from pretraining.augmentation import Portrait

POINTS = ("eye_left", "eye_right", "nose", "mouth_left", "mouth_right")
LEAST_CONFIDENCE = 0.6
"""Well under YuNet's default of 0.9, so that hard faces are labelled too."""


def central_face(yunet: cv2.FaceDetectorYN, image: Pixels) -> Points | None:
    """The landmarks of the face nearest the middle of a BGR image."""
    height, width = image.shape[:2]
    yunet.setInputSize((width, height))
    _, rows = yunet.detect(image)
    if rows is None:
        return None
    faces = rows[:, 4:14].astype(np.float64).view(np.complex128)
    central: Points = faces[np.abs(faces.mean(axis=1) - complex(width, height) / 2).argmin()]
    return central


def label(yunet: cv2.FaceDetectorYN, rgb: Pixels, side: int, margin: int) -> Points | None:
    """Landmarks in the pixels of `rgb`, which YuNet sees `side` long within a black margin."""
    zoom = side / max(rgb.shape[:2])
    view = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), None, None, zoom, zoom, cv2.INTER_AREA)
    view = cv2.copyMakeBorder(view, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
    flipped = cv2.flip(view, 1)
    one, other = central_face(yunet, view), central_face(yunet, flipped)
    if one is None or other is None:
        return None
    other = Portrait(flipped, other).mirrored().landmarks
    places = [SimilarityTransform.fit(points) for points in (one, other)]
    if abs(places[0].center - places[1].center) >= max(place.width for place in places) / 2:
        return None
    points: Points = ((one + other) / 2 + (0.5 - margin) * (1 + 1j)) / zoom - (0.5 + 0.5j)
    return points


def main() -> None:
    """Label a folder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yunet", help="face_detection_yunet_2023mar.onnx, from the OpenCV Zoo")
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--side", type=int, default=250, help="the longer side that YuNet sees")
    parser.add_argument("--margin", type=int, default=0, help="black pixels around tight crops")
    options = parser.parse_args()
    yunet = cv2.FaceDetectorYN.create(options.yunet, "", (1, 1), LEAST_CONFIDENCE)
    with options.table.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["file", *(f"{point}_{axis}" for point in POINTS for axis in "xy")])
        for source in expand(options.folder):
            rgb = read_photo(source, color=True).pixels
            if (points := label(yunet, rgb, options.side, options.margin)) is not None:
                name = Path(label_of(source)).relative_to(options.folder).as_posix()
                table.writerow([name, *points.view(np.float64).round(1)])


if __name__ == "__main__":
    main()
