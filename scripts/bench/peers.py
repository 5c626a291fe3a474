"""The peers' side of each job, run in their own environment."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from bench import haar
from bench.worker import PEOPLE, Job, eigenvalue_error, load, serve, share_right, unit_rows

_SOLVERS: dict[str, dict[str, Any]] = {
    "full": {"svd_solver": "full"},
    "arpack": {"svd_solver": "arpack"},
    "randomized": {"svd_solver": "randomized"},
    "tuned": {"svd_solver": "randomized", "n_oversamples": 100, "iterated_power": 6},
}


def pca(name: str, solver: str) -> Job:
    from sklearn.decomposition import PCA

    rows, estimator = load(name), PCA(100, random_state=0, **_SOLVERS[solver])
    if not Path(f"{name}-exact.npy").exists():
        exact = PCA(100, svd_solver="arpack").fit(rows.astype(np.float64))
        np.save(f"{name}-exact", exact.explained_variance_)
    return lambda: estimator.fit(rows), lambda fit: eigenvalue_error(fit.explained_variance_, name)


def _crops(size: str) -> Any:
    width = int(size)
    shape = width, width * 112 // 92
    return np.array([cv2.resize(c, shape, interpolation=cv2.INTER_AREA) for c in load("orl-crops")])


def _train(crops: Any, people: Any) -> Any:
    haar.recognizer.train(list(crops), people.astype(np.int32))
    return haar.recognizer


def _held_out(size: str) -> str:
    crops, first = _crops(size), load("orl-first")
    recognizer = _train(crops[first], PEOPLE[first])
    return share_right([recognizer.predict(crop)[0] for crop in crops[~first]], PEOPLE[~first])


def train(size: str) -> Job:
    crops = _crops(size)
    return lambda: _train(crops, PEOPLE), lambda _: _held_out(size)


def predict(count: str, size: str) -> Job:
    crops = _crops(size)
    recognizer, probes = _train(crops, PEOPLE), list(crops[: int(count)])
    return lambda: [recognizer.predict(crop) for crop in probes], lambda _: _held_out(size)


def model_load() -> Job:
    _train(load("orl-crops"), PEOPLE).write("orl.yml")
    size = Path("orl.yml").stat().st_size
    return lambda: haar.recognizer.read("orl.yml"), lambda _: f"{size / 1e6:.2f} MB"


def large_photo() -> Job:
    haar.recognizer.read("caltech.yml")
    return (
        lambda: haar.identify(cv2.imread("large.jpg", cv2.IMREAD_GRAYSCALE)),
        lambda found: f"{len(found)} face",
    )


def nearest(stored: str, probes: str) -> Job:
    import faiss

    index, queries = faiss.IndexFlatL2(300), unit_rows(int(probes), 1)
    index.add(unit_rows(int(stored), 0))
    return lambda: index.search(queries, 5)[1], lambda found: f"checksum {found.sum()}"


serve({job.__name__: job for job in (pca, train, predict, model_load, large_photo, nearest)})
