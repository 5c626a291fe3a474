"""Our side of each job."""

from pathlib import Path

import eigenfaces as ef
from bench.worker import PEOPLE, Job, eigenvalue_error, load, serve, share_right, unit_rows
from eigenfaces.maths.neighbors import Neighbors


def pca(name: str) -> Job:
    rows = load(name)
    return lambda: ef.fit_pca(rows, 100), lambda space: eigenvalue_error(space.variances, name)


def _train(images: list[object], people: object) -> ef.Recognizer:
    return ef.train(images, people, method="eigen", n_components=100, cropped=True)  # type: ignore[arg-type]


def _held_out() -> str:
    crops, first = load("orl-crops"), load("orl-first")
    answers = _train(list(crops[first]), PEOPLE[first]).identify_many(crops[~first])
    return share_right([each[0].candidates[0].name for each in answers], PEOPLE[~first])


def train() -> Job:
    crops = list(load("orl-crops"))
    return lambda: _train(crops, PEOPLE), lambda _: _held_out()


def predict(count: str) -> Job:
    crops = list(load("orl-crops"))
    recognizer = _train(crops, PEOPLE)
    if count == "1":
        return lambda: recognizer.identify(crops[0]), lambda _: _held_out()
    return lambda: list(recognizer.identify_many(crops)), lambda _: _held_out()


def model_load() -> Job:
    _train(list(load("orl-crops")), PEOPLE).model.save("orl.npz")
    size = Path("orl.npz").stat().st_size
    return lambda: ef.Model.load("orl.npz"), lambda _: f"{size / 1e6:.2f} MB"


def large_photo() -> Job:
    recognizer = ef.Gallery("caltech.db").recognizer()
    return lambda: recognizer.identify("large.jpg"), lambda found: f"{len(found)} face"


def nearest(stored: str, probes: str) -> Job:
    index, queries = Neighbors(unit_rows(int(stored), 0)), unit_rows(int(probes), 1)
    return lambda: index.nearest(queries, 5)[0], lambda found: f"checksum {found.sum()}"


serve({job.__name__: job for job in (pca, train, predict, model_load, large_photo, nearest)})
