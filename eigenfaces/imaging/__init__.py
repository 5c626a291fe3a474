"""The normalization stage: read, detect, align, describe. An image becomes a vector."""

from eigenfaces.errors import MissingLibraryError

try:
    import cv2  # noqa: F401
except ImportError as error:
    raise MissingLibraryError(
        f"OpenCV cannot be loaded ({error}). On a slim Linux system it lacks libGL: run "
        "`sudo apt install libgl1 libglib2.0-0` (Fedora: `sudo dnf install mesa-libGL`), or, if "
        "you need no window, replace opencv-python with opencv-python-headless"
    ) from error
