"""Ways to part a data set into faces to train on and enroll, and faces to probe with."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Integers
from eigenfaces.errors import DatasetError, InvalidValueError

PROTOCOLS = "first:N, random:N, leave-one-out, open-set:N or pairs:FILE"


class Split(NamedTuple):
    """The indices of the images to train on and enroll, and of those to probe with."""

    gallery: Integers
    probes: Integers


@dataclass(frozen=True)
class Protocol:
    """A kind of split, with its number of photos a person or its file of pairs.

    Under the kind ``probes``, the images before `first_probe` are enrolled and the rest probe.
    """

    kind: str
    photos: int = 0
    file: str = ""
    first_probe: int = 0

    @property
    def title(self) -> str:
        """The protocol as it is typed."""
        return f"{self.kind}:{self.photos or self.file}" if self.photos or self.file else self.kind

    @property
    def is_random(self) -> bool:
        """Whether the splits depend on the repeats and the seed."""
        return self.kind in ("random", "open-set")

    @classmethod
    def parse(cls, text: str) -> "Protocol":
        """Read one of `PROTOCOLS`."""
        if found := re.fullmatch(r"(first|random|open-set):([1-9][0-9]{0,8})", text):
            return cls(found[1], photos=int(found[2]))
        if found := re.fullmatch(r"pairs:(.+)", text):
            return cls("pairs", file=found[1])
        if text == "leave-one-out":
            return cls(text)
        raise InvalidValueError(f"there is no protocol {text!r}: use {PROTOCOLS}, with N from 1")


def make_splits(
    protocol: Protocol, labels: Integers, repeats: int, seed: int, enrolled: int | None = None
) -> list[Split]:
    """The splits of images with these labels; those with a negative label take no part.

    A person is enrolled only if a photo of theirs is left to probe with. Under ``open-set``,
    `enrolled` people (by default half) are, and everybody else is a stranger.
    """
    usable = np.flatnonzero(labels >= 0)
    if protocol.kind == "probes":
        gallery, probes = np.split(usable, [np.searchsorted(usable, protocol.first_probe)])
        if not len(probes):
            raise DatasetError("none of the probes can be read")
        return [Split(gallery, probes)]
    order = usable[np.argsort(labels[usable], kind="stable")]
    people = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    least = max(protocol.photos, 1) + 1
    eligible = [images for images in people if len(images) >= least]
    if not eligible:
        raise DatasetError(
            f"nobody has {least} photos, so none is left to probe with: "
            "add photos, or enroll fewer a person, as in --protocol random:1"
        )
    if protocol.kind == "leave-one-out":
        return [
            Split(usable[usable != probe], probe) for probe in np.concatenate(eligible)[:, None]
        ]
    count = enrolled or (len(eligible) if protocol.kind != "open-set" else (len(eligible) + 1) // 2)
    most = min(len(eligible), len(people) - (protocol.kind == "open-set"))
    if not 1 <= count <= most:
        raise DatasetError(f"cannot enroll {count} people: this data and protocol allow {most}")
    rng = np.random.default_rng(seed)
    splits = []
    for _ in range(1 if protocol.kind == "first" else repeats):
        members = eligible[:count]
        if protocol.kind != "first":
            members = [rng.permutation(eligible[i]) for i in rng.permutation(len(eligible))[:count]]
        gallery = np.sort(np.concatenate([images[: protocol.photos] for images in members]))
        pool = usable if protocol.kind == "open-set" else np.concatenate(members)
        splits.append(Split(gallery, np.setdiff1d(pool, gallery)))
    return splits
