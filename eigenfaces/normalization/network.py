"""A face network's embedding as features, through OpenCV's `dnn` module.

The usual networks (ArcFace, MobileFaceNet, SFace) take one 112×112 RGB face with its landmarks at
standard places. They get the gallery's grey crop in all three channels.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.detection.geometry import CropTemplate, SimilarityTransform
from eigenfaces.errors import ModelError
from eigenfaces.files import PathLike, package_file
from eigenfaces.maths.lda import unit_length
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer

MAX_NETWORK_BYTES = 500 * 2**20

_LANDMARKS = np.array([38.3 + 51.7j, 73.5 + 51.5j, 56 + 71.7j, 41.5 + 92.4j, 70.7 + 92.2j])
TEMPLATE = CropTemplate(112, 112, SimilarityTransform.fit(_LANDMARKS))
_INPUT_SCALES = ((127.5, 128.0), (0.0, 1.0))
"""The two conventions, as the offset and divisor of a grey level: -1 to 1, and 0 to 255."""
_SAME_PERSON, _OTHER_PERSON = 0.6, 0.35
"""A face network puts a face and its dim mirror image above the first cosine, and two clearly
different people below the second, with much room to spare."""


@dataclass(frozen=True, eq=False)
class Network:
    """A face network.

    Attributes
    ----------
    name : str
        The name of its file.
    onnx : array of bytes
        The whole file, so that a model or a gallery does not depend on it.
    offset, divisor : float
        Its input is ``(grey level - offset) / divisor``.
    """

    name: str
    onnx: Pixels
    offset: float
    divisor: float

    @cached_property
    def length(self) -> int:
        """The number of values in an embedding."""
        return self.embed([np.zeros(TEMPLATE[:2], np.uint8)]).size

    def vectors(self, faces: Sequence[Face]) -> Floats:
        """The embeddings of aligned faces, at unit length: (N, length)."""
        if not faces:
            return np.empty((0, self.length), np.float32)
        return self.embed([face.resample(TEMPLATE) for face in faces])

    def embed(self, pictures: Sequence[Pixels]) -> Floats:
        """The unit embeddings of 112×112 grey pictures. Any thread may call it."""
        try:
            net = self._idle.pop()
        except IndexError:  # a net serves one thread at a time
            net = cv2.dnn.readNetFromONNX(self.onnx)
        rows = []
        for picture in pictures:
            levels = (picture.astype(np.float32) - self.offset) / self.divisor
            net.setInput(np.tile(levels, (1, 3, 1, 1)))
            rows.append(net.forward().astype(np.float32).ravel())
        self._idle.append(net)
        return unit_length(np.array(rows))

    @cached_property
    def _idle(self) -> list[cv2.dnn.Net]:
        return []


def read_network(path: PathLike) -> Network:
    """Read an ONNX file, and find its input scale by trying it on two portraits.

    Raises
    ------
    ModelError
        If the file cannot be read, or is not a face network of the usual kind.
    """
    file = Path(path)
    if not file.is_file():
        raise ModelError(f"there is no network file {path}: check the path")
    if file.stat().st_size > MAX_NETWORK_BYTES:
        raise ModelError(f"{path} is over the limit of {MAX_NETWORK_BYTES >> 20} MiB for a network")
    return _try_network(file, file.read_bytes())


@lru_cache(maxsize=1)
def _try_network(path: Path, content: bytes) -> Network:
    onnx = np.frombuffer(content, np.uint8)
    try:
        if not len(onnx) or cv2.dnn.readNetFromONNX(onnx).empty():
            raise cv2.error
    except cv2.error as error:
        raise ModelError(f"{path} is not an ONNX network that OpenCV can read") from error
    faces, margins = _portraits(), {}
    mirrored = [np.ascontiguousarray(face[:, ::-1]) // 2 + 20 for face in faces]
    for scale in _INPUT_SCALES:
        network = Network(path.name, onnx, *scale)
        with suppress(cv2.error), np.errstate(all="ignore"):
            cosines = network.embed(faces) @ network.embed(mirrored).T
            same, other = cosines.diagonal().min(), np.fliplr(cosines).diagonal().max()
            if same > _SAME_PERSON and other < _OTHER_PERSON:
                margins[network] = same - other
    if not margins:
        raise ModelError(
            f"{path} is not a face-recognition network: it must turn a 112×112 RGB face, as "
            "(1, 3, 112, 112) values from -1 to 1 or from 0 to 255, into one vector that tells "
            "people apart"
        )
    return max(margins, key=margins.__getitem__)


def _portraits() -> list[Pixels]:
    """Two people's aligned faces, from the sample data of scikit-image and Matplotlib."""
    from skimage.data import astronaut

    photos = astronaut(), package_file("matplotlib", "mpl-data/sample_data/grace_hopper.jpg")
    return [Normalizer().subject(photo).face.resample(TEMPLATE) for photo in photos]
