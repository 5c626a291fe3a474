"""The same work with the face_recognition package: dlib's HOG detector and its face network.

python -m bench.dlib_script enroll|photos INPUT GALLERY.npz

Photos are shared out among the cores. Each is doubled in size once, the package's default, which
finds faces from 40 px.
"""

import json
import sys
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import face_recognition
import numpy as np

TOLERANCE = 0.6


def encodings(file: str) -> list[Any]:
    return list(face_recognition.face_encodings(face_recognition.load_image_file(file)))


if __name__ == "__main__":
    task, path, gallery = sys.argv[1:]
    files = sorted(map(str, Path(path).rglob("*.*")))
    with Pool() as pool:
        found = dict(zip(files, pool.map(encodings, files, 4), strict=True))
    if task == "enroll":
        people = {file: faces[0] for file, faces in found.items() if faces}
        np.savez(gallery, names=[Path(f).parent.name for f in people], rows=[*people.values()])
    else:
        names, rows = np.load(gallery).values()
        for file, faces in found.items():
            for distances in (face_recognition.face_distance(rows, face) for face in faces):
                name = names[distances.argmin()] if distances.min() <= TOLERANCE else None
                print(json.dumps({"file": file, "status": "face", "name": name}))
            if not faces:
                print(json.dumps({"file": file, "status": "not_a_face", "name": None}))
