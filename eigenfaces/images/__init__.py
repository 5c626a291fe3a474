"""Files, folders and arrays become upright 8-bit grey arrays."""

from eigenfaces.errors import MissingLibraryError

try:
    import cv2  # noqa: F401
except ImportError as error:
    raise MissingLibraryError(
        f"OpenCV cannot be loaded ({error}). On a slim Linux system it lacks libGL: run "
        "`sudo apt install libgl1 libglib2.0-0` (Fedora: `sudo dnf install mesa-libGL`), or, if "
        "you need no window, replace opencv-python with opencv-python-headless"
    ) from error
