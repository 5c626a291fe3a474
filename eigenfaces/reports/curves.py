"""The curves of an evaluation, with one line a method."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike
from scipy.special import ndtri

from eigenfaces.arrays import Floats
from eigenfaces.evaluation.metrics import RocCurve
from eigenfaces.evaluation.result import Evaluation, Result
from eigenfaces.reports.figures import COLORS, MARKERS, ORANGE, chart, legend

_DASHES = ("-", (0, (4, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)), (0, (2, 4)))
_MARKS_A_LINE = 4
_LEAST = 1e-4
_RATES = np.geomspace(_LEAST, 1, 200)
_TICKS = np.array([1e-4, 1e-3, 0.01, 0.1, 1])


class Curve(NamedTuple):
    """A figure with its words."""

    title: str
    note: str
    figure: Figure


def curves(evaluation: Evaluation) -> dict[str, Curve]:
    """Those that the protocol has the scores for, by the names of their files."""
    results, drawn = evaluation.results, {}
    mark = "A filled mark is the threshold that the product picks."
    if any(result.cmc for result in results):
        note = "How often the right person is among the k nearest."
        drawn["cmc"] = Curve("Cumulative match", note, _cmc(results))
    if any(result.rank1_by_components for result in results):
        note = "Only the leading weights are compared: eigenfaces for eigen, else discriminants."
        drawn["components"] = Curve("Accuracy against components", note, _components(results))
    if any(result.roc for result in results):
        note = f"One fixed distance is swept over every comparison. {mark}"
        drawn["roc"] = Curve("ROC", note, _roc(results))
        note = "The same as errors; they are equal on the diagonal. Smaller ones lie on the edge."
        drawn["det"] = Curve("DET", note, _det(results))
    if any(result.open_set for result in results):
        note = f"The product's threshold is scaled up and down. {mark}"
        drawn["open_set"] = Curve("Members against strangers", note, _open_set(results))
    for curve in drawn.values():
        lines, labels = curve.figure.axes[0].get_legend_handles_labels()
        legend(curve.figure, lines, [results[int(label)].method for label in labels], "method")
        if evaluation.settings["shuffle_labels"]:
            curve.figure.suptitle("Labels shuffled: a control", color=ORANGE, fontsize=10)
    return drawn


def _cmc(results: Sequence[Result]) -> Figure:
    figure, axes = chart("rank k", "probes matched")
    for place, result in enumerate(results):
        _line(axes, np.arange(1, len(result.cmc) + 1), result.cmc, place, len(results))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    _percentages(axes)
    return figure


def _components(results: Sequence[Result]) -> Figure:
    figure, axes = chart("weights compared", "rank-1")
    for place, result in enumerate(results):
        if shares := result.rank1_by_components:
            _line(axes, [*shares], [*shares.values()], place, len(results))
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    _percentages(axes)
    return figure


def _roc(results: Sequence[Result]) -> Figure:
    sweeps = [(each.roc, each.false_accept_rate, each.true_accept_rate) for each in results]
    return _sweeps(sweeps, "false accepts", "true accepts")


def _open_set(results: Sequence[Result]) -> Figure:
    sweeps = [(each.open_set, each.strangers_named, each.members_named) for each in results]
    return _sweeps(sweeps, "strangers named", "members named rightly")


def _sweeps(
    sweeps: Sequence[tuple[RocCurve | None, float | None, float | None]], x_label: str, y_label: str
) -> Figure:
    """Each method's curve, and the point at which its own threshold puts it."""
    figure, axes = chart(x_label, y_label)
    for place, (curve, x, y) in enumerate(sweeps):
        if curve is not None:
            _line(axes, _RATES, _sampled(curve), place, len(sweeps))
        if x is not None and y is not None:
            size = 12 - 5 * place / len(sweeps)
            axes.plot(
                max(x, _LEAST), y, ms=size, mec="white", clip_on=False, zorder=3, **_look(place)
            )
    axes.set_xscale("log")
    axes.set_xticks(_TICKS, ["≤0.01%", "0.1%", "1%", "10%", "100%"])
    axes.xaxis.set_minor_locator(NullLocator())
    _percentages(axes)
    return figure


def _det(results: Sequence[Result]) -> Figure:
    figure, axes = chart("false accepts", "false rejects")
    least, most = 5e-4, 0.7
    shown = (least <= _RATES) & (most >= _RATES)
    for place, result in enumerate(results):
        if result.roc is not None:
            rejects = np.clip(1 - _sampled(result.roc)[shown], least, 1 - least)
            _line(axes, ndtri(_RATES[shown]), ndtri(rejects), place, len(results))
    # Both axes are in normal deviates (Martin and others, 1997).
    ticks = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.9])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(ticks), [f"{100 * tick:g}%" for tick in ticks])
    ends = ndtri([least, most])
    axes.plot(ends, ends, color="grey", linewidth=0.6)
    axes.set(xlim=ends, ylim=(ends[0] - 0.15, max(ends[1], axes.dataLim.ymax) + 0.1))
    return figure


def _sampled(curve: RocCurve) -> Floats:
    return curve.true_accepts[np.searchsorted(curve.false_accepts, _RATES, "right") - 1]


def _line(axes: Axes, x: ArrayLike, y: ArrayLike, place: int, count: int) -> None:
    """A method's line. Each is thinner than those under it, and has its own dashes and its own
    marks at its own points, so that tied lines all show, in grey too.
    """
    points = np.size(x)
    step = max(points // _MARKS_A_LINE, count)
    axes.plot(
        x,
        y,
        label=str(place),
        linewidth=3 - 2 * place / count,
        linestyle=_DASHES[place % len(_DASHES)],
        markevery=(place * step // count % max(points, 1), step),
        markerfacecolor="white",
        markersize=6,
        **_look(place),
    )


def _look(place: int) -> dict[str, Any]:
    return {"color": COLORS[place % len(COLORS)], "marker": MARKERS[place % len(MARKERS)]}


def _percentages(axes: Axes) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    low, high = axes.get_ylim()
    axes.set_ylim(low, min(high, 1 + 0.06 * (1 - low)))
