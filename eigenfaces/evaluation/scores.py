"""Every comparison that an evaluation makes, as rows for a table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from eigenfaces.arrays import Floats, Integers
from eigenfaces.evaluation.dataset import Dataset


class Score(NamedTuple):
    """A probe against one enrolled person, or against the other image of its pair."""

    method: str
    split: int
    probe: str
    name: str
    reference: str
    genuine: int
    distance: float
    threshold: float


@dataclass(frozen=True)
class ScoreWriter:
    """Passes one method's comparisons to `write`, as they are made."""

    write: Callable[[Iterable[Score]], object]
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
                Score(self.method, split, file, name, other, int(other == name), distance, limit)
                for other, distance in zip(references, row.tolist(), strict=True)
            )

    def pairs(self, fold: int, pairs: Integers, distances: Floats, limits: Floats) -> None:
        """The pairs of one fold."""
        files, names = self.dataset.files, self.dataset.names
        self.write(
            Score(self.method, fold, files[a], names[a], files[b], int(names[a] == names[b]), *pair)
            for (a, b), *pair in zip(pairs, distances.tolist(), limits.tolist(), strict=True)
        )
