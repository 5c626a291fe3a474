"""The demo's picture."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from eigenfaces.arrays import Pixels
from eigenfaces.images.read import read_photo
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.model import Model
from eigenfaces.reports.explain import basis_pictures
from eigenfaces.reports.figures import GREEN, GREY, ORANGE, show

_COLORS = {"known": GREEN, "unknown": ORANGE, "not_a_face": GREY}


def poster(
    model: Model,
    probes: Mapping[str, Pixels],
    answers: Mapping[str, Mapping[str, Match]],
    credit: str,
) -> Figure:
    """A model's eigenfaces, the probes and their reconstructions, and each method's answers."""
    figure = Figure(figsize=(1.3 * len(probes) + 1.1, 6), layout="constrained")
    heights = [1, 1, 1, *[0.16] * len(answers)]
    grid = figure.subplots(len(heights), len(probes), height_ratios=heights)
    for axes, (title, picture) in zip(grid[0], basis_pictures(model, len(probes) - 1), strict=True):
        show(axes, picture, title)
    for column, (title, image) in zip(grid.T, probes.items(), strict=True):
        show(column[1], read_photo(image).pixels, title)
        show(column[2], model.reconstruct(image), "")
        for axes, matches in zip(column[3:], answers.values(), strict=True):
            match = matches[title]
            words, color = match.caption or match.status.replace("_", " "), _COLORS[match.status]
            axes.text(0.5, 0.5, words, color=color, ha="center", va="center", weight="bold")
            axes.set_axis_off()
    rebuilt = f"Reconstructed\nfrom {len(model.eigenvalues)} eigenfaces"
    for axes, label in zip(grid[:, 0], ["Face space", "Probes", rebuilt, *answers], strict=True):
        axes.text(-0.1, 0.5, label, ha="right", va="center", size=9, transform=axes.transAxes)
    figure.supxlabel(credit, fontsize=8, color=GREY)
    return figure
