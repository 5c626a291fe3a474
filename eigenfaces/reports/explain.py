"""The page that shows a gallery's face space, and a probe's way through it."""

from base64 import b64encode

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigenfaces.arrays import Floats
from eigenfaces.files import PathLike
from eigenfaces.recognition.match import Match
from eigenfaces.recognition.model import Model
from eigenfaces.reports.figures import BLUE, GREEN, GREY, ORANGE, chart, dots, sheet
from eigenfaces.reports.pages import write_page
from eigenfaces.reports.study import Study

_MOST_COMPONENTS = 400
_COLORED_PEOPLE = 8


def write_explanation(study: Study, path: PathLike) -> dict[str, Figure]:
    """Write the page, and return its figures by name."""
    model = study.model
    subspace, shown = model.space.subspace, model.pixel_subspace.leading(_MOST_COMPONENTS)
    vector = model.space.features.vectors([study.face])[0]
    weights = subspace.project(vector)[:_MOST_COMPONENTS].astype(np.float64)
    residuals = np.sqrt(
        np.maximum(np.sum((vector - subspace.mean) ** 2) - np.cumsum(weights**2), 0)
    )
    sizes = sorted({min(size, len(weights)) for size in (1, 3, 10, 30, len(weights))})
    picture = model.normalize(study.face)
    reconstructions = [(f"k = {k}", model.reconstruct(study.face, k)) for k in sizes]
    figures = {
        "normalization": sheet([(title, picture) for title, _, picture in study.steps], 4),
        "eigenfaces": sheet(basis_pictures(model, 11), 4),
        "spectrum": _spectrum(model),
        "reconstruction": sheet([("face", picture), *reconstructions], 3),
        "gallery": _scatter(study, weights),
    }
    if study.match is not None and study.probed:
        figures["nearest"] = _nearest(study.match)
    scales = np.abs(shown.components).max(axis=1) / 127 + 1e-30
    lab = {
        "width": picture.shape[1],
        "height": picture.shape[0],
        "mean": shown.mean.astype(float).round(4).tolist(),
        "face": picture.ravel().astype(float).round(4).tolist(),
        "components": b64encode(
            np.round(shown.components.T / scales).T.astype(np.int8).tobytes()
        ).decode(),
        "scales": scales.tolist(),
        "weights": weights.tolist(),
        "residuals": residuals.tolist(),
        "spreads": np.sqrt(shown.variances).tolist(),
    }
    write_page("explain.html", path, study=study, model=model, figures=figures, lab=lab)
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
    share.plot(numbers, 100 * np.cumsum(subspace.variances) / subspace.total_variance, color=ORANGE)
    share.set_ylabel("variance so far, %", color=ORANGE)
    share.set_ylim(0, 102)
    share.spines["top"].set_visible(False)
    return figure


def _scatter(study: Study, weights: Floats) -> Figure:
    figure, axes = chart("weight on eigenface 1", "weight on eigenface 2")
    figure.set_figheight(4.2)
    points = np.pad(np.vstack([study.points[:, :2], weights[:2]]), ((0, 0), (0, 1)))[:, :2]
    names = np.array(study.names, object)
    colored = list(dict.fromkeys(study.names))[:_COLORED_PEOPLE]
    rest = np.array([name not in colored for name in study.names])
    handles = [dots(axes, points[:-1][names == name], s=28, zorder=3) for name in colored]
    labels = [_short(name) for name in colored]
    if rest.any():
        handles.append(dots(axes, points[:-1][rest], s=10, color="#c8c8c8"))
        labels.append("others")
    if study.probed:
        handles.append(dots(axes, points[-1:], s=170, marker="*", color="black", zorder=4))
        labels.append("probe")
    legend = figure.legend(
        handles, [""] * len(labels), loc="outside lower center", ncols=3, frameon=False, fontsize=9
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=label, parse_math=False)
    return figure


def _nearest(match: Match) -> Figure:
    figure, axes = chart("distance to the person", "distance from face space")
    assert match.threshold is not None
    assert match.face_distance is not None
    assert match.face_threshold is not None
    distances = [candidate.distance for candidate in match.candidates]
    right = 1.12 * max(filter(np.isfinite, (*distances, match.threshold, 1e-3)))
    top = 1.35 * max(filter(np.isfinite, (match.face_distance, match.face_threshold, 1e-3)))
    threshold, face_threshold = min(match.threshold, right), min(match.face_threshold, top)
    axes.grid(False)
    for text, color, x, width, y, height in (
        ("known", GREEN, 0, threshold, 0, face_threshold),
        ("unknown", ORANGE, threshold, right - threshold, 0, face_threshold),
        ("not a face", GREY, 0, right, face_threshold, top - face_threshold),
    ):
        axes.bar(x, height, width, y, align="edge", color=color, alpha=0.14)
        if width > 0.15 * right and height > 0.05 * top:
            axes.annotate(text, (x, y), (4, 4), textcoords="offset points", color=color)
    axes.plot(distances, [match.face_distance] * len(distances), "o", color=BLUE)
    for place, (name, distance) in enumerate(match.candidates):
        axes.annotate(
            _short(name),
            (distance, match.face_distance),
            (-14, -14 - 12 * place),
            textcoords="offset points",
            ha="right",
            fontsize=9,
            parse_math=False,
            arrowprops={"arrowstyle": "-", "color": "#aaaaaa", "relpos": (1, 0.5), "lw": 0.7},
        )
    axes.set(xlim=(0, right), ylim=(0, top))
    return figure


def _short(name: str) -> str:
    return name if len(name) <= 16 else f"{name[:15]}…"
