"""The exceptions the library raises. Every message says what to change."""

from typing import Self


class EigenfacesError(Exception):
    """Base of every error that this package raises on purpose."""

    def detached(self) -> Self:
        """This error without its traceback and causes, whose frames may hold a whole photo."""
        self.__cause__ = self.__context__ = None
        return self.with_traceback(None)


class MissingLibraryError(EigenfacesError, ImportError):
    """A library that this package needs cannot be loaded."""


class InvalidValueError(EigenfacesError, ValueError):
    """An argument is outside its valid range."""


class TooFewFacesError(InvalidValueError):
    """There is too little data to train or calibrate a method."""


class ImageError(EigenfacesError):
    """An image cannot be read."""


class UnfitError(ImageError):
    """A reason not to read an image, to which the reader adds the image's name."""


class FaceError(EigenfacesError):
    """An image that must show one face shows none, or has no clear subject."""

    def __init__(self, message: str, faces: int = 0) -> None:
        super().__init__(message)
        self.faces = faces


class ModelError(EigenfacesError):
    """A model file cannot be read or used."""


class GalleryError(EigenfacesError):
    """A gallery cannot be opened, read or changed."""


class DatasetError(EigenfacesError):
    """A data set cannot be found, fetched or split."""


class OutputError(EigenfacesError):
    """A result cannot be written where it was asked for."""


class VideoError(EigenfacesError):
    """A camera, a stream, a video file or a window cannot be used."""


class CalibrationWarning(UserWarning):
    """A false-accept rate lies beyond those at which the thresholds were measured."""
