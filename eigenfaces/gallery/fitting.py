"""A face space fitted to the gallery's own faces: kept until they change, then fitted afresh."""

import sqlite3
from dataclasses import replace
from functools import partial
from pathlib import Path

from eigenfaces.errors import InvalidValueError
from eigenfaces.gallery.cache import load_recognizer
from eigenfaces.gallery.crops import Crop, all_faces, any_aligned, read_crops
from eigenfaces.gallery.database import Database, revision_of
from eigenfaces.gallery.people import read_settings, write_settings
from eigenfaces.gallery.spaces import keep_fitted, keep_network, read_fitted, read_network_model
from eigenfaces.normalization.features import NETWORK
from eigenfaces.normalization.subject import Subject
from eigenfaces.parallel import map_each
from eigenfaces.progress import track
from eigenfaces.recognition.model import Model, pretrained_model
from eigenfaces.recognition.network_model import network_model
from eigenfaces.recognition.recognizer import Recognizer
from eigenfaces.recognition.settings import PRETRAINED, TrainingSettings
from eigenfaces.recognition.trainer import network_of, ready_model, with_rate
from eigenfaces.recognition.training import train_subjects


def current_model(database: Database, cropped: bool) -> Model:
    """The model of the gallery's method. Crops are taken as they are only if all are crops."""
    return database.despite_damage(partial(_read_or_fit, database, cropped))


def _read_or_fit(database: Database, cropped: bool, cache: bool) -> Model:
    with database.reading(cache=cache) as connection:
        settings = read_settings(connection)
        if settings.method == PRETRAINED:
            return _ready_model(connection, settings)
        settings = _with_network(connection, settings)
        aligned = not cropped or settings.kind == NETWORK or any_aligned(connection)
        if stored := read_fitted(connection, aligned):
            return stored
        revision, faces = revision_of(connection), all_faces(connection)
    # People may have left since the number of eigenfaces was chosen.
    model = _fit(database, faces, within_reach(settings, len(faces)), aligned).model
    database.cache(revision, partial(keep_fitted, model=model))
    return model


def within_reach(settings: TrainingSettings, faces: int) -> TrainingSettings:
    """The settings, with no more eigenfaces than this many faces can give."""
    if settings.n_components is None:
        return settings
    return replace(settings, n_components=min(settings.n_components, max(faces - 1, 1)))


def trainable_settings(database: Database) -> TrainingSettings:
    """The gallery's settings, with its face network itself in place of the name of its file."""
    with database.reading() as connection:
        return _with_network(connection, read_settings(connection))


def _with_network(connection: sqlite3.Connection, settings: TrainingSettings) -> TrainingSettings:
    if settings.kind != NETWORK:
        return settings
    return replace(settings, features=read_network_model(connection).space.features.network)


def preview(database: Database, settings: TrainingSettings, cropped: bool) -> Recognizer:
    """Everybody under these settings, which the gallery does not adopt."""
    if settings.method == PRETRAINED:
        return load_recognizer(database, ready_model(settings), shipped=True)
    with database.reading() as connection:
        faces, aligned = all_faces(connection), not cropped or any_aligned(connection)
    return _fit(database, faces, within_reach(settings, len(faces)), aligned)


def switch_method(database: Database, settings: TrainingSettings) -> Model:
    """Use these settings from now on, if they can be trained on the gallery as it stands."""
    if callable(settings.features):
        raise InvalidValueError("a gallery cannot store a function: give it to `eigenfaces.train`")
    with database.reading() as connection:
        revision, faces = revision_of(connection), all_faces(connection)
        aligned = any_aligned(connection)
    network, stored = None, settings
    if settings.kind == NETWORK:
        source = network_of(settings)
        network = network_model(source)
        stored = replace(settings, features=Path(source.name).with_suffix(".onnx").name)
        settings = replace(settings, features=source)
    fitted = None
    if settings.method != PRETRAINED:
        fitted = _fit(database, faces, settings, aligned).model

    def switch(connection: sqlite3.Connection) -> None:
        write_settings(connection, stored)
        keep_network(connection, network)
        if fitted and revision_of(connection) == revision:
            keep_fitted(connection, fitted)

    database.change(switch)
    return fitted or with_rate(network or pretrained_model(), settings)


def verification_model(database: Database) -> Model:
    """The model for faces that are not enrolled: the gallery's network, or the shipped model."""
    if not database.exists():
        return pretrained_model()
    with database.reading() as connection:
        return _ready_model(connection, read_settings(connection))


def _ready_model(connection: sqlite3.Connection, settings: TrainingSettings) -> Model:
    model = read_network_model(connection) if settings.kind == NETWORK else pretrained_model()
    return with_rate(model, settings)


def _fit(
    database: Database, faces: list[tuple[int, str]], settings: TrainingSettings, aligned: bool
) -> Recognizer:
    names = dict(faces)
    crops = dict(read_crops(database, names))

    def decode(crop: Crop) -> Subject:
        subject = crop.subject()
        return subject._replace(face=subject.face.aligned()) if aligned else subject

    subjects = list(track(map_each(decode, crops.values()), "Reading faces", len(crops)))
    return train_subjects(subjects, [names[face] for face in crops], settings)
