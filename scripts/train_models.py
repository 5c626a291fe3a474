"""Rebuild the files in models/ from LFW and a folder of pictures of things.

python scripts/train_models.py LFW_DIR THINGS_DIR
"""

import argparse
from pathlib import Path

import numpy as np

from eigenfaces.archive import pack_archive
from eigenfaces.files import MODEL, replacing
from pretraining.corpus import read_corpus, read_things
from pretraining.detector import train_detector
from pretraining.face_space import train_pretrained

ROOT = Path(__file__).parents[1]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("lfw", type=Path, help="LFW, one folder a person, 250×250")
parser.add_argument("things", type=Path, help="pictures that show no person")
parser.add_argument("--output", type=Path, default=ROOT / "models")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

corpus = read_corpus(options.lfw, ROOT / "datasets" / "lfw_landmarks.csv")
detector_rng, model_rng = np.random.default_rng(options.seed).spawn(2)
print("Training the face detector", flush=True)
detector = train_detector(corpus.portraits, read_things(options.things), detector_rng)
print("Training the face space", flush=True)
model = train_pretrained(corpus, detector, model_rng)
for name, record in (("detector.npz", detector), ("pretrained.npz", model)):
    with replacing(options.output / name, MODEL) as draft:
        draft.write_bytes(pack_archive(record))
    print(f"Wrote {options.output / name}")
