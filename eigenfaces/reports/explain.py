"""The page that shows a gallery's face space, and a probe's way through it; and its figures."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigenfaces.arrays import Floats
from eigenfaces.files import PathLike
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.model import Model
from eigenfaces.reports import verdict
from eigenfaces.reports.face_space import MOST_EIGENFACES, face_space_data
from eigenfaces.reports.figures import (
    BLUE,
    COLORS,
    GREEN,
    GREY,
    MARKERS,
    ORANGE,
    chart,
    dots,
    legend,
    set_name,
    sheet,
)
from eigenfaces.reports.pages import write_page
from eigenfaces.reports.study import Study

_OUTCOME_COLORS = {"named": GREEN, "tied": ORANGE}


def write_explanation(study: Study, path: PathLike) -> None:
    """Write the page. The browser draws all that holds a name, so any script is legible."""
    write_page(
        "explain.html",
        path,
        study=study,
        verdict=verdict,
        spectrum=_spectrum(study.model),
        face_space=face_space_data(study),
    )


def explanation_figures(study: Study) -> dict[str, Figure]:
    """What the page shows, as figures to save, by the names of their files."""
    model, most = study.model, min(len(study.weights), MOST_EIGENFACES)
    sizes = sorted({min(size, most) for size in (0, 1, 3, 10, 30, most)})
    rebuilt = [(f"k = {k}" if k else "mean face", model.reconstruct(study.face, k)) for k in sizes]
    figures = {
        "normalization": sheet([(step.title, step.picture) for step in study.steps], 4),
        "eigenfaces": sheet(basis_pictures(model, 11), 4),
        "spectrum": _spectrum(model),
        "reconstruction": sheet([*rebuilt, ("the face", model.normalize(study.face))], 4),
        "gallery": _map(study),
    }
    if study.match is not None and study.probed:
        figures["nearest"] = _decision(study.match)
    return figures


def basis_pictures(model: Model, count: int) -> list[tuple[str, Floats]]:
    """The mean face and the leading eigenfaces, with titles."""
    eigenfaces = enumerate(model.eigenfaces[:count], 1)
    return [("mean face", model.mean_face), *((f"eigenface {n}", each) for n, each in eigenfaces)]


def _spectrum(model: Model) -> Figure:
    subspace = model.space.subspace
    numbers = np.arange(1, len(subspace.variances) + 1)
    figure, axes = chart("eigenface", "")
    axes.semilogy(numbers, subspace.variances, ".-", color=BLUE, markersize=4)
    axes.set_ylabel("eigenvalue (variance)", color=BLUE)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    share = axes.twinx()
    cumulative = 100 * np.cumsum(subspace.variances) / subspace.total_variance
    share.plot(numbers, cumulative, "--", color=ORANGE)
    share.set_ylabel("variance so far, % (dashed)", color=ORANGE)
    share.set_ylim(0, 102)
    share.spines["top"].set_visible(False)
    return figure


def _map(study: Study) -> Figure:
    figure, axes = chart("weight on eigenface 1", "weight on eigenface 2")
    names, points = list(study.points)[: len(COLORS)], list(study.points.values())
    marks = [
        dots(axes, each, s=28, zorder=3, color=color, marker=marker)
        for each, color, marker in zip(points, COLORS, MARKERS, strict=False)
    ]
    if rest := points[len(names) :]:
        marks.append(dots(axes, np.vstack(rest), s=10, color="#c8c8c8"))
        names.append("others")
    if study.probed:
        probe = np.pad(study.weights, (0, 1))[None, :2]
        marks.append(dots(axes, probe, s=170, marker="*", color="black", zorder=4))
        names.append("probe")
    legend(figure, marks, names, "person")
    return figure


def _decision(match: Match) -> Figure:
    """The test that settled the verdict, which is the figure's title."""
    bars, limit, measure = verdict.bars(match), match.threshold, "distance to the person"
    if match.reason == "far_from_face_space":
        bars = [verdict.Bar("the probe", match.face_distance or 0, "too far")]
        limit, measure = match.face_threshold, "distance from face space"
    figure, axes = chart(measure, "")
    figure.set_figwidth(6.4)
    figure.suptitle(f"The probe {'is known' if match.name else verdict.verdict(match)[0]}")
    if not bars:
        axes.set_axis_off()
        axes.text(0.5, 0.5, verdict.verdict(match)[1], ha="center", wrap=True)
        return figure
    colors = [_OUTCOME_COLORS.get(bar.outcome, GREY) for bar in bars]
    drawn = axes.barh(range(len(bars)), [bar.distance for bar in bars], 0.5, color=colors)
    behind = {"facecolor": "white", "edgecolor": "none", "pad": 1}
    axes.bar_label(drawn, [bar.outcome for bar in bars], padding=4, fontsize=9, bbox=behind)
    axes.set_yticks(range(len(bars)), [""] * len(bars))
    for number, bar in enumerate(bars):
        label = axes.text(-0.02, number, "", transform=axes.get_yaxis_transform())
        label.set(ha="right", va="center")
        set_name(label, bar.name, f"person {number + 1}")
    if limit is not None and np.isfinite(limit):
        axes.axvline(limit, color="black", linestyle="--", linewidth=1)
        axes.annotate("threshold", (limit, 1.01), xycoords=axes.get_xaxis_transform(), ha="center")
    axes.grid(False, axis="y")
    axes.margins(x=0.3)
    axes.set_ylim(len(bars) - 0.4, -0.6)
    return figure
