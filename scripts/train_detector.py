"""Rebuild models/detector.npz. It needs PyTorch: pip install -e ".[train]".

docs/detection.md describes the data and gives the whole command.
"""

import argparse
from pathlib import Path

import cv2
import torch
from threadpoolctl import threadpool_limits

from eigenfaces.archive import pack_archive, shipped
from eigenfaces.files import MODEL, replacing
from eigenfaces.images.read import read_photo
from pretraining.corpus import TABLES, add_non_face_arguments, read_corpus, split_non_faces
from pretraining.detector import train_detector

REPEATS = {"houses": 1, "scenes": 1, "things": 3, "animals": 3}
"""Things and animals are the fewest photos and the most like faces, so they are drawn oftener."""
HELD_OUT_EVERY = 20
"""FairFace's training crops whose number is a multiple of this are kept for tuning."""
LARGE = 700
"""A photo longer than this is read at half size, which saves time in mining."""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--lfw", type=Path, required=True, help="LFW, one folder a person")
parser.add_argument("--fairface", type=Path, required=True, help="FairFace's train/")
add_non_face_arguments(parser)
parser.add_argument("--output", type=Path, default=shipped("detector.npz"))
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--effort", type=float, default=1, help="scales the examples and the steps")
options = parser.parse_args()

# The arrays are small, so more threads gain little, and they would change the rounding.
torch.set_num_threads(1)
cv2.setNumThreads(0)
threadpool_limits(1)

lfw = read_corpus(options.lfw, TABLES / "lfw_landmarks.csv")
fairface = read_corpus(options.fairface, TABLES / "fairface_landmarks.csv")
crops = [
    portrait
    for file, portrait in zip(fairface.files, fairface.portraits, strict=True)
    if int(Path(file).stem) % HELD_OUT_EVERY
]
things = []
for name, (training, _) in split_non_faces(options).items():
    photos = [read_photo(file, lambda _, long: 1 + (long > LARGE)).pixels for file in training]
    things += REPEATS[name] * photos
detector = train_detector(lfw.portraits, crops, things, options.seed, options.effort)
with replacing(options.output, MODEL) as draft:
    draft.write_bytes(pack_archive(detector))
print(f"Wrote {options.output}")
