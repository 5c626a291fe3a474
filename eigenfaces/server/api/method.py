"""The routes that tell, try and change the gallery's method."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Query

from eigenfaces import __version__
from eigenfaces.evaluation.holdout import hold_out
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.recognition.settings import TrainingSettings
from eigenfaces.reports.face_space import face_space_data
from eigenfaces.reports.records import as_record, finite, train_record
from eigenfaces.reports.study import study_gallery
from eigenfaces.reports.verdict import verdict
from eigenfaces.server import parameters, schemas
from eigenfaces.server.context import Served
from eigenfaces.server.uploads import MAX_BYTES, MAX_FILES, AnyImages, described, only
from eigenfaces.text import printable

router = APIRouter(tags=["method"])


@router.get("/status")
def status(served: Served, _: parameters.Nothing) -> dict[str, Any]:
    """The gallery's settings and the server's limits. Every change gives a new `revision`."""
    gallery, exists = served.gallery, served.gallery.exists()
    settings = gallery.settings if exists else TrainingSettings()
    return {
        "version": __version__,
        "gallery": printable(gallery.path.name),
        "revision": gallery.revision.hex() if exists else None,
        "title": settings.title,
        "settings": asdict(settings),
        "options": finite(served.options()),
        "demo": served.demo and {"credit": served.demo.credit},
        "limits": {"bytes": MAX_BYTES, "files": MAX_FILES},
    }


@router.post("/train", response_model=schemas.Trained)
def train(served: Served, query: Annotated[parameters.Train, Query()]) -> Any:
    """Make the gallery use a method from now on. With no `method`, adjust the one that it has."""
    model = served.gallery.train(**vars(_settings(served.gallery, query)))
    return finite(train_record(model))


@router.post("/face-space", openapi_extra=described(required=False))
def face_space(
    served: Served, images: AnyImages, query: Annotated[parameters.Explore, Query()]
) -> dict[str, Any]:
    """What `explain` draws, under any settings of `train`. The gallery's method is not changed.

    It follows the largest face of an image, if one is sent, and otherwise an enrolled face.
    """
    settings = _settings(served.gallery, query) if query.changes() else None
    image = only(images) if images else None
    study = study_gallery(served.gallery, image, settings, **served.options(query))
    space = study.model.space
    return {
        "method": study.model.method,
        "features": space.features.kind,
        "weights": space.size,
        "variance": float(space.subspace.variances.sum() / space.subspace.total_variance),
        "verdict": study.match and finite(as_record(study.match)),
        "explanation": study.match and verdict(study.match),
        "face_space": face_space_data(study),
    }


@router.get("/holdout")
def holdout(served: Served, query: Annotated[parameters.Try, Query()]) -> list[schemas.HeldOut]:
    """Test any settings of `train`, and any thresholds, on faces held out of the gallery."""
    faces = hold_out(served.gallery, _settings(served.gallery, query), **served.options(query))
    return [
        schemas.HeldOut(**finite(as_record(match)), person=name, member=member)
        for name, member, match in faces
    ]


def _settings(gallery: Gallery, query: parameters.Train) -> TrainingSettings:
    changes = query.changes()
    return TrainingSettings(**changes) if query.method else gallery.adjusted_settings(**changes)
