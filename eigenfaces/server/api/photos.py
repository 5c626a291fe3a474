"""The routes with which a page names faces in many photos, while the server keeps none.

`scan` hands each face back as a small crop. The page keeps the crops, and sends them to `review`
when the gallery has changed, or to `enroll` to name them.
"""

from base64 import b64encode
from collections import defaultdict
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query

from eigenfaces.errors import TooFewFacesError
from eigenfaces.gallery.database import EmptyGalleryError
from eigenfaces.images.read import power_of_two, read_photo
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.grouping import FoundFaces
from eigenfaces.recognition.match import Match
from eigenfaces.reports.pictures import picture_address
from eigenfaces.reports.records import as_record, finite, identify_record
from eigenfaces.server import parameters, schemas
from eigenfaces.server.context import Context, Served
from eigenfaces.server.uploads import Images, described, only

router = APIRouter(tags=["the app"])

_PREVIEW_SIDE = 1024


@router.post("/scan", response_model=schemas.Scanned, openapi_extra=described())
def scan(served: Served, images: Images, query: Annotated[parameters.Detect, Query()]) -> Any:
    """Identify the faces of one photo, from left to right, with their crops and a preview."""
    image = only(images)
    subjects = Normalizer(min_face=served.options(query).get("min_face")).every_subject(image)
    matches = _identify(served, [subject.face for subject in subjects])
    photo = read_photo(image, _preview_zoom, color=True)
    return {
        "width": photo.shape[1],
        "height": photo.shape[0],
        "preview": picture_address(photo.pixels, _PREVIEW_SIDE),
        "faces": [
            finite(identify_record(image.name, match)) | {"crop": b64encode(each.to_png()).decode()}
            for each, match in zip(subjects, matches, strict=True)
        ],
    }


@router.post("/review", response_model=list[schemas.Reviewed], openapi_extra=described(raw=False))
def review(served: Served, images: Images, _: parameters.Nothing) -> Any:
    """Identify crops from `scan` again, and group those that are unknown.

    Give the crops of one photo the same file name, and they are never put in one group.
    """
    subjects = [Normalizer().subject(image) for image in images]
    matches = _identify(served, [subject.face for subject in subjects])
    unknown: dict[str, list[int]] = defaultdict(list)
    for place, (image, match) in enumerate(zip(images, matches, strict=True)):
        if match.status == "unknown":
            unknown[image.name].append(place)
    photos = [FoundFaces(name, [subjects[n] for n in places]) for name, places in unknown.items()]
    places = [place for each in unknown.values() for place in each]
    groups = {n: face.group for n, face in zip(places, served.gallery.group(photos), strict=True)}
    return [
        finite(as_record(match)) | {"box": None, "group": groups.get(place)}
        for place, match in enumerate(matches)
    ]


@router.get("/samples")
def samples(served: Served, _: parameters.Nothing) -> dict[str, str]:
    """The photos to try under `--demo`, as `data:` addresses by file name."""
    photos = served.demo.samples if served.demo else {}
    return {name: picture_address(pixels) for name, pixels in photos.items()}


def _identify(served: Context, faces: list[Face]) -> list[Match]:
    """A gallery that cannot name anybody yet is no error here, since this is how one is begun."""
    with suppress(EmptyGalleryError, TooFewFacesError):
        return served.gallery.recognizer(**served.options()).identify_faces(faces)
    return [Match("unknown", box=f.box, reason="nobody_enrolled", number=f.number) for f in faces]


def _preview_zoom(short: int, long: int) -> int:
    """The greatest power of two by which a photo can shrink and still fill the preview."""
    return power_of_two(min(long // _PREVIEW_SIDE, short))
