"""The data of ``templates/face_space.js``, which draws a face space in a browser."""

from base64 import b64encode
from typing import Any

import numpy as np

from eigenfaces.arrays import Floats, to_pixels
from eigenfaces.normalization.face import Face
from eigenfaces.recognition.model import Model
from eigenfaces.reports.study import Study

MOST_EIGENFACES = 400
_LIVE_WEIGHTS = 8


def face_space_data(study: Study) -> dict[str, Any]:
    """All that the module needs, ready for `json.dumps`. The module's head describes each key."""
    model = study.model
    shown, picture = model.pixel_subspace.leading(MOST_EIGENFACES), model.normalize(study.face)
    weights = study.weights[:MOST_EIGENFACES].astype(float)
    whole = np.sum((study.vector - model.space.subspace.mean).astype(float) ** 2)
    residuals = np.sqrt(np.maximum(whole - np.cumsum(np.pad(weights**2, (1, 0))), 0))
    scales = np.abs(shown.components).max(axis=1) / 127 + 1e-30
    levels = np.round(shown.components / scales[:, None]).astype(np.int8)
    return {
        "width": picture.shape[1],
        "height": picture.shape[0],
        "mean": _rounded(shown.mean),
        "eigenfaces": b64encode(levels.tobytes()).decode(),
        "scales": scales.tolist(),
        "deviations": np.sqrt(shown.variances).tolist(),
        "face": _rounded(picture.ravel()),
        "weights": weights.tolist(),
        "residuals": residuals.tolist(),
        "people": [{"name": name, "points": each.tolist()} for name, each in study.points.items()],
        "probed": study.probed,
    }


def reconstruction_data(model: Model, face: Face, n_components: int | None) -> dict[str, Any]:
    """A face beside its reconstruction, light enough to send for every frame of a video.

    The pictures are bytes in base64, row by row. The leading `weights` are in standard
    deviations of the training faces.
    """
    subspace, picture = model.space.subspace, model.normalize(face)
    weights = subspace.project(model.space.features.vectors([face])[0])
    used = weights[:n_components]
    return {
        "width": picture.shape[1],
        "height": picture.shape[0],
        "features": model.space.features.kind,
        "face": _as_bytes(picture),
        "rebuilt": _as_bytes(model.pixel_subspace.reconstruct(used)),
        "used": len(used),
        "components": len(weights),
        "weights": _rounded((weights / np.sqrt(subspace.variances))[:_LIVE_WEIGHTS]),
    }


def leading_eigenfaces(model: Model) -> list[str]:
    """The eigenfaces of the weights in `reconstruction_data`, as bytes in base64. Zero is grey."""
    leading = model.eigenfaces[:_LIVE_WEIGHTS]
    return [_as_bytes(0.5 + each / (2 * np.abs(each).max() + 1e-30)) for each in leading]


def _as_bytes(levels: Floats) -> str:
    return b64encode(to_pixels(255 * levels).tobytes()).decode()


def _rounded(levels: Floats) -> list[float]:
    return [round(level, 4) for level in levels.tolist()]
