"""``explain``."""

from pathlib import Path
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say
from eigenfaces.files import FIGURE, PAGE
from eigenfaces.gallery.gallery import Gallery


@click.command(short_help="Write a page that shows every step.")
@click.argument("image", required=False, type=options.IMAGE)
@click.option(
    "--output",
    type=options.PATH,
    metavar="FILE",
    default="explain.html",
    show_default=True,
    help="The page to write.",
)
@options.figures
@options.gallery
@options.model
@options.cropped
@options.recognition
def explain(
    image: str | None,
    output: str,
    figures: str | None,
    figure_format: str,
    gallery_path: str,
    model_path: str | None,
    **chosen: Any,
) -> None:
    """Write one self-contained page about the gallery and, if given, the largest face in IMAGE.

    \b
    Examples:
      eigenfaces explain --output gallery.html
      eigenfaces explain probe.jpg --output probe.html --figures figures/ --figure-format svg
    """
    from eigenfaces.reports.explain import explanation_figures, write_explanation
    from eigenfaces.reports.figures import save_figures
    from eigenfaces.reports.study import study_gallery

    options.check_output(output, PAGE, [image, model_path])
    study = study_gallery(Gallery(gallery_path, model=model_path), image, **chosen)
    if figures is not None:  # these come first, so that a refusal leaves nothing written
        drawn = explanation_figures(study)
        for name in drawn:
            options.check_output(Path(figures, f"{name}.{figure_format}"), FIGURE, [image])
        save_figures(drawn, figures, figure_format, private=True)
        say(f"Wrote {len(drawn)} figures to {figures}.")
    write_explanation(study, output)
    say(f"Wrote {output}.")
