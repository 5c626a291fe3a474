"""Results as aligned columns, ten times as fast as by rich's `Table`."""

import shutil
import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from eigenfaces.text import printable

_COLORS = {"known": "green", "same": "green", "unknown": "yellow", "error": "red"}
_GAP = "  "
_DETAILS = ("nearest", "box")
"""Beside a status, these columns are left out of a terminal that has no room for them."""


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print rows under distinct headings; one that ends in ``>`` sets its column to the right.

    In a terminal, cells are wrapped to fit, and colored.
    """
    table = [[heading.rstrip(">") for heading in headings], *(map(_shown, row) for row in rows)]
    columns = list(zip(*table, strict=True))
    widths = {column[0]: max(map(cell_len, column)) for column in columns}
    if sys.stdout.isatty():
        widths = _fitted(widths, shutil.get_terminal_size().columns)
    titles, *texts = zip(*(column for column in columns if column[0] in widths), strict=True)
    layout = [(widths[title], f"{title}>" in headings) for title in titles]
    lines = [(cells, "bold") for cells in _lay_out(titles, layout)]
    lines.append((["─" * _total(widths.values())], ""))
    for row in texts:
        color = _COLORS.get(row[titles.index("status")], "") if "status" in titles else ""
        lines += [(cells, color) for cells in _lay_out(row, layout)]
    if sys.stdout.isatty():
        _print_styled(lines, titles)
    else:
        print("\n".join(_GAP.join(cells).rstrip() for cells, _ in lines))


def _shown(cell: object) -> str:
    return "" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else printable(cell)


def _total(widths: Collection[int]) -> int:
    return sum(widths) + len(_GAP) * (len(widths) - 1)


def _fitted(widths: dict[str, int], room: int) -> dict[str, int]:
    """Leave details out, and then narrow the widest columns, until all fit."""
    for detail in _DETAILS if "status" in widths else ():
        if _total(widths.values()) > room:
            widths = {title: width for title, width in widths.items() if title != detail}
    cap = min(max(widths.values()), room)
    while cap > 2 and _total([min(width, cap) for width in widths.values()]) > room:
        cap -= 1
    return {title: min(width, cap) for title, width in widths.items()}


def _lay_out(row: Sequence[str], layout: list[tuple[int, bool]]) -> Iterator[list[str]]:
    """The lines that one row takes, as cells of the layout's widths, some set to the right."""
    wrapped = (_wrap(text, width) for text, (width, _) in zip(row, layout, strict=True))
    for parts in zip_longest(*wrapped, fillvalue=""):
        yield [_pad(part, *column) for part, column in zip(parts, layout, strict=True)]


def _wrap(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    return [part for line in textwrap.wrap(text, width) for part in chop_cells(line, width)]


def _pad(text: str, width: int, right: bool) -> str:
    spaces = " " * (width - cell_len(text))
    return spaces + text if right else text + spaces


def _print_styled(lines: Iterable[tuple[list[str], str]], titles: Sequence[str]) -> None:
    """The headings are bold and each status has its color, also in a classic Windows console."""
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = []
    for cells, style in lines:
        for cell, title in zip(cells, titles, strict=False):
            styled = style and (style == "bold" or title == "status")
            segments += [Segment(cell, Style.parse(style) if styled else None), Segment(_GAP)]
        segments[-1] = Segment.line()
    Console().print(Segments(segments), crop=False)
