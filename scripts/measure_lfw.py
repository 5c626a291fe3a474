"""Measure `pretrained` on LFW with each fold's people left out of all training (half an hour).

python scripts/measure_lfw.py LFW_DIR PAIRS_FILE THINGS_DIR
"""

import argparse
from pathlib import Path

import numpy as np

from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.pairs import read_pairs
from eigenfaces.evaluation.verification import fold_accuracies
from eigenfaces.pretraining.corpus import read_corpus, read_things
from eigenfaces.pretraining.unseen import score_unseen

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("lfw", type=Path)
parser.add_argument("pairs")
parser.add_argument("things", type=Path)
options = parser.parse_args()

corpus = read_corpus(options.lfw, Path(__file__).parents[1] / "datasets" / "lfw_landmarks.csv")
dataset = Dataset("LFW", corpus.files, corpus.names, [])
folds = read_pairs(options.pairs, dataset)
scores = []
for each in score_unseen(corpus, read_things(options.things), folds, seed=0):
    scores.append(each)
    print(f"Scored fold {len(scores)} of {len(folds)}", flush=True)

same = [np.equal(*dataset.labels[fold.T]) for fold in folds]
accuracies = fold_accuracies([each.distances for each in scores], same)
print(f"pairs: {np.mean(accuracies):.2%} ± {np.std(accuracies, ddof=1):.2%}")
print("by fold:", " ".join(f"{accuracy:.1%}" for accuracy in accuracies))
for results in zip(*(each.galleries for each in scores), strict=True):
    members = np.mean([result.members_named or 0 for result in results])
    strangers = np.mean([result.strangers_named or 0 for result in results])
    print(f"{results[0].protocol}: members named {members:.1%}, strangers named {strangers:.2%}")
