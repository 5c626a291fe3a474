"""What a user can choose, each held in one record. Nothing here needs NumPy."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self, TypedDict, Unpack

from eigenfaces.errors import InvalidValueError

PRETRAINED = "pretrained"
CONTRASTS = ("none", "stretch", "equalize")
DEFAULT_FALSE_ACCEPT_RATE = 0.01
DEFAULT_TOP = 3
MIN_SIDE, MAX_SIDE = 4, 512


@dataclass(frozen=True)
class Method:
    """What sets one method apart. The numbers were tuned on ORL, Caltech, Yale B and LFW.

    Attributes
    ----------
    pixels : bool
        Whether the features are pixels. Otherwise they are HOG, weights are scaled to unit length,
        and a probe is compared with each person's mean.
    components : int
        How many eigenfaces to keep unless told otherwise, if the data has that many.
    shrinkage : float or None
        That of the LDA which follows PCA; None for no LDA.
    residual_weight : float
        How much the distance from face space counts after LDA; see `Discriminant`.
    """

    pixels: bool
    components: int
    shrinkage: float | None = None
    residual_weight: float = 0


METHODS = {
    "eigen": Method(pixels=True, components=80),
    "fisher": Method(pixels=True, components=300, shrinkage=0.2, residual_weight=0.5),
    "robust": Method(pixels=False, components=600, shrinkage=0.05, residual_weight=1.5),
    PRETRAINED: Method(pixels=False, components=1000, shrinkage=0.1),
}


class TrainingKeywords(TypedDict, total=False):
    """The fields of `TrainingSettings` that shape a face space, as keywords."""

    n_components: int | None
    variance: float | None
    size: tuple[int, int] | str | None
    normalize: str | None
    class_means: bool


@dataclass(frozen=True)
class TrainingSettings:
    """What to train. None stands for the method's default.

    Attributes
    ----------
    method : {"pretrained", "eigen", "fisher", "robust"}
    n_components, variance : optional
        How many eigenfaces to keep: a count, or a share of the variance.
    size : (width, height) or "WxH", optional
        The size of a face under the pixel methods; by default 46×56.
    normalize : {"stretch", "equalize", "none"}, optional
        How the pixel methods normalize grey levels; by default ``"stretch"``.
    class_means : bool
        Compare a probe with each person's mean weights, and not with each face's.
    false_accept_rate : float, optional
        The share of strangers' faces that the model's threshold lets pass; by default 0.01.
    """

    method: str = PRETRAINED
    n_components: int | None = None
    variance: float | None = None
    size: tuple[int, int] | str | None = None
    normalize: str | None = None
    class_means: bool = False
    false_accept_rate: float | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InvalidValueError(
                f"there is no method {self.method!r}: choose from {', '.join(METHODS)}"
            )
        if self.method == PRETRAINED and (self.n_components, self.variance) != (None, None):
            raise InvalidValueError(
                "the components of `pretrained` are fixed: choose eigen, fisher or robust"
            )
        if not METHODS[self.method].pixels and (self.size or self.normalize):
            raise InvalidValueError(
                f"{self.method} has its own size and normalization: choose eigen or fisher"
            )
        if self.normalize not in (None, *CONTRASTS):
            raise InvalidValueError(
                f"there is no normalization {self.normalize!r}: choose from {', '.join(CONTRASTS)}"
            )
        _check_rate(self.false_accept_rate)
        object.__setattr__(self, "size", self.sides)

    @property
    def sides(self) -> tuple[int, int] | None:
        """`size` as two numbers."""
        if self.size is None:
            return None
        text = self.size if isinstance(self.size, str) else "x".join(map(str, self.size))
        found = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*", text)
        if not found or not all(MIN_SIDE <= int(side) <= MAX_SIDE for side in found.groups()):
            raise InvalidValueError(
                f"the size must be WxH, as in 92x112, with sides from {MIN_SIDE} to {MAX_SIDE}, "
                f"not {text!r:.40}"
            )
        return int(found[1]), int(found[2])


class InputKeywords(TypedDict, total=False):
    """The fields of `Options` that say how faces are taken from images, as keywords."""

    cropped: bool
    min_face: int | None


class OptionKeywords(InputKeywords, total=False):
    """The fields of `Options`, as keywords."""

    false_accept_rate: float | None
    threshold: float | None
    face_threshold: float | None


@dataclass(frozen=True)
class Options:
    """How faces are taken from images and judged. Each field is also a command-line option.

    Attributes
    ----------
    cropped : bool
        Each image is one face already, so nothing is detected.
    min_face : int, optional
        The width in pixels of the smallest face to look for.
    false_accept_rate : float, optional
        The share of strangers' faces that may get a name; by default the model's own.
    threshold : float, optional
        A face farther than this from everybody is unknown. It replaces the model's rule.
    face_threshold : float, optional
        A face farther than this from face space is not a face. It replaces the model's test.
    """

    cropped: bool = False
    min_face: int | None = None
    false_accept_rate: float | None = None
    threshold: float | None = None
    face_threshold: float | None = None

    def __post_init__(self) -> None:
        _check_rate(self.false_accept_rate)
        for threshold in (self.threshold, self.face_threshold):
            if threshold is not None and not threshold >= 0:
                raise InvalidValueError(f"a threshold must be 0 or more, or inf, not {threshold}")

    def updated(self, **keywords: Unpack[OptionKeywords]) -> Self:
        """These options, with every keyword that is not None put in."""
        given: dict[str, Any] = {key: value for key, value in keywords.items() if value is not None}
        return replace(self, **given) if given else self


def _check_rate(rate: float | None) -> None:
    if rate is not None and not 0 < rate < 1:
        raise InvalidValueError(f"the false-accept rate must be between 0 and 1, not {rate}")
