"""Face recognition with eigenfaces.

>>> import eigenfaces as ef
>>> with ef.Gallery("gallery.db") as gallery:
...     gallery.enroll("Ada", ["ada1.jpg", "ada2.heic"])
...     matches = gallery.identify("party.jpg")

Names are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from eigenfaces.errors import (
    DatasetError,
    EigenfacesError,
    FaceError,
    GalleryError,
    ImageError,
    InvalidValueError,
    ModelError,
    OutputError,
    TooFewFacesError,
    VideoError,
)

if TYPE_CHECKING:
    from eigenfaces.evaluation.evaluate import evaluate
    from eigenfaces.gallery.gallery import Gallery
    from eigenfaces.maths.pca import Subspace, fit_pca
    from eigenfaces.recognition.match import Match, Verification
    from eigenfaces.recognition.model import Model
    from eigenfaces.recognition.recognizer import Recognizer
    from eigenfaces.recognition.tasks import train, verify
    from eigenfaces.reports.drawing import annotate
    from eigenfaces.video.source import open_video
    from eigenfaces.video.tracker import Tracker
    from eigenfaces.video.window import Window

__version__ = "1.0.0"

_HOMES = {
    "Gallery": "gallery.gallery",
    "Match": "recognition.match",
    "Model": "recognition.model",
    "Recognizer": "recognition.recognizer",
    "Subspace": "maths.pca",
    "Tracker": "video.tracker",
    "Verification": "recognition.match",
    "Window": "video.window",
    "annotate": "reports.drawing",
    "evaluate": "evaluation.evaluate",
    "fit_pca": "maths.pca",
    "open_video": "video.source",
    "train": "recognition.tasks",
    "verify": "recognition.tasks",
}

__all__ = [
    "DatasetError",
    "EigenfacesError",
    "FaceError",
    "Gallery",
    "GalleryError",
    "ImageError",
    "InvalidValueError",
    "Match",
    "Model",
    "ModelError",
    "OutputError",
    "Recognizer",
    "Subspace",
    "TooFewFacesError",
    "Tracker",
    "Verification",
    "VideoError",
    "Window",
    "annotate",
    "evaluate",
    "fit_pca",
    "open_video",
    "train",
    "verify",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
