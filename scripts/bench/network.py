"""Today's usual script: YuNet finds the faces and a small face network names them, in OpenCV.

python -m bench.network NETWORKS enroll|photos|video INPUT GALLERY.npz

Images are shared out among the cores, which is faster than OpenCV's own threads.
"""

import json
import os
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2
import numpy as np

LANDMARKS = np.array([(38.3, 51.7), (73.5, 51.5), (56, 71.7), (41.5, 92.4), (70.7, 92.2)])
LEAST_SCORE, LEAST_COSINE = 0.8, 0.4
YUNET_FACE = 20
"""YuNet finds faces of this width, so an image is shrunk until our smallest face is that wide."""

networks, task, path, gallery = sys.argv[1:]
own = threading.local()


def load_networks() -> None:
    own.detector = cv2.FaceDetectorYN.create(f"{networks}/yunet.onnx", "", (320, 320), LEAST_SCORE)
    own.network = cv2.dnn.readNetFromONNX(f"{networks}/mobilefacenet.onnx")


def embeddings(source: Any) -> list[Any]:
    """A unit vector for each face in a file or a frame, largest first."""
    image: Any = cv2.imread(source) if isinstance(source, str) else source
    zoom = max(40, min(image.shape[:2]) / 50) / YUNET_FACE
    small = cv2.resize(image, None, None, 1 / zoom, 1 / zoom)
    own.detector.setInputSize(small.shape[1::-1])
    faces, vectors = own.detector.detect(small)[1], []
    for face in sorted([] if faces is None else faces, key=lambda face: -face[2]):
        points = zoom * face[4:14].reshape(5, 2)
        matrix = cv2.estimateAffinePartial2D(points, LANDMARKS, method=cv2.LMEDS)[0]
        crop = cv2.warpAffine(image, matrix, (112, 112))
        own.network.setInput(cv2.dnn.blobFromImage(crop, 1 / 128, mean=3 * [127.5], swapRB=True))
        vector = own.network.forward().ravel()
        vectors.append(vector / np.linalg.norm(vector))
    return vectors


def frames() -> Iterator[Any]:
    video = cv2.VideoCapture(path)
    while (frame := video.read())[0]:
        yield frame[1]


def in_order(pool: ThreadPoolExecutor, sources: Iterable[Any]) -> Iterator[list[Any]]:
    """`pool.map(embeddings, sources)`, which would hold every frame of a video at once."""
    pending: deque[Future[list[Any]]] = deque()
    for source in sources:
        pending.append(pool.submit(embeddings, source))
        if len(pending) > 16:
            yield pending.popleft().result()
    yield from (each.result() for each in pending)


cv2.setNumThreads(1)
files = sorted(map(str, Path(path).rglob("*.*")))
with ThreadPoolExecutor(os.cpu_count(), initializer=load_networks) as pool:
    found = in_order(pool, frames() if task == "video" else files)
    if task == "enroll":
        people = {file: faces[0] for file, faces in zip(files, found, strict=True) if faces}
        np.savez(gallery, names=[Path(f).parent.name for f in people], rows=[*people.values()])
    else:
        names, rows = np.load(gallery).values()
        for number, faces in enumerate(found):
            place = {"frame": number} if task == "video" else {"file": files[number]}
            for cosines in (rows @ face for face in faces):
                name = names[cosines.argmax()] if cosines.max() > LEAST_COSINE else None
                print(json.dumps(place | {"status": "face", "name": name}))
            if not faces:
                print(json.dumps(place | {"status": "not_a_face", "name": None}))
