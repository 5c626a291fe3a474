"""What every figure shares: size, style, and saving."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.files import FIGURE, replacing

BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#a0529c", "#777777"

_MARK = "drawn by eigenfaces"
_RANDOM_ID = re.compile(rb'( id="|href="#|url\(#)(\w*[0-9a-f]{10})\b')


def chart(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    """A figure with one set of axes, small enough that its text reads on a phone."""
    figure = Figure(figsize=(4.6, 3.4), layout="constrained")
    return figure, style(figure.add_subplot(xlabel=x_label, ylabel=y_label))


def style(axes: Axes) -> Axes:
    """A light grid and no box."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)
    return axes


def dots(axes: Axes, points: Floats, **look: Any) -> Artist:
    """Scatter (N, 2) points."""
    return axes.scatter(points[:, 0], points[:, 1], **look)


def show(axes: Axes, picture: Pixels, title: str) -> None:
    """A picture with a title and no ticks. 8-bit data keeps its levels; floats are stretched."""
    levels: dict[str, Any] = {"vmin": 0, "vmax": 255} if picture.dtype == np.uint8 else {}
    axes.imshow(picture, cmap="gray", interpolation="bicubic", **levels)
    axes.set_title(title, fontsize=9, pad=3, parse_math=False)
    axes.set_axis_off()


def sheet(pictures: Sequence[tuple[str, Pixels]], columns: int) -> Figure:
    """Titled pictures in rows."""
    rows = -(-len(pictures) // columns)
    figure = Figure(figsize=(1.0 * columns, 1.42 * rows), layout="constrained")
    for place, (title, picture) in enumerate(pictures, 1):
        show(figure.add_subplot(rows, columns, place), picture, title)
    return figure


def render(figure: Figure, kind: str) -> bytes:
    """The bytes of a ``png`` or ``svg`` file, the same on every run."""
    metadata = {"Creator": _MARK, "Date": None} if kind == "svg" else {"Software": _MARK}
    figure.savefig(file := BytesIO(), format=kind, dpi=150, metadata=metadata)
    return _number_ids(file.getvalue()) if kind == "svg" else file.getvalue()


def _number_ids(svg: bytes) -> bytes:
    """Replace Matplotlib's random ids, which only a setting of the whole process would fix."""
    numbers: dict[bytes, int] = {}
    return _RANDOM_ID.sub(
        lambda found: b"%sid%d" % (found[1], numbers.setdefault(found[2], len(numbers))), svg
    )


def save_figure(figure: Figure, path: Path, *, private: bool = False) -> None:
    """Write a figure in the format that its file name ends in."""
    with replacing(path, FIGURE, private=private) as draft:
        draft.write_bytes(render(figure, path.suffix[1:]))
