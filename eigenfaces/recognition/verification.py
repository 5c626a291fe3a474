"""Whether two faces are one person: identification against a gallery of one."""

from typing import Unpack

import numpy as np

from eigenfaces.arrays import Flags
from eigenfaces.errors import FaceError, InvalidValueError
from eigenfaces.files import PathLike
from eigenfaces.images.read import Source
from eigenfaces.normalization.normalizer import Normalizer, look_like_faces
from eigenfaces.recognition.match import STATUSES, Verification
from eigenfaces.recognition.method import make_templates
from eigenfaces.recognition.model import Model, reuse
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import OptionKeywords, Options, TrainingSettings
from eigenfaces.recognition.templates import Projection, TemplateIndex
from eigenfaces.recognition.trainer import ready_model


def verify(
    first: Source,
    second: Source,
    *,
    model: Model | PathLike | None = None,
    features: PathLike | None = None,
    **options: Unpack[OptionKeywords],
) -> Verification:
    """Say whether two photos show one person, as if only the first were enrolled.

    Parameters
    ----------
    first, second : path or array
        Each photo's subject is its clearly largest face.
    model : Model or path, optional
        A face space to use in place of the shipped one.
    features : "sface" or path, optional
        Or else a face network.
    **options
        Any fields of `Options`.

    Returns
    -------
    Verification

    Raises
    ------
    ImageError, FaceError
        If a photo cannot be read, or has several faces of about one size.
    """
    chosen = Options().updated(**options)
    if model is not None and features is not None:
        raise InvalidValueError("a model has its own features: give only one of the two")
    model = ready_model(TrainingSettings(features=features)) if model is None else reuse(model)
    faces = []
    for source in (first, second):
        try:
            faces.append(Normalizer(chosen.cropped, chosen.min_face).subject(source).face)
        except FaceError as error:
            if error.faces:
                raise
    if len(faces) < 2:
        return Verification("not_a_face", reason="no_face_found")
    faces = model.space.features.prepare(faces)
    return verify_pair(model, model.project_faces(faces), look_like_faces(faces), chosen)


def verify_pair(model: Model, pair: Projection, face_like: Flags, options: Options) -> Verification:
    """Enroll the first of two projected faces, and identify both. The first must pass as a face."""
    index = TemplateIndex(*make_templates(model.space, pair.take([0]), np.zeros(1, int)))
    recognizer = Recognizer(model, [""], index, options)
    nearest, thresholds, (first, second) = recognizer.decide(pair, face_like)
    reason = first if STATUSES[first] == "not_a_face" else second
    return Verification(
        "same"
        if reason is None
        else "different"
        if STATUSES[reason] == "unknown"
        else "not_a_face",
        float(nearest.distances[1, 0]),
        float(thresholds[1]),
        float(pair.face_distances.max()),
        recognizer.face_threshold,
        reason,
    )
