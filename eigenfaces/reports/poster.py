"""The demo's picture."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from eigenfaces.images.read import Source, read_photo
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.model import Model
from eigenfaces.reports.explain import basis_pictures
from eigenfaces.reports.figures import GREEN, GREY, ORANGE, show


def poster(
    model: Model,
    answers: Sequence[tuple[str, Source, Match]],
    portraits: Mapping[str, Source],
    credit: str,
) -> Figure:
    """A model's mean face and eigenfaces, then each probe above what was made of it."""
    figure = Figure(figsize=(1.3 * len(answers), 5.9), layout="constrained")
    grid = figure.add_gridspec(2, 1, height_ratios=(1, 2))
    top, bottom = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    top.suptitle("The textbook method's mean face and eigenfaces", fontweight="bold")
    for place, (title, picture) in enumerate(basis_pictures(model, len(answers) - 1), 1):
        show(top.add_subplot(1, len(answers), place), picture, title)
    bottom.suptitle("New photos, and the default method's answers", fontweight="bold")
    for (above, below), (title, image, match) in zip(
        bottom.subplots(2, len(answers)).T, answers, strict=True
    ):
        show(above, read_photo(image).pixels, title)
        if match.name is None:
            color = ORANGE if match.status == "unknown" else GREY
            words = match.status.replace("_", " ")
            below.text(0.5, 0.5, words, color=color, ha="center", fontweight="bold", fontsize=11)
            below.set_axis_off()
        else:
            show(below, read_photo(portraits[match.name]).pixels, f"known: {match.name}")
            below.title.set(color=GREEN, fontweight="bold")
    figure.supxlabel(credit, fontsize=8, color=GREY)
    return figure
