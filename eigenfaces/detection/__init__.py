"""Finding faces in a grey image, and five landmarks on each."""

import eigenfaces.images  # noqa: F401  (it explains an OpenCV that cannot be loaded)
