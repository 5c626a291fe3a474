"""The routes that list, change and export the people.

A name is a query parameter, where any text is safe. The two routes that take it in the path serve
all names but ``.`` and ``..``, which clients remove from a path.
"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import cv2
from fastapi import APIRouter, Query, Response

from eigenfaces.gallery.misfiled import LabelWarning
from eigenfaces.gallery.people import Person, StoredFace
from eigenfaces.server import parameters, schemas
from eigenfaces.server.context import Served
from eigenfaces.text import clean_name

router = APIRouter(tags=["people"])


def _file_of(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


@router.get("/people")
def people(
    served: Served, query: Annotated[parameters.People, Query()]
) -> list[Person] | list[StoredFace]:
    """List everybody by name, or one person's faces."""
    if query.name is not None:
        return served.gallery.faces(query.name)
    return served.gallery.people() if served.gallery.exists() else []


@router.get("/people/{name:path}")
def faces(served: Served, name: str, _: parameters.Nothing) -> list[StoredFace]:
    """List one person's faces, oldest first."""
    return served.gallery.faces(name)


@router.get("/crop", **_file_of("image/png"))
def crop(served: Served, query: Annotated[parameters.Picture, Query()]) -> Response:
    """The picture of a stored face; with no `face`, of the person's oldest."""
    face = served.gallery.crop(query.name, query.face)
    return Response(cv2.imencode(".png", face.crop)[1].tobytes(), media_type="image/png")


@router.get("/warnings")
def warnings(served: Served, _: parameters.Nothing) -> list[LabelWarning]:
    """List the stored faces that may be misfiled, or too poor to help."""
    return served.gallery.warnings() if served.gallery.exists() else []


@router.post("/rename")
def rename(served: Served, query: Annotated[parameters.Rename, Query()]) -> schemas.Changed:
    """Change a person's name. A name that is taken is refused."""
    count = len(served.gallery.faces(query.old))
    served.gallery.rename(query.old, query.new)
    return schemas.Changed(name=clean_name(query.new), faces=count)


@router.post("/merge")
def merge(served: Served, query: Annotated[parameters.Merge, Query()]) -> schemas.Changed:
    """Give all the faces of one person to another, and drop the first name."""
    count = served.gallery.merge(query.name, query.into)
    return schemas.Changed(name=clean_name(query.into), faces=count)


@router.post("/move")
def move(served: Served, query: Annotated[parameters.Move, Query()]) -> schemas.Changed:
    """Refile one face under another name."""
    served.gallery.move(query.name, query.other, face=query.face)
    return schemas.Changed(name=clean_name(query.other), faces=1)


@router.post("/remove")
def remove(served: Served, query: Annotated[parameters.NamedFace, Query()]) -> schemas.Changed:
    """Forget a person, or one of their faces, for good. It does not ask first."""
    return delete(served, query.name, query)


@router.delete("/people/{name:path}")
def delete(
    served: Served, name: str, query: Annotated[parameters.OneFace, Query()]
) -> schemas.Changed:
    """The same as `remove`."""
    count = served.gallery.remove(name, face=query.face)
    return schemas.Changed(name=clean_name(name), faces=count)


@router.get("/export", **_file_of("application/zip"))
def export(served: Served, _: parameters.Nothing) -> Response:
    """Every stored face, in a ZIP file. Once unpacked, `enroll --people` restores it."""
    with TemporaryDirectory(prefix="eigenfaces-export-") as scratch:
        served.gallery.export(folder := Path(scratch, "people"))
        archive = Path(shutil.make_archive(str(folder), "zip", folder)).read_bytes()
    saved_as = {"Content-Disposition": 'attachment; filename="eigenfaces-export.zip"'}
    return Response(archive, headers=saved_as, media_type="application/zip")
