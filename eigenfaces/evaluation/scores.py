"""Every comparison that an evaluation makes, as rows for a table."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from eigenfaces.arrays import Floats, Integers
from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.files import SCORES, PathLike, replacing
from eigenfaces.tables import csv_cell, csv_writer


class Score(NamedTuple):
    """A probe against one enrolled person, or against the other image of its pair.

    For a classifier, `distance` is minus its score and `threshold` is NaN.
    """

    method: str
    split: int
    probe: str
    name: str
    reference: str
    genuine: int
    distance: float
    threshold: float


ScoreSink: TypeAlias = Callable[[Iterable[Score]], object]


@contextmanager
def score_sink(target: PathLike | ScoreSink | None) -> Iterator[ScoreSink | None]:
    """A function that takes scores. For a path it writes CSV, whole or not at all."""
    if target is None or callable(target):
        yield target
        return
    safe = lru_cache(2**16)(csv_cell)
    with replacing(target, SCORES) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv_writer(file, Score._fields)
        yield lambda scores: writer.writerows(
            (safe(score.method), score.split, *map(safe, score[2:5]), *score[5:])
            for score in scores
        )


@dataclass(frozen=True)
class ScoreWriter:
    """Passes one method's comparisons to `write`, as they are made."""

    write: ScoreSink
    dataset: Dataset
    method: str

    def probes(
        self, split: int, probes: Integers, people: Integers, distances: Floats, limits: Floats
    ) -> None:
        """Probes against everybody who is enrolled."""
        references = [self.dataset.people[person] for person in people]
        for probe, row, limit in zip(probes, distances, limits.tolist(), strict=True):
            file, name = self.dataset.files[probe], self.dataset.names[probe]
            self.write(
                [
                    Score(self.method, split, file, name, other, int(other == name), apart, limit)
                    for other, apart in zip(references, row.tolist(), strict=True)
                ]
            )

    def pairs(self, fold: int, pairs: Integers, distances: Floats, limits: Floats) -> None:
        """The pairs of one fold."""
        files, names = self.dataset.files, self.dataset.names
        self.write(
            Score(self.method, fold, files[a], names[a], files[b], int(names[a] == names[b]), *pair)
            for (a, b), *pair in zip(pairs, distances.tolist(), limits.tolist(), strict=True)
        )
