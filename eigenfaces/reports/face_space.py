"""The data of ``templates/face_space.js``, which draws a face space in a browser."""

from base64 import b64encode
from typing import Any

import numpy as np

from eigenfaces.arrays import Floats
from eigenfaces.reports.study import Study

MOST_EIGENFACES = 400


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


def _rounded(levels: Floats) -> list[float]:
    return [round(level, 4) for level in levels.tolist()]
