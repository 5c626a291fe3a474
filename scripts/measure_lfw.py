"""Measure `pretrained` on LFW with each fold's people left out of all training (20 minutes).

python scripts/measure_lfw.py LFW_DIR PAIRS_FILE THINGS_DIR
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from eigenfaces.arrays import Flags
from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.pairs import read_pairs
from eigenfaces.evaluation.verification import fold_accuracies
from pretraining.corpus import read_corpus, read_things
from pretraining.unseen import FoldScores, score_unseen

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("lfw", type=Path)
parser.add_argument("pairs")
parser.add_argument("things", type=Path)
options = parser.parse_args()


def score_half(half: int) -> list[tuple[FoldScores, Flags]]:
    """The scores of five folds, and which of their pairs show one person."""
    corpus = read_corpus(options.lfw, Path(__file__).parents[1] / "datasets" / "lfw_landmarks.csv")
    dataset = Dataset("LFW", corpus.files, corpus.names, [])
    folds = read_pairs(options.pairs, dataset)[5 * half : 5 * half + 5]
    cv2.setNumThreads(0)
    with threadpool_limits(1):
        scores = list(score_unseen(corpus, read_things(options.things), folds, seed=half))
    return [(s, np.equal(*dataset.labels[fold.T])) for s, fold in zip(scores, folds, strict=True)]


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        scores, same = zip(*(f for half in pool.map(score_half, (0, 1)) for f in half), strict=True)
    accuracies = fold_accuracies([each.distances for each in scores], same)
    print(f"pairs: {np.mean(accuracies):.2%} ± {np.std(accuracies, ddof=1):.2%}")
    print("by fold:", " ".join(f"{accuracy:.1%}" for accuracy in accuracies))
    for results in zip(*(each.galleries for each in scores), strict=True):
        members = np.mean([result.members_named or 0 for result in results])
        strangers = np.mean([result.strangers_named or 0 for result in results])
        print(
            f"{results[0].protocol}: named {members:.1%} of members, {strangers:.2%} of strangers"
        )
