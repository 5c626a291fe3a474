"""From what a user gives as data to a `Dataset`."""

import os
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from eigenfaces.errors import InvalidValueError
from eigenfaces.evaluation.dataset import NOBODY, Dataset
from eigenfaces.files import PathLike
from eigenfaces.images.folders import expand
from eigenfaces.images.read import Source, image_labels


def load_dataset(
    data: Dataset | PathLike | Iterable[Source], names: Iterable[object] | None = None
) -> Dataset:
    """``"orl"``, a folder of people, a ``path;label`` list, or images with their names."""
    if not isinstance(data, Dataset | str | os.PathLike):
        if names is None:
            raise InvalidValueError("images need their names: evaluate(images, names)")
        return Dataset.from_images(data, names)
    if names is not None:
        raise InvalidValueError("names go with images: this data has its own")
    if isinstance(data, Dataset):
        return data
    if data == "orl":
        from eigenfaces.evaluation.orl import load_orl

        return load_orl()
    return Dataset.from_folder(data)


def with_non_faces(dataset: Dataset, pictures: PathLike | Iterable[Source]) -> Dataset:
    """The data set, followed by pictures of nobody."""
    images: list[Source] = list(expand(pictures))
    return dataset.joined(Dataset("", image_labels(images, "non-face"), [""] * len(images), images))


def with_shuffled_labels(dataset: Dataset, seed: int) -> Dataset:
    """The data set with its people's images dealt out at random among their names.

    The names keep their places, so a pair of places is still of one name or of two.
    """
    order, named = np.arange(len(dataset.names)), dataset.labels != NOBODY
    order[named] = np.random.default_rng([seed, 1]).permutation(order[named])
    places = order.tolist()
    files, sources = [dataset.files[n] for n in places], [dataset.sources[n] for n in places]
    return replace(dataset, files=files, sources=sources)
