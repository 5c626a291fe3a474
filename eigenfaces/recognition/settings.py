"""What a user can choose, each held in one record. Nothing here needs NumPy."""

import os
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypedDict, Unpack

from eigenfaces.errors import CalibrationWarning, InvalidValueError

if TYPE_CHECKING:
    from eigenfaces.normalization.network import Network

FeatureChoice: TypeAlias = "str | os.PathLike[str] | Callable[[Any], Any] | Network"

PRETRAINED = "pretrained"
FEATURES = ("pixels", "hog", "lbp")
SFACE = "sface"
CONTRASTS = ("none", "stretch", "equalize")
DEFAULT_FALSE_ACCEPT_RATE = 0.01
CALIBRATED_RATES = (0.001, 0.01, 0.1, 0.3)
"""The false-accept rates at which thresholds are learned. Beyond them they are extrapolated."""
DEFAULT_TOP = 3
MIN_SIDE, MAX_SIDE = 4, 512


@dataclass(frozen=True)
class Method:
    """What sets one method apart. The numbers were tuned on ORL, Caltech, Yale B and LFW.

    Attributes
    ----------
    features : {"pixels", "hog"}
        Those that it takes unless told otherwise.
    components : int
        How many eigenfaces to keep unless told otherwise, if the data has that many.
    shrinkage : float or None
        That of the LDA which follows PCA; None for no LDA.
    residual_weight : float
        How much the distance from face space counts after LDA; see `Discriminant`.
    unit_length : bool
        Whether weights are scaled to length one, and a probe is compared with each person's mean.
    """

    features: str
    components: int
    shrinkage: float | None = None
    residual_weight: float = 0
    unit_length: bool = False


METHODS = {
    "eigen": Method("pixels", components=80),
    "fisher": Method("pixels", components=300, shrinkage=0.2, residual_weight=0.5),
    "robust": Method("hog", components=600, shrinkage=0.05, residual_weight=1.5, unit_length=True),
    PRETRAINED: Method("hog", components=1500, shrinkage=0.08, unit_length=True),
}


class TrainingKeywords(TypedDict, total=False):
    """The fields of `TrainingSettings` that shape a face space, as keywords."""

    n_components: int | None
    variance: float | None
    size: tuple[int, int] | str | None
    normalize: str | None
    class_means: bool
    features: "FeatureChoice | None"


@dataclass(frozen=True)
class TrainingSettings:
    """What to train. None stands for the method's default.

    Attributes
    ----------
    method : {"pretrained", "eigen", "fisher", "robust"}
    n_components, variance : optional
        How many eigenfaces to keep: a count, or a share of the variance.
    size : (width, height) or "WxH", optional
        The size of the normalized picture; by default 46×56.
    normalize : {"stretch", "equalize", "none"}, optional
        How its grey levels are normalized; by default ``"stretch"``.
    class_means : bool
        Compare a probe with each person's mean weights, and not with each face's.
    false_accept_rate : float, optional
        The share of strangers' faces that the model's threshold lets pass; by default 0.01.
    features : {"pixels", "hog", "lbp", "sface"}, path or callable, optional
        What a face becomes. A path is a face network in ONNX format, which ``pretrained`` takes as
        it is. A function is given the normalized picture, with levels from 0 to 1.
    """

    method: str = PRETRAINED
    n_components: int | None = None
    variance: float | None = None
    size: tuple[int, int] | str | None = None
    normalize: str | None = None
    class_means: bool = False
    false_accept_rate: float | None = None
    features: "FeatureChoice | None" = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InvalidValueError(
                f"there is no method {self.method!r}: choose from {', '.join(METHODS)}"
            )
        if self.method == PRETRAINED and (self.n_components, self.variance) != (None, None):
            raise InvalidValueError(
                "the components of `pretrained` are fixed: choose eigen, fisher or robust"
            )
        if self.method == PRETRAINED and self.kind not in ("hog", "network"):
            raise InvalidValueError(
                "`pretrained` takes its own features or a network's: choose eigen, fisher or robust"
            )
        if not self.takes_size and (self.size or self.normalize):
            raise InvalidValueError(
                f"{self.kind} features have their own size and normalization: "
                "choose eigen or fisher, on pixels"
            )
        if self.normalize not in (None, *CONTRASTS):
            raise InvalidValueError(
                f"there is no normalization {self.normalize!r}: choose from {', '.join(CONTRASTS)}"
            )
        _check_rate(self.false_accept_rate)
        object.__setattr__(self, "size", self.sides)

    @property
    def kind(self) -> str:
        """The kind of features: one of `FEATURES`, ``"network"`` or ``"function"``."""
        return (
            kind_of(self.features) if self.features is not None else METHODS[self.method].features
        )

    @property
    def title(self) -> str:
        """The method, with the features if they were chosen."""
        if self.features is None:
            return self.method
        name = getattr(self.features, "__name__", getattr(self.features, "name", self.features))
        return f"{self.method} on {PurePath(str(name)).name}"

    @property
    def takes_size(self) -> bool:
        """Whether the features come from the picture that `size` and `normalize` shape."""
        return self.kind not in ("hog", "network")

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


def kind_of(features: FeatureChoice) -> str:
    """Sort a choice of features into one of `FEATURES`, ``"network"`` or ``"function"``."""
    if callable(features):
        return "function"
    if not isinstance(features, str) or features == SFACE or features.lower().endswith(".onnx"):
        return "network"
    if features not in FEATURES:
        raise InvalidValueError(
            f"there are no features {features!r}: choose from {', '.join(FEATURES)}, {SFACE}, "
            "or a network's file, whose name ends in .onnx"
        )
    return features


def default_method(features: "FeatureChoice | None") -> str:
    """A network needs no training. Any other features that are chosen get the textbook method."""
    return PRETRAINED if features is None or kind_of(features) == "network" else "eigen"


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
    if rate is None:
        return
    if not 0 < rate < 1:
        raise InvalidValueError(f"the false-accept rate must be between 0 and 1, not {rate}")
    least, *_, most = CALIBRATED_RATES
    if not least <= rate <= most:
        warnings.warn(
            f"a false-accept rate of {rate:g} is beyond the calibration, which covers {least:g} to "
            f"{most:g}: the true rate may differ widely, so measure it with `eigenfaces evaluate`",
            CalibrationWarning,
            stacklevel=1,
        )
