"""The routes that do what ``identify``, ``detect``, ``verify``, ``group`` and ``enroll`` do."""

from typing import Annotated, Any

from fastapi import APIRouter, Query

from eigenfaces.errors import InvalidValueError
from eigenfaces.gallery.enrollment import Enrolled
from eigenfaces.normalization.detect import detect as detect_faces
from eigenfaces.reports import records
from eigenfaces.server import parameters, schemas
from eigenfaces.server.context import Served
from eigenfaces.server.uploads import Images, described

router = APIRouter(tags=["recognition"])


@router.post("/identify", response_model=list[schemas.Identified], openapi_extra=described())
def identify(served: Served, images: Images, query: Annotated[parameters.Identify, Query()]) -> Any:
    """Name every face, largest first. An image with none gives one `not_a_face` record.

    Among several images, one that cannot be read gives an `error` record.
    """
    recognizer = served.gallery.recognizer(**served.options(query))
    answers = (
        recognizer.identify_many(images, top=query.top)
        if len(images) > 1
        else [recognizer.identify(images[0], top=query.top)]
    )
    return [
        records.finite(records.identify_record(image.name, match))
        for matches, image in zip(answers, images, strict=True)
        for match in matches
    ]


@router.post("/detect", response_model=list[schemas.Detected], openapi_extra=described())
def detect(served: Served, images: Images, query: Annotated[parameters.Detect, Query()]) -> Any:
    """List the faces, numbered from left to right."""
    min_face = served.options(query).get("min_face")
    return [
        records.detect_record(image.name, face)
        for image in images
        for face in detect_faces(image, min_face=min_face)
    ]


@router.post("/verify", response_model=schemas.Verified, openapi_extra=described(raw=False))
def verify(served: Served, images: Images, query: Annotated[parameters.Verify, Query()]) -> Any:
    """Say whether the two files of a form show one person."""
    if len(images) != 2:
        raise InvalidValueError("verify takes two images: curl -F first=@FILE -F second=@FILE")
    first, second = images
    verdict = served.gallery.verify(first, second, **served.options(query))
    return records.finite(records.verify_record(first.name, second.name, verdict))


@router.post("/group", response_model=list[schemas.Grouped], openapi_extra=described())
def group(served: Served, images: Images, query: Annotated[parameters.Detect, Query()]) -> Any:
    """Sort the faces by person. A group that the gallery knows bears their name."""
    faces = served.gallery.group(images, min_face=served.options(query).get("min_face"))
    return [records.group_record(face) for face in faces]


@router.post("/enroll", openapi_extra=described())
def enroll(
    served: Served, images: Images, query: Annotated[parameters.Enroll, Query()]
) -> list[Enrolled]:
    """Add the subject of each image to a person, all in one step.

    Among several images, one that cannot be used gives an `error` record, and the rest are stored.
    """
    return served.gallery.enroll(
        query.name,
        images,
        pick=query.pick,
        skip_bad=len(images) > 1,
        cropped=bool(query.cropped),
        min_face=served.options(query).get("min_face"),
    )
