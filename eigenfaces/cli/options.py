"""Options that mean the same in every command that takes them."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import click

from eigenfaces.errors import OutputError
from eigenfaces.files import Kind, check_replaceable
from eigenfaces.recognition.settings import CONTRASTS, METHODS

_Command = TypeVar("_Command", bound=Callable[..., Any])

PATH = click.Path(readable=False)
"""Completes as a path in a shell. The library, not click, says what is wrong with one."""


class _Image(click.Path):
    """A path, or ``-`` for an image on stdin."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value != "-":
            return super().convert(value, param, ctx)
        from eigenfaces.images.read import Encoded, in_memory

        content = in_memory(sys.stdin.buffer)
        assert isinstance(content, Encoded)
        return Encoded("-", content.content)


IMAGE = _Image(readable=False)
METHOD = click.Choice(list(METHODS))

images = click.argument("paths", nargs=-1, required=True, type=IMAGE, metavar="PATH...")
annotate = click.option(
    "--annotate", type=PATH, metavar="DIR", help="Write copies with the faces marked here."
)
network = click.option("--features", metavar="sface|FILE.onnx", help="Use this face network.")
gallery = click.option(
    "--gallery",
    "gallery_path",
    type=PATH,
    metavar="FILE",
    default="gallery.db",
    envvar="EIGENFACES_GALLERY",
    show_default=True,
    show_envvar=True,
    help="The gallery file.",
)
model = click.option(
    "--model",
    "model_path",
    type=PATH,
    metavar="FILE",
    help="Use this face space, made by `train DIR --output FILE`.",
)
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "jsonl", "csv"]),
    default="table",
    show_default=True,
    help="How results are written to stdout.",
)
cropped = click.option("--cropped", is_flag=True, help="Each image is one face: do not detect.")
min_face = click.option(
    "--min-face",
    type=click.IntRange(min=20),
    metavar="PX",
    help="The narrowest face to look for.  [default: 40, or a 50th of the shorter side]",
)
false_accept_rate = click.option(
    "--false-accept-rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="R",
    help="The share of strangers' faces that may get a name.  [default: 0.01, or as trained]",
)


def recognition(command: _Command) -> _Command:
    """The fields of `Options` that every command takes that judges a face, but for --cropped."""
    threshold = click.option(
        "--threshold",
        type=click.FloatRange(min=0),
        metavar="D",
        help="A face farther than this from everybody is unknown; inf names every face.",
    )
    face_threshold = click.option(
        "--face-threshold",
        type=click.FloatRange(min=0),
        metavar="D",
        help="An image farther than this from face space is not a face; inf accepts all.",
    )
    return min_face(false_accept_rate(threshold(face_threshold(command))))


def training(command: _Command) -> _Command:
    """The fields of `TrainingKeywords`."""
    count = click.option(
        "--components",
        "n_components",
        type=click.IntRange(min=1),
        metavar="K",
        help="Keep K eigenfaces.",
    )
    share = click.option(
        "--variance",
        type=click.FloatRange(0, 1, min_open=True),
        metavar="V",
        help="Keep the eigenfaces that hold this share of the variance.",
    )
    size = click.option(
        "--size", metavar="WxH", help="The size of a face, for pixels and lbp.  [default: 46x56]"
    )
    contrast = click.option(
        "--normalize",
        type=click.Choice(CONTRASTS),
        help="How pixels are normalized; none divides by 255.  [default: stretch]",
    )
    means = click.option(
        "--class-means", is_flag=True, help="Compare with each person's mean, and not each face."
    )
    features = click.option(
        "--features",
        metavar="pixels|hog|lbp|sface|FILE.onnx",
        help="Classical features, or a face network's.  [default: the method's own]",
    )
    return features(count(share(size(contrast(means(command))))))


def figures(command: _Command) -> _Command:
    """Where and how to save the figures of a page."""
    folder = click.option("--figures", type=PATH, metavar="DIR", help="Save each figure here.")
    kind = click.option(
        "--figure-format", type=click.Choice(["png", "svg"]), default="png", show_default=True
    )
    return folder(kind(command))


def check_output(output: str | Path | None, kind: Kind, inputs: Iterable[object]) -> None:
    """Refuse, before any work, an output that would replace another kind of file, or an input."""
    if output is None:
        return
    check_replaceable(output, kind)
    for source in inputs if Path(output).exists() else ():
        with suppress(OSError):
            if isinstance(source, str | os.PathLike) and Path(output).samefile(source):
                raise OutputError(f"{output} is also an input: choose another output")
