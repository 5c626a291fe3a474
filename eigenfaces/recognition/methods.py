"""The four methods, as settings of one trainer."""

from dataclasses import dataclass

from eigenfaces.errors import InvalidValueError


@dataclass(frozen=True)
class Method:
    """What sets one method apart.

    Attributes
    ----------
    gradients : bool
        Faces are gradient maps, weights have unit length, and a probe is compared with each
        person's mean. Else faces are pixels, and a probe is compared with each face.
    components : int
        How many eigenfaces to keep unless told otherwise, if the data has that many.
    shrinkage : float or None
        That of the discriminant which follows PCA; None for no discriminant.
    """

    name: str
    gradients: bool
    components: int
    shrinkage: float | None


PRETRAINED = "pretrained"
METHODS = {
    method.name: method
    for method in (
        Method("eigen", gradients=False, components=80, shrinkage=None),
        Method("fisher", gradients=False, components=300, shrinkage=0.2),
        Method("robust", gradients=True, components=600, shrinkage=0.2),
        Method(PRETRAINED, gradients=True, components=1000, shrinkage=0.1),
    )
}
DEFAULT_FALSE_ACCEPT_RATE = 0.01
DEFAULT_TOP = 3


@dataclass(frozen=True)
class Recipe:
    """A method's name, and how many eigenfaces it keeps: a count, a share, or the default."""

    method: str = PRETRAINED
    n_components: int | None = None
    variance: float | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InvalidValueError(
                f"there is no method {self.method!r}: choose from {', '.join(METHODS)}"
            )
        if self.method == PRETRAINED and (self.n_components, self.variance) != (None, None):
            raise InvalidValueError(
                "the components of `pretrained` are fixed: choose eigen, fisher or robust"
            )
