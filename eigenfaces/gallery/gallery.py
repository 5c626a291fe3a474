"""The gallery as a program uses it.

Whatever needs images is imported where it is used, so that listing and renaming start at once.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from eigenfaces.errors import InvalidValueError
from eigenfaces.files import PathLike
from eigenfaces.gallery import people
from eigenfaces.gallery.database import Database, revision_of
from eigenfaces.gallery.people import Person, StoredFace
from eigenfaces.recognition.settings import (
    DEFAULT_TOP,
    PRETRAINED,
    InputKeywords,
    OptionKeywords,
    TrainingKeywords,
    TrainingSettings,
    default_method,
)
from eigenfaces.text import clean_name

if TYPE_CHECKING:
    from eigenfaces.gallery.enrollment import Enrolled
    from eigenfaces.gallery.misfiled import LabelWarning
    from eigenfaces.images.read import Source
    from eigenfaces.normalization.face import Face
    from eigenfaces.normalization.subject import Subject
    from eigenfaces.recognition.grouping import FoundFaces, GroupedFace
    from eigenfaces.recognition.match import Match, Verification
    from eigenfaces.recognition.model import Model
    from eigenfaces.recognition.recognizer import Recognizer


class Gallery:
    """People and their faces, in one file that several programs may use at once.

    Only enrolling creates the file. Every change is stored before its call returns.

    Parameters
    ----------
    path : path
    model : Model or path, optional
        A face space to use in place of the gallery's own method.
    """

    def __init__(
        self, path: PathLike = "gallery.db", *, model: Model | PathLike | None = None
    ) -> None:
        self.path = Path(path)
        self._database = Database(self.path)
        self._loaded: dict[bool, tuple[bytes, Recognizer]] = {}
        self._model: Model | None = None
        if model is not None:
            from eigenfaces.recognition.model import reuse

            self._model = reuse(model)
        if self.exists():
            _ = self.revision  # a file that is no gallery is refused at once

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the weights held in memory."""
        self._loaded.clear()

    def exists(self) -> bool:
        """Whether anyone was ever enrolled at this path."""
        return self._database.exists()

    def enroll(
        self,
        name: str,
        images: Source | Iterable[Source | Subject],
        *,
        pick: int | None = None,
        skip_bad: bool = False,
        **options: Unpack[InputKeywords],
    ) -> list[Enrolled]:
        """Add the subject of each image to a person, all in one step.

        Parameters
        ----------
        name : str
        images : a path, a folder or an array, or a list of them
        pick : int, optional
            For one photo of several people: the face's number, from 1, left to right.
        skip_bad : bool
            Store the rest even if some image cannot be used; the results say which.
        **options
            `cropped` and `min_face`, as in `Options`.

        Returns
        -------
        list of Enrolled
            One for each image.

        Raises
        ------
        ImageError, FaceError
            If an image cannot be read, or has no clear subject. Nothing is stored then.
        """
        return self._enroll({name: images}, pick, skip_bad, options)

    def enroll_people(
        self,
        photos: PathLike | Mapping[str, Source | Iterable[Source | Subject]],
        *,
        skip_bad: bool = False,
        **options: Unpack[InputKeywords],
    ) -> list[Enrolled]:
        """`enroll` for a folder of people, a ``path;label`` list, or images by name."""
        return self._enroll(photos, None, skip_bad, options)

    def _enroll(
        self,
        photos: PathLike | Mapping[str, Source | Iterable[Source | Subject]],
        pick: int | None,
        skip_bad: bool,
        options: InputKeywords,
    ) -> list[Enrolled]:
        from eigenfaces.gallery.enrollment import enroll
        from eigenfaces.images.folders import expand, people_in
        from eigenfaces.normalization.normalizer import Normalizer

        normalizer = Normalizer(**options)
        if self._model and not self._model.space.features.aligned and not normalizer.cropped:
            raise InvalidValueError("this model was trained on ready crops: enroll with --cropped")
        named = photos if isinstance(photos, Mapping) else people_in(photos)
        jobs = [(clean_name(name), image) for name in named for image in expand(named[name])]
        if not jobs:
            raise InvalidValueError("there is nothing to enroll: give at least one image")
        if pick is not None and (len(jobs) > 1 or pick < 1):
            raise InvalidValueError("--pick takes one photo, and the number of a face, from 1")
        return enroll(self._database, jobs, normalizer, pick=pick, skip_bad=skip_bad)

    def identify(
        self, image: Source, *, top: int = DEFAULT_TOP, **options: Unpack[OptionKeywords]
    ) -> list[Match]:
        """Name the faces in one image. See `Recognizer.identify`."""
        return self.recognizer(**options).identify(image, top=top)

    def verify(
        self, first: Source, second: Source, **options: Unpack[OptionKeywords]
    ) -> Verification:
        """`eigenfaces.verify`, with this gallery's face network if it has one."""
        from eigenfaces.gallery.fitting import verification_model
        from eigenfaces.recognition.verification import verify

        return verify(
            first, second, model=self._model or verification_model(self._database), **options
        )

    def group(
        self,
        images: Source | Iterable[Source | FoundFaces],
        *,
        features: PathLike | None = None,
        **options: Any,
    ) -> list[GroupedFace]:
        """`eigenfaces.group`, with this gallery's names, and its face network if it has one.

        The gallery need not exist.
        """
        from eigenfaces.gallery.fitting import verification_model
        from eigenfaces.recognition.grouping import group_under
        from eigenfaces.recognition.trainer import ready_model

        model = (
            verification_model(self._database)
            if features is None
            else ready_model(TrainingSettings(features=features))
        )
        recognizer = self.recognizer() if self.exists() and self.people() else None
        return group_under(model, recognizer, images, **options)

    def recognizer(self, **options: Unpack[OptionKeywords]) -> Recognizer:
        """The gallery as it stands now, retrained if need be. It is cheap while nothing changes.

        Parameters
        ----------
        **options
            Any fields of `Options`. The recognizer keeps them.
        """
        from eigenfaces.gallery.cache import load_recognizer
        from eigenfaces.gallery.fitting import current_model

        revision, cropped = self.revision, bool(options.get("cropped"))
        loaded = self._loaded.get(cropped)  # read once: another thread may clear it
        if loaded is None or loaded[0] != revision:
            model = self._model or current_model(self._database, cropped)
            shipped = self._model is None and model.method == PRETRAINED
            loaded = revision, load_recognizer(self._database, model, shipped=shipped)
            self._loaded[cropped] = loaded
        return loaded[1].with_options(**options)

    def train(
        self,
        method: str | None = None,
        *,
        false_accept_rate: float | None = None,
        **settings: Unpack[TrainingKeywords],
    ) -> Model:
        """Use this method from now on. Later changes retrain it by themselves.

        Parameters
        ----------
        method : {"pretrained", "eigen", "fisher", "robust"}, optional
            By default ``pretrained``; or ``eigen``, for features that are not a network.
        features, false_accept_rate, n_components, variance, size, normalize, class_means : optional
            See `TrainingSettings`. The gallery keeps them, and a copy of any network.

        Returns
        -------
        Model

        Raises
        ------
        TooFewFacesError
            If the method needs more people or photos. Nothing is changed then.
        """
        from eigenfaces.gallery.fitting import switch_method

        method = method or default_method(settings.get("features"))
        chosen = TrainingSettings(method, false_accept_rate=false_accept_rate, **settings)
        return switch_method(self._database, chosen)

    def preview(self, settings: TrainingSettings, **options: Unpack[OptionKeywords]) -> Recognizer:
        """What `recognizer` would give after `train` with these settings. The method stays."""
        from eigenfaces.gallery.fitting import preview

        cropped = bool(options.get("cropped"))
        return preview(self._database, settings, cropped).with_options(**options)

    def adjusted_settings(self, **changes: Any) -> TrainingSettings:
        """`settings` with some fields changed and any network in hand, to preview or train."""
        from eigenfaces.gallery.fitting import trainable_settings

        return replace(trainable_settings(self._database), **changes)

    @property
    def revision(self) -> bytes:
        """A token that every change replaces, whichever program makes it."""
        with self._database.reading() as connection:
            return revision_of(connection)

    @property
    def method(self) -> str:
        """The method that the gallery uses."""
        return self.settings.method

    @property
    def settings(self) -> TrainingSettings:
        """All that `train` was last given. A network appears as the name of its file."""
        with self._database.reading() as connection:
            return people.read_settings(connection)

    def people(self) -> list[Person]:
        """Everybody, by name."""
        with self._database.reading() as connection:
            return people.list_people(connection)

    def faces(self, name: str) -> list[StoredFace]:
        """One person's stored faces."""
        with self._database.reading() as connection:
            return people.list_faces(connection, name)

    def crops(self, name: str, most: int | None = None) -> list[Face]:
        """The pictures of one person's faces, oldest first."""
        from eigenfaces.gallery.crops import read_crops

        wanted = [face.id for face in self.faces(name)[:most]]
        return [crop.subject().face for _, crop in read_crops(self._database, wanted)]

    def crop(self, name: str, face: int | None = None) -> Face:
        """The picture of one of a person's faces, by its number in `faces`, or else the oldest."""
        from eigenfaces.gallery.crops import read_crops

        with self._database.reading() as connection:
            wanted = people.chosen_faces(connection, name, face)[:1]
        for _, crop in read_crops(self._database, wanted):
            return crop.subject().face
        raise people.NotEnrolledError(f"that face of {name!r} has just been removed")

    def warnings(self) -> list[LabelWarning]:
        """The faces that may be misfiled or too poor to help, with the notes of `enroll`."""
        from eigenfaces.gallery.misfiled import check_gallery

        return check_gallery(self._database)

    def rename(self, old: str, new: str) -> None:
        """Change a person's name."""
        self._database.change(lambda connection: people.rename(connection, old, new))

    def merge(self, name: str, into: str) -> int:
        """Give all of a person's faces to another, and drop the name. Returns how many."""
        return self._database.change(lambda connection: people.refile(connection, name, into, None))

    def move(self, name: str, other: str, *, face: int) -> None:
        """Refile one of a person's faces, by its number in `faces`, under another name."""
        self._database.change(lambda connection: people.refile(connection, name, other, face))

    def remove(self, name: str, *, face: int | None = None) -> int:
        """Forget a person, or one face, leaving no trace in the file. Returns the faces removed."""
        self.close()
        return self._database.change(lambda connection: people.remove(connection, name, face))

    def export(self, folder: PathLike) -> int:
        """Write every face to a new folder, whole or not at all, and return how many.

        `enroll_people` restores a gallery from it.
        """
        from eigenfaces.gallery.export import export

        return export(self._database, Path(folder))
