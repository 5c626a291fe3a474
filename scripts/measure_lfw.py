"""Measure `pretrained` on LFW, retraining it without the people of each fold.

python scripts/measure_lfw.py DATA FAIRFACE

The arguments are those of train_face_space.py. DATA also holds lfw_pairs.txt.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np

from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.pairs import read_pairs
from eigenfaces.evaluation.verification import fold_hits
from pretraining.corpus import read_corpus
from pretraining.pretrained import CHANGE_DRAWS, read_supplement
from pretraining.unseen import score_unseen

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("fairface", type=Path)
options = parser.parse_args()
rng = np.random.default_rng(0)
cv2.setNumThreads(0)

landmarks = Path(__file__).parents[1] / "datasets" / "lfw_landmarks.csv"
corpus = read_corpus(options.data / "lfw", landmarks)
dataset = Dataset("LFW", corpus.files, corpus.names, [])
folds = read_pairs(str(options.data / "lfw_pairs.txt"), dataset)
supplement = read_supplement(options.data, options.fairface, rng)
scores = list(score_unseen(corpus, folds, supplement, CHANGE_DRAWS, rng))

same = [np.equal(*dataset.labels[fold.T]) for fold in folds]
accuracies = [float(hits.mean()) for hits in fold_hits([each.distances for each in scores], same)]
print("pairs by fold:", " ".join(f"{accuracy:.1%}" for accuracy in accuracies))
for title, first in (("all folds", 0), ("folds 3 to 10", 2)):  # the first two served for tuning
    some = accuracies[first:]
    print(f"{title}: pairs {np.mean(some):.2%} ± {np.std(some, ddof=1):.2%}")
    for results in zip(*(each.galleries for each in scores[first:]), strict=True):
        members = np.mean([result.members_named or 0 for result in results])
        strangers = np.mean([result.strangers_named or 0 for result in results])
        print(f"  {results[0].protocol}: named {members:.1%} / {strangers:.2%} of strangers")
