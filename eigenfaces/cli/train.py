"""``train``, in both its forms."""

import sys
from typing import TYPE_CHECKING

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say
from eigenfaces.errors import FaceError, ImageError
from eigenfaces.files import MODEL
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.progress import track
from eigenfaces.recognition.methods import PRETRAINED, Recipe
from eigenfaces.text import counted

if TYPE_CHECKING:
    from eigenfaces.images.read import Source
    from eigenfaces.normalization.normalizer import Subject
    from eigenfaces.recognition.model import Model

_FEW_PEOPLE = 15


@click.command(short_help="Choose the gallery's method, or fit a face space to a folder.")
@click.argument("folder", required=False, type=options.PATH, metavar="[DIR]")
@click.option("--method", type=options.METHOD, required=True, help="The method to train.")
@options.space_size
@click.option("--output", type=options.PATH, metavar="FILE", help="With DIR: the model to write.")
@options.gallery
@options.cropped
@options.min_face
def train(
    folder: str | None,
    method: str,
    components: int | None,
    variance: float | None,
    output: str | None,
    gallery_path: str,
    cropped: bool,
    min_face: int | None,
) -> None:
    """Make the gallery use a method from now on; it retrains by itself when people change.

    With DIR, which holds a folder for each person, write a face space for --model FILE instead.

    \b
    Examples:
      eigenfaces train --method eigen --components 50
      eigenfaces train --method pretrained
      eigenfaces train faces/ --method robust --output space.npz
    """
    recipe = Recipe(method, components, variance)
    if (folder is None) != (output is None):
        raise click.UsageError("DIR and --output FILE go together")
    if folder is None or output is None:
        model = Gallery(gallery_path).train(method, n_components=components, variance=variance)
        say(f"{gallery_path} now uses {_summary(model)}.")
        if method != PRETRAINED and model.thresholds.strangers < _FEW_PEOPLE:
            say("With so few people it will often say unknown; `pretrained` suits a small gallery.")
    elif method == PRETRAINED:
        raise click.UsageError("`pretrained` is already trained: choose eigen, fisher or robust")
    else:
        sys.exit(_train_folder(folder, recipe, output, cropped, min_face))


def _train_folder(
    folder: str, recipe: Recipe, output: str, cropped: bool, min_face: int | None
) -> int:
    from eigenfaces.evaluation.dataset import Dataset
    from eigenfaces.normalization.normalizer import Normalizer
    from eigenfaces.parallel import map_each
    from eigenfaces.recognition.tasks import train_subjects

    dataset, normalizer = Dataset.from_folder(folder), Normalizer(cropped, min_face)
    options.check_output(output, MODEL, dataset.sources)

    def find(source: "Source") -> "Subject | Exception":
        try:
            return normalizer.checked_subject(source)
        except (ImageError, FaceError) as error:
            return error.with_traceback(None)

    subjects, names = [], []
    found = track(map_each(find, dataset.sources), "Finding faces", len(dataset.sources))
    for subject, name in zip(found, dataset.names, strict=True):
        if isinstance(subject, Exception):
            say(f"Not used: {subject}")
        else:
            subjects.append(subject)
            names.append(name)
    model = train_subjects(subjects, names, recipe).model
    model.save(output)
    failed = len(dataset.names) - len(names)
    faces = f"{counted(len(names), 'face')} of {len(set(names))} people"
    say(f"Wrote {output}: {_summary(model)}, from {faces}{f'; {failed} failed' * bool(failed)}.")
    return 1 if failed else 0


def _summary(model: "Model") -> str:
    return f"{model.method}, with {counted(model.space.size, 'weight')} a face"
