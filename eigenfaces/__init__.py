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
    CalibrationWarning,
    DatasetError,
    EigenfacesError,
    FaceError,
    GalleryError,
    ImageError,
    InvalidValueError,
    MissingLibraryError,
    ModelError,
    OutputError,
    TooFewFacesError,
    VideoError,
)

if TYPE_CHECKING:
    from eigenfaces.detection.geometry import Box
    from eigenfaces.evaluation.dataset import Dataset
    from eigenfaces.evaluation.metrics import RocCurve
    from eigenfaces.evaluation.orl import load_orl
    from eigenfaces.evaluation.result import Difference, Evaluation, Interval, Mistake, Result
    from eigenfaces.evaluation.scores import Score
    from eigenfaces.gallery.enrollment import Enrolled
    from eigenfaces.gallery.gallery import Gallery
    from eigenfaces.gallery.misfiled import LabelWarning
    from eigenfaces.gallery.people import Person, StoredFace
    from eigenfaces.maths.pca import Subspace, fit_pca
    from eigenfaces.normalization.detect import DetectedFace, detect
    from eigenfaces.normalization.face import Face
    from eigenfaces.recognition.grouping import GroupedFace, group
    from eigenfaces.recognition.match import Candidate, Match, Verification
    from eigenfaces.recognition.method import FaceSpace
    from eigenfaces.recognition.model import Model, pretrained_model
    from eigenfaces.recognition.recognizer import Recognizer
    from eigenfaces.recognition.settings import Options, TrainingSettings
    from eigenfaces.recognition.training import train
    from eigenfaces.recognition.verification import verify
    from eigenfaces.reports.contact_sheet import write_groups
    from eigenfaces.reports.drawing import annotate
    from eigenfaces.reports.evaluate import evaluate
    from eigenfaces.video.source import Video, open_video
    from eigenfaces.video.tracker import Sighting, Tracker
    from eigenfaces.video.visits import Event, Visits
    from eigenfaces.video.window import Window

__version__ = "1.1.0"

_HOMES = {
    "Box": "detection.geometry",
    "Candidate": "recognition.match",
    "Dataset": "evaluation.dataset",
    "DetectedFace": "normalization.detect",
    "Difference": "evaluation.result",
    "Enrolled": "gallery.enrollment",
    "Evaluation": "evaluation.result",
    "Event": "video.visits",
    "Face": "normalization.face",
    "FaceSpace": "recognition.method",
    "Gallery": "gallery.gallery",
    "GroupedFace": "recognition.grouping",
    "Interval": "evaluation.result",
    "LabelWarning": "gallery.misfiled",
    "Match": "recognition.match",
    "Mistake": "evaluation.result",
    "Model": "recognition.model",
    "Options": "recognition.settings",
    "Person": "gallery.people",
    "Recognizer": "recognition.recognizer",
    "Result": "evaluation.result",
    "RocCurve": "evaluation.metrics",
    "Score": "evaluation.scores",
    "Sighting": "video.tracker",
    "StoredFace": "gallery.people",
    "Subspace": "maths.pca",
    "Tracker": "video.tracker",
    "TrainingSettings": "recognition.settings",
    "Verification": "recognition.match",
    "Video": "video.source",
    "Visits": "video.visits",
    "Window": "video.window",
    "annotate": "reports.drawing",
    "detect": "normalization.detect",
    "evaluate": "reports.evaluate",
    "fit_pca": "maths.pca",
    "group": "recognition.grouping",
    "load_orl": "evaluation.orl",
    "open_video": "video.source",
    "pretrained_model": "recognition.model",
    "train": "recognition.training",
    "verify": "recognition.verification",
    "write_groups": "reports.contact_sheet",
}

__all__ = [
    "Box",
    "CalibrationWarning",
    "Candidate",
    "Dataset",
    "DatasetError",
    "DetectedFace",
    "Difference",
    "EigenfacesError",
    "Enrolled",
    "Evaluation",
    "Event",
    "Face",
    "FaceError",
    "FaceSpace",
    "Gallery",
    "GalleryError",
    "GroupedFace",
    "ImageError",
    "Interval",
    "InvalidValueError",
    "LabelWarning",
    "Match",
    "MissingLibraryError",
    "Mistake",
    "Model",
    "ModelError",
    "Options",
    "OutputError",
    "Person",
    "Recognizer",
    "Result",
    "RocCurve",
    "Score",
    "Sighting",
    "StoredFace",
    "Subspace",
    "TooFewFacesError",
    "Tracker",
    "TrainingSettings",
    "Verification",
    "Video",
    "VideoError",
    "Visits",
    "Window",
    "annotate",
    "detect",
    "evaluate",
    "fit_pca",
    "group",
    "load_orl",
    "open_video",
    "pretrained_model",
    "train",
    "verify",
    "write_groups",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
