"""The curves of an evaluation, with one line a method."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike
from scipy.special import ndtri

from eigenfaces.arrays import Floats
from eigenfaces.evaluation.metrics import RocCurve
from eigenfaces.evaluation.result import Result
from eigenfaces.reports.figures import BLUE, GREEN, ORANGE, PURPLE, chart

_COLORS = {"eigen": BLUE, "fisher": ORANGE, "robust": GREEN, "pretrained": PURPLE}
_LEAST = 1e-4
_RATES = np.geomspace(_LEAST, 1, 200)
_TICKS = np.array([1e-4, 1e-3, 0.01, 0.1, 1])


class Curve(NamedTuple):
    """A figure with its words."""

    title: str
    note: str
    figure: Figure


def curves(results: Sequence[Result]) -> list[Curve]:
    """Those that this protocol has the scores for."""
    dot = "A dot marks the threshold that the product picks."
    wanted: list[tuple[object, str, str, Callable[[Sequence[Result]], Figure]]] = [
        (
            results[0].cmc,
            "Cumulative match",
            "How often the right person is among the k nearest.",
            _cmc,
        ),
        (
            results[0].rank1_by_components,
            "Accuracy against components",
            "Only the leading weights are compared: eigenfaces for eigen, else discriminants.",
            _components,
        ),
        (results[0].roc, "ROC", f"One fixed distance is swept over every comparison. {dot}", _roc),
        (results[0].roc, "DET", "The same as errors; they are equal on the diagonal.", _det),
        (
            results[0].open_set,
            "Members against strangers",
            f"The product's threshold is scaled up and down. {dot}",
            _open_set,
        ),
    ]
    return [Curve(title, note, draw(results)) for has, title, note, draw in wanted if has]


def _cmc(results: Sequence[Result]) -> Figure:
    figure, axes = chart("rank k", "probes matched")
    for result in results:
        _line(axes, result, np.arange(1, len(result.cmc) + 1), result.cmc)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return _finish(figure, axes)


def _components(results: Sequence[Result]) -> Figure:
    figure, axes = chart("weights compared", "rank-1")
    for result in results:
        _line(axes, result, [*result.rank1_by_components], [*result.rank1_by_components.values()])
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    return _finish(figure, axes)


def _roc(results: Sequence[Result]) -> Figure:
    figure, axes = chart("false accepts", "true accepts")
    for result in results:
        _sweep(axes, result, result.roc, result.false_accept_rate, result.true_accept_rate)
    return _finish(figure, axes)


def _open_set(results: Sequence[Result]) -> Figure:
    figure, axes = chart("strangers named", "members named rightly")
    for result in results:
        _sweep(axes, result, result.open_set, result.strangers_named, result.members_named)
    return _finish(figure, axes)


def _det(results: Sequence[Result]) -> Figure:
    figure, axes = chart("false accepts", "false rejects")
    for result in results:
        if result.roc is not None:
            _line(axes, result, _deviates(_RATES), _deviates(1 - _sampled(result.roc)))
    ticks = np.array([0.001, 0.01, 0.05, 0.2, 0.5])
    ends = _deviates(np.array([5e-4, 0.7]))
    axes.plot(ends, ends, ":", color="grey")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(_deviates(ticks), [f"{100 * tick:g}%" for tick in ticks])
    axes.set(xlim=ends, ylim=ends)
    axes.legend(frameon=False, fontsize=9)
    return figure


def _sweep(
    axes: Axes, result: Result, curve: RocCurve | None, x: float | None, y: float | None
) -> None:
    if curve is not None and x is not None and y is not None:
        _line(axes, result, _RATES, _sampled(curve))
        axes.plot(max(x, _LEAST), y, "o", color=_COLORS[result.method], clip_on=False)
    axes.set_xscale("log")
    axes.set_xticks(_TICKS, ["≤0.01%", "0.1%", "1%", "10%", "100%"])
    axes.xaxis.set_minor_locator(NullLocator())


def _sampled(curve: RocCurve) -> Floats:
    return curve.true_accepts[np.searchsorted(curve.false_accepts, _RATES, "right") - 1]


def _deviates(shares: Floats) -> Floats:
    """The probit scale of a DET plot (Martin and others, 1997)."""
    return np.asarray(ndtri(np.clip(shares, 1e-6, 1 - 1e-6)))


def _line(axes: Axes, result: Result, x: ArrayLike, y: ArrayLike) -> None:
    axes.plot(x, y, color=_COLORS[result.method], label=result.method)


def _finish(figure: Figure, axes: Axes) -> Figure:
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, fontsize=9, loc="lower right")
    return figure
