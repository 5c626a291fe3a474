"""Results to stdout; messages and progress to stderr. People's text stays text in all of them."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

from eigenfaces import progress
from eigenfaces.reports.records import finite
from eigenfaces.tables import csv_cell, csv_writer
from eigenfaces.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

Record: TypeAlias = Mapping[str, Any]


def say(message: str = "") -> None:
    """Tell the user something that is not a result."""
    print(printable(message), file=sys.stderr)


def write_records(records: Iterable[Record], output_format: str, fields: Sequence[str]) -> None:
    """Stream records as JSON lines or CSV. `fields` are the columns of the CSV."""
    table = csv_writer(sys.stdout, fields) if output_format == "csv" else None
    for record in records:
        if table:
            table.writerow(csv_cell(record[field]) for field in fields)
        else:
            print(json.dumps(finite(record)))
        sys.stdout.flush()


def write_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """`print_table`, once all the rows have come and the progress bar is gone."""
    from eigenfaces.cli.table import print_table

    whole = list(rows)
    _stop_progress()
    print_table(headings, whole)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Draw a bar for each long loop of the library, if stderr is a terminal."""
    token = progress.listener.set(_with_bar if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        progress.listener.reset(token)
        _stop_progress()


def _with_bar(items: Iterable[Any], label: str, total: int | None) -> Iterator[Any]:
    if total is not None and total < 5:
        yield from items
        return
    bars = _bars()
    task = bars.add_task(label, total=total)
    try:
        for item in items:
            bars.start()  # its thread must not be there yet when the items' workers are forked
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    )


def _stop_progress() -> None:
    if _bars.cache_info().currsize:
        _bars().stop()
