"""``train``, in both its forms."""

import sys
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say, write_records, write_table
from eigenfaces.files import MODEL
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.recognition.settings import PRETRAINED, TrainingSettings, default_method
from eigenfaces.reports.records import train_record
from eigenfaces.text import counted


@click.command(short_help="Choose the gallery's method, or fit a face space to a folder.")
@click.argument("folder", required=False, type=options.PATH, metavar="[DIR]")
@click.option(
    "--method",
    type=options.METHOD,
    help="The method to train.  [default with --features: pretrained for a network, else eigen]",
)
@options.training
@options.false_accept_rate
@click.option("--output", type=options.PATH, metavar="FILE", help="With DIR: the model to write.")
@options.gallery
@options.cropped
@options.min_face
@options.output_format
def train(
    folder: str | None,
    output: str | None,
    gallery_path: str,
    cropped: bool,
    min_face: int | None,
    output_format: str,
    **settings: Any,
) -> None:
    """Make the gallery use a method from now on, and print its two thresholds.

    It retrains by itself when people change. With DIR, which holds a folder for each person
    or is a path;label list, write a face space for --model FILE instead.

    \b
    Examples:
      eigenfaces train --method eigen --components 50
      eigenfaces train --method eigen --size 92x112 --normalize none
      eigenfaces train --features sface
      eigenfaces train --method pretrained
      eigenfaces train faces/ --method robust --output space.npz
    """
    if settings["method"] is None and settings["features"] is None:
        raise click.UsageError("give --method, --features, or both")
    settings["method"] = settings["method"] or default_method(settings["features"])
    chosen = TrainingSettings(**settings)
    method = chosen.title
    if (folder is None) != (output is None):
        raise click.UsageError("DIR and --output FILE go together")
    errors: list[Exception] = []
    if folder is None or output is None:
        model = Gallery(gallery_path).train(**settings)
        say(f"{gallery_path} now uses {method}, with {counted(model.space.size, 'weight')} a face.")
        if not model.space.features.aligned:
            say("Its faces are all ready crops, so these thresholds are for --cropped.")
    elif chosen.method == PRETRAINED:
        raise click.UsageError(
            "`pretrained` and networks are trained already: choose eigen, fisher or robust"
        )
    else:
        import eigenfaces as ef
        from eigenfaces.recognition.model import reuse

        def leave_out(error: Exception) -> None:
            say(f"Not used: {error}")
            errors.append(error)

        data = ef.Dataset.from_folder(folder)
        options.check_output(output, MODEL, data.sources)
        trained = ef.train(
            data.sources,
            data.names,
            on_error=leave_out,
            cropped=cropped,
            min_face=min_face,
            **settings,
        )
        model = reuse(trained.model)
        trained.model.save(output)
        faces = counted(len(data.names) - len(errors), "photo")
        say(
            f"Wrote {output}: {method}, with {counted(model.space.size, 'weight')} a face, "
            f"from {faces} of {len(trained.names)} people"
            f"{f'; {len(errors)} failed' if errors else ''}. "
            "The threshold shown is for one enrolled person."
        )
    record = train_record(model)
    if output_format == "table":
        row = [
            model.threshold or "varies",
            model.face_threshold,
            f"{model.false_accept_rate:g}",
        ]
        write_table(["threshold>", "face threshold>", "false-accept rate>"], [row])
    else:
        write_records([record], output_format, list(record))
    sys.exit(1 if errors else 0)
