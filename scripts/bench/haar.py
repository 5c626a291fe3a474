"""The usual script: Haar detection, then OpenCV's EigenFaceRecognizer. It prints what we print.

python -m bench.haar enroll DIR MODEL  |  photos DIR MODEL  |  video FILE MODEL
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

opencv: Any = cv2
cascade = opencv.CascadeClassifier(opencv.data.haarcascades + "haarcascade_frontalface_default.xml")
recognizer = opencv.face.EigenFaceRecognizer_create(100)


def faces(grey: Any) -> list[Any]:
    """Crops, largest first, from the same smallest face as ours."""
    smallest = max(40, min(grey.shape) // 50)
    boxes = cascade.detectMultiScale(grey, 1.2, 5, minSize=(smallest, smallest))
    crops = (grey[y : y + h, x : x + w] for x, y, w, h in sorted(boxes, key=lambda box: -box[2]))
    return [cv2.equalizeHist(cv2.resize(crop, (92, 112))) for crop in crops]


def identify(grey: Any) -> list[str]:
    return [recognizer.getLabelInfo(recognizer.predict(face)[0]) for face in faces(grey)]


def _images(task: str, path: str) -> Iterator[tuple[str, Any]]:
    if task == "video":
        video = cv2.VideoCapture(path)
        while (frame := video.read())[0]:
            yield (
                str(video.get(cv2.CAP_PROP_POS_FRAMES)),
                cv2.cvtColor(frame[1], cv2.COLOR_BGR2GRAY),
            )
    else:
        for file in sorted(Path(path).glob("*/*")):
            yield str(file), cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)


if __name__ == "__main__":
    task, path, model = sys.argv[1:]
    if task == "enroll":
        found = [
            (Path(file).parent.name, f)
            for file, grey in _images(task, path)
            for f in faces(grey)[:1]
        ]
        names, labels = np.unique([name for name, _ in found], return_inverse=True)
        recognizer.train([face for _, face in found], labels.astype(np.int32))
        for label, name in enumerate(names.tolist()):
            recognizer.setLabelInfo(label, name)
        recognizer.write(model)
    else:
        recognizer.read(model)
        for file, grey in _images(task, path):
            for name in identify(grey) or [""]:
                print(json.dumps({"file": file, "name": name}))
