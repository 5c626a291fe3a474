"""What every figure shares: size, style, and saving."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager, get_font
from matplotlib.text import Text

from eigenfaces.arrays import Floats, Pixels
from eigenfaces.files import FIGURE, PathLike, check_replaceable, replacing

BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#a0529c", "#777777"
COLORS = (BLUE, ORANGE, GREEN, PURPLE, "#b8900a", "#56b4e9", "#e0457b")
MARKERS = "os^DvP>"

_FONT = "DejaVu Sans"
_NAME_WIDTH = 20
"""A line of this many letters fits half a figure."""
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


def legend(figure: Figure, marks: Sequence[Artist], names: Sequence[str], noun: str) -> None:
    """A legend under the axes, for which the figure grows. See `set_name` for the `noun`."""
    box = figure.legend(
        marks, [""] * len(names), loc="outside lower center", ncols=2, frameon=False, handlelength=3
    )
    for number, (text, name) in enumerate(zip(box.get_texts(), names, strict=True), 1):
        set_name(text, name, f"{noun} {number}")
    figure.set_figheight(figure.get_figheight() + box.get_window_extent().height / figure.dpi)


def set_name(text: Text, name: str, stand_in: str) -> None:
    """Write a user's name for something, whole and on as many lines as it needs.

    Letters that the usual font lacks come from any installed font. If none has them, the stand-in
    is written, since empty boxes would look the same for every name.
    """
    families, missing = [], set(map(ord, name))
    for font in sorted(fontManager.ttflist, key=lambda each: (each.name != _FONT, each.name)):
        if missing and font.style == "normal" and not font.name.startswith("Last Resort"):
            with suppress(OSError, RuntimeError):  # Matplotlib's list may name a removed file
                if has := set(filter(get_font(font.fname).get_char_index, missing)):
                    families.append(font.name)
                    missing -= has
    wide = any(unicodedata.east_asian_width(letter) == "W" for letter in name)
    lines = stand_in if missing else textwrap.fill(name, _NAME_WIDTH // 2 if wide else _NAME_WIDTH)
    text.set(text=lines, fontfamily=[_FONT, *families], fontsize=9, parse_math=False)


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


def save_figures(
    figures: Mapping[str, Figure], folder: PathLike, kind: str, *, private: bool = False
) -> None:
    """Write each figure as ``NAME.png`` or ``NAME.svg``, or none if a user's file is in the way."""
    paths = [Path(folder, f"{name}.{kind}") for name in figures]
    for path in paths:
        check_replaceable(path, FIGURE)
    for path, figure in zip(paths, figures.values(), strict=True):
        save_figure(figure, path, private=private)
