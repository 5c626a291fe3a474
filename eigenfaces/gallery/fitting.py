"""A face space fitted to the gallery's own faces: kept until they change, then fitted afresh."""

import sqlite3
from dataclasses import replace
from functools import partial
from pathlib import Path

from eigenfaces.errors import InvalidValueError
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
from eigenfaces.recognition.settings import PRETRAINED, TrainingSettings
from eigenfaces.recognition.trainer import network_of, with_rate
from eigenfaces.recognition.training import train_subjects


def current_model(database: Database, cropped: bool) -> Model:
    """The model of the gallery's method. Crops are taken as they are only if all are crops."""
    return database.despite_damage(partial(_read_or_fit, database, cropped))


def _read_or_fit(database: Database, cropped: bool, cache: bool) -> Model:
    with database.reading(cache=cache) as connection:
        settings = read_settings(connection)
        if settings.method == PRETRAINED:
            return _ready_model(connection, settings)
        if uses_network := settings.kind == NETWORK:
            settings = replace(
                settings, features=read_network_model(connection).space.features.network
            )
        aligned = not cropped or uses_network or any_aligned(connection)
        if stored := read_fitted(connection, aligned):
            return stored
        revision, faces = revision_of(connection), all_faces(connection)
    if settings.n_components is not None:  # people may have left since the count was chosen
        settings = replace(
            settings, n_components=min(settings.n_components, max(len(faces) - 1, 1))
        )
    model = _fit(database, faces, settings, aligned)
    database.cache(revision, partial(keep_fitted, model=model))
    return model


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
    fitted = None if settings.method == PRETRAINED else _fit(database, faces, settings, aligned)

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
) -> Model:
    names = dict(faces)
    crops = dict(read_crops(database, names))

    def decode(crop: Crop) -> Subject:
        subject = crop.subject()
        return subject._replace(face=subject.face.aligned()) if aligned else subject

    subjects = list(track(map_each(decode, crops.values()), "Reading faces", len(crops)))
    return train_subjects(subjects, [names[face] for face in crops], settings).model
