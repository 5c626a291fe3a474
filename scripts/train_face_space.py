"""Rebuild models/pretrained.npz: the `pretrained` face space and its threshold rule.

python scripts/train_face_space.py DATA FAIRFACE

DATA holds lfw/, orl/, caltech/, yaleb/ and cfp/tune/ (see datasets/README.md). Faces are aligned
by the shipped detector, so run this again whenever that changes.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from eigenfaces.archive import pack_archive
from eigenfaces.files import MODEL, replacing
from eigenfaces.images.read import digest_of
from eigenfaces.normalization.features import PIXELS, Features
from eigenfaces.parallel import map_each
from eigenfaces.recognition.model import fingerprints, fit_pixel_basis
from eigenfaces.recognition.samples import extract_all
from pretraining.corpus import read_corpus
from pretraining.face_space import FEATURES, align, measure_changes
from pretraining.pretrained import CHANGE_DRAWS, limit_photos, read_supplement, train_pretrained

ROOT = Path(__file__).parents[1]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("fairface", type=Path, help="holds fair_face/ and fairface_label_train.csv")
parser.add_argument("--output", type=Path, default=ROOT / "models" / "pretrained.npz")
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
rng = np.random.default_rng(options.seed)

cv2.setNumThreads(0)
with threadpool_limits(1):  # the images are shared out among threads already
    print("Describing FairFace and the calibration sets", flush=True)
    supplement = read_supplement(options.data, options.fairface, rng)
    print("Describing LFW, and altered copies of it", flush=True)
    corpus = read_corpus(options.data / "lfw", ROOT / "datasets" / "lfw_landmarks.csv")
    names, kept = np.array(corpus.names), limit_photos(corpus.names)
    portraits = [corpus.portraits[index] for index in kept]
    faces = list(map_each(align, portraits))
    vectors = extract_all(FEATURES, faces)
    changes = measure_changes(portraits, CHANGE_DRAWS, rng)

print("Fitting the face space and its rule", flush=True)
model = train_pretrained(vectors, names[kept].tolist(), changes, supplement, rng)
pictures = Features(PIXELS, aligned=True).vectors(faces + supplement.diverse_faces)
photos = [digest_of(portrait.image) for portrait in corpus.portraits]
model = replace(
    model,
    pixel_basis=fit_pixel_basis(
        model.space.subspace, np.vstack([vectors, supplement.diverse]), pictures
    ),
    seen=np.unique(fingerprints(photos, set(corpus.names))),
)
with replacing(options.output, MODEL) as draft:
    draft.write_bytes(pack_archive(model))
print(f"Wrote {options.output}: {model.rule}")
