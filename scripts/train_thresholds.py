"""Learn models/thresholds.json: the default thresholds of `eigen`, `fisher` and `robust`.

python scripts/train_thresholds.py DATA

DATA holds orl/, caltech/, yaleb/, lfw/ and cfp/tune/ (see datasets/README.md).
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from eigenfaces.arrays import Integers
from eigenfaces.evaluation.dataset import Dataset, find_subjects
from eigenfaces.images.folders import people_in
from eigenfaces.images.read import label_of, read_photo
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.recognition.settings import TrainingSettings
from pretraining.thresholds import Observations, fit_coefficients, observe

SETS = (
    *(("orl", "whole"), ("cfp/tune", "whole"), ("yaleb", "whole"), ("caltech", "boxes")),
    *(("orl", "aligned"), ("cfp/tune", "aligned"), ("caltech", "aligned"), ("lfw", "aligned")),
    ("yaleb", "frontal"),
)
"""Each folder, and whether a face is aligned, its box cut out, or the whole image. The last set is
whole images too, but only those lit from the front."""
USUAL_SIZES = (2, 3, 5, 9, 17, 20, 30, 70)
SIZES = {"caltech": (2, 3, 5, 7, 9, 11), "lfw": (100, 300, 900)}
"""Numbers of people. Caltech has only 13, and only LFW has enough for the large galleries."""
MOST_PHOTOS = {"lfw": 3}
VARIANTS = {
    TrainingSettings("eigen"): 1,
    TrainingSettings("fisher"): 1,
    TrainingSettings("robust"): 1,
    TrainingSettings("eigen", class_means=True): 0.3,
    TrainingSettings("fisher", class_means=True): 0.3,
    TrainingSettings("eigen", features="hog"): 0.15,
    TrainingSettings("eigen", features="lbp"): 0.15,
    TrainingSettings("fisher", features="lbp"): 0.15,
    TrainingSettings("robust", features="lbp"): 0.15,
    TrainingSettings("robust", features="pixels"): 0.15,
}
"""Each with its share of the galleries."""


def light_angle(file: str) -> float:
    """The degrees between the light and the camera, from the name of a Yale B image; else 0."""
    found = re.search(r"A([+-]\d+)E([+-]\d+)", file)
    angles = np.radians([int(angle) for angle in found.groups()] if found else [0])
    return float(np.degrees(np.arccos(np.cos(angles).prod())))


def read_faces(folder: Path, framing: str) -> tuple[list[Face], Integers]:
    """Strangers come nearest in the gallery's own light, so Yale's side-lit images are left out."""
    people = {name: images for name, images in people_in(folder).items() if len(images) > 1}
    sources = [
        image for images in people.values() for image in images[: MOST_PHOTOS.get(folder.name)]
    ]
    files = list(map(label_of, sources))
    dataset, kept = Dataset("", files, [Path(file).parent.name for file in files], sources), {}
    for place, face in enumerate(
        find_subjects(dataset, Normalizer(framing in ("whole", "frontal"))).faces
    ):
        if face is not None and light_angle(dataset.files[place]) < (
            12.5 if framing == "frontal" else 26
        ):
            if framing == "boxes":
                x, y, width, height = face.box
                face = Face(
                    read_photo(dataset.sources[place]).pixels[y : y + height, x : x + width]
                )
            kept[place] = face
    return list(kept.values()), dataset.labels[list(kept)]


def observe_all(data: Path) -> Iterator[Observations]:
    for folder, framing in SETS:
        faces, labels = read_faces(data / folder, framing)
        for settings, effort in VARIANTS.items():
            print(folder, framing, settings.title, flush=True)
            sizes = SIZES.get(folder, USUAL_SIZES)
            yield observe(faces, labels, settings, sizes, effort)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    default = Path(__file__).parents[1] / "models" / "thresholds.json"
    parser.add_argument("--output", type=Path, default=default)
    options = parser.parse_args()
    with threadpool_limits(1):  # the matrices are small
        table = fit_coefficients(observe_all(options.data))
    lines = (f" {json.dumps(variant)}: {json.dumps(cases)}" for variant, cases in table.items())
    options.output.write_text("{\n" + ",\n".join(lines) + "\n}\n")
