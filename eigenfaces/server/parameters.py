"""The query parameters of the routes. They bear the names of the commands' options."""

from collections.abc import Iterable
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, Field

from eigenfaces.normalization.normalizer import LEAST_MIN_FACE
from eigenfaces.recognition.settings import CONTRASTS, DEFAULT_TOP, FEATURES, METHODS

_LARGEST = 10**6
"""No count or width makes sense beyond this, and a far larger one would overflow."""


def _one_of(choices: Iterable[str]) -> Any:
    return Field(None, pattern=f"^({'|'.join(choices)})$")


class Parameters(BaseModel, extra="forbid"):
    """A misspelled parameter is refused, since passing over ``face`` would remove a person."""

    def given(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of these parameters that the request gives."""
        return self.model_dump(include=set(names), exclude_none=True)


Nothing = Annotated[Parameters, Query()]
"""The query of a route that has no parameters, and so refuses any."""


class Upload(Parameters):
    file: str = Field(
        default="image", max_length=1000, description="What to call an image in the body."
    )


class Searching(Parameters):
    min_face: int | None = Field(
        None, ge=LEAST_MIN_FACE, le=_LARGEST, description="The narrowest face to look for, in px."
    )


class Cropping(Parameters):
    cropped: bool | None = Field(None, description="Each image is one face: do not detect.")


class Rate(Parameters):
    false_accept_rate: float | None = Field(
        None, gt=0, lt=1, description="The share of strangers' faces that may get a name."
    )


class Thresholds(Rate):
    threshold: float | None = Field(
        None, ge=0, description="A face farther than this from everybody is unknown; may be inf."
    )
    face_threshold: float | None = Field(
        None, ge=0, description="An image farther than this from face space is no face; may be inf."
    )


class Named(Parameters):
    name: str = Field(description="A person's name.")


class OneFace(Parameters):
    face: int | None = Field(None, description="The `id` of one of the person's faces.")


class Detect(Upload, Searching):
    pass


class Verify(Searching, Cropping, Thresholds):
    pass


class Identify(Upload, Verify):
    top: int = Field(DEFAULT_TOP, ge=1, le=_LARGEST, description="How many near people to list.")


class Enroll(Named, Detect, Cropping):
    pick: int | None = Field(None, ge=1, description="Take the face that `detect` numbers so.")


class People(Parameters):
    name: str | None = Field(None, description="List this person's faces instead.")


class NamedFace(Named, OneFace):
    pass


class Picture(NamedFace):
    revision: str | None = Field(
        None, description="Any text. A page changes it so that the browser fetches anew."
    )


class Rename(Parameters):
    old: str
    new: str


class Merge(Named):
    into: str = Field(description="The enrolled person who gets the faces.")


class Move(Named):
    face: int = Field(description="The `id` of the face.")
    other: str = Field(description="The person who gets it, who may be new.")


class Train(Rate):
    """Features are never a network's here, since that would name a path or start a download."""

    method: str | None = _one_of(METHODS)
    components: int | None = Field(None, ge=1, le=_LARGEST, description="Eigenfaces to keep.")
    variance: float | None = Field(None, gt=0, le=1, description="Or the share of the variance.")
    features: str | None = _one_of(FEATURES)
    size: str | None = Field(None, description="The size of a face, as in 46x56.")
    normalize: str | None = _one_of(CONTRASTS)
    class_means: bool | None = None

    def changes(self) -> dict[str, Any]:
        """The fields of `TrainingSettings` that the request sets."""
        changes = self.given(set(Train.model_fields) - {"components"})
        if (self.components, self.variance) != (None, None):  # either replaces the other
            changes |= {"n_components": self.components, "variance": self.variance}
        return changes


class Try(Train, Thresholds):
    pass


class Explore(Try, Detect):
    pass


class Watch(Searching, Thresholds):
    enroll: str | None = Field(None, description="Enroll the one face in sight under this name.")


class Frame(Parameters):
    components: int | None = Field(None, ge=0, le=_LARGEST, description="Eigenfaces to rebuild by.")
