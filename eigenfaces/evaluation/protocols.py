"""Ways to part a data set into faces to train on and enroll, and faces to probe with."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenfaces.arrays import Integers
from eigenfaces.errors import DatasetError, InvalidValueError

PROTOCOLS = "first:N, random:N, leave-one-out, open-set:N or pairs:FILE"

_CALIBRATION_GROUPS = 10


class Split(NamedTuple):
    """Indices of images. `calibration` is `gallery`, or a part of it that several splits share."""

    gallery: Integers
    probes: Integers
    calibration: Integers


@dataclass(frozen=True)
class Protocol:
    """A kind of split, with its number of photos a person or its file of pairs."""

    kind: str
    photos: int = 0
    file: str = ""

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
        return list(_leave_one_out(usable, np.concatenate(eligible)))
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
        splits.append(Split(gallery, np.setdiff1d(pool, gallery), gallery))
    return splits


def _leave_one_out(images: Integers, probes: Integers) -> Iterator[Split]:
    """The space is refitted for each probe; the thresholds once for each tenth of them."""
    for group in range(min(_CALIBRATION_GROUPS, len(probes))):
        held_out = probes[group::_CALIBRATION_GROUPS]
        calibration = np.setdiff1d(images, held_out)
        for probe in held_out:
            yield Split(images[images != probe].astype(np.int32), np.array([probe]), calibration)
