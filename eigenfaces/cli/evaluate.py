"""``evaluate``."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say, write_records, write_table
from eigenfaces.files import PAGE, SCORES, replacing
from eigenfaces.tables import csv_cell, csv_writer
from eigenfaces.text import printable

if TYPE_CHECKING:
    from eigenfaces.evaluation.result import Evaluation, Result
    from eigenfaces.evaluation.scores import Score

_RATES = (0.001, 0.01, 0.1)


@click.command(short_help="Measure the methods on ORL or on your own set.")
@click.argument("data", default="orl", type=options.PATH, metavar="orl|DIR")
@click.option(
    "--protocol",
    metavar="P",
    help="first:N, random:N, leave-one-out, open-set:N or pairs:FILE.  [default: random:5]",
)
@click.option(
    "--method", "methods", type=options.METHOD, multiple=True, help="Repeatable.  [default: all]"
)
@click.option(
    "--repeats", type=click.IntRange(min=1), default=20, show_default=True, help="Random splits."
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option(
    "--enrolled",
    type=click.IntRange(min=1),
    metavar="N",
    help="People to enroll in each split.  [default: all; half under open-set]",
)
@click.option(
    "--probes",
    type=options.PATH,
    metavar="DIR",
    help="Enroll all of the set, and probe with these.",
)
@click.option("--non-faces", type=options.PATH, metavar="DIR", help="Pictures that show no face.")
@click.option("--shuffle-labels", is_flag=True, help="A control: it must score at chance.")
@options.training
@options.model
@options.cropped
@options.recognition
@click.option("--report", type=options.PATH, metavar="FILE", help="Write a page of HTML.")
@click.option("--scores", type=options.PATH, metavar="FILE", help="Write every distance as CSV.")
@options.output_format
def evaluate(
    data: str,
    model_path: str | None,
    report: str | None,
    scores: str | None,
    output_format: str,
    **settings: Any,
) -> None:
    """Measure the methods on the ORL faces, or on a folder with a folder for each person.

    \b
    Examples:
      eigenfaces evaluate orl --report orl.html
      eigenfaces evaluate orl --protocol first:5 --method eigen --components 40
      eigenfaces evaluate faces/ --protocol open-set:3 --enrolled 5
    """
    import eigenfaces as ef
    from eigenfaces.images.folders import expand

    if report and scores and os.path.realpath(report) == os.path.realpath(scores):
        raise click.UsageError("--report and --scores need different files")
    pairs = (settings["protocol"] or "").removeprefix("pairs:")
    inputs = [data, settings["probes"], settings["non_faces"], model_path, pairs]
    for output, kind in ((report, PAGE), (scores, SCORES)):
        options.check_output(output, kind, expand([path for path in inputs if path]))
    with _score_file(scores) as sink:
        evaluation = ef.evaluate(data, model=model_path, scores=sink, **settings)
    for error in evaluation.errors:
        say(f"Not read: {error}")
    show_evaluation(evaluation, output_format)
    if report is not None:
        from eigenfaces.reports.report import write_report

        write_report(evaluation, report)
        say(f"Wrote {report}.")
    if evaluation.errors:
        say(f"{len(evaluation.errors)} of {len(evaluation.dataset.files)} images failed.")
        sys.exit(1)


def show_evaluation(evaluation: "Evaluation", output_format: str) -> None:
    """Print the results, with where they came from and any warnings."""
    from eigenfaces.evaluation.summary import caption, comparison, warnings_of

    if output_format == "table":
        headings, rows = comparison(evaluation.results)
        print(printable(caption(evaluation)))
        write_table([headings[0], *(f"{heading}>" for heading in headings[1:])], rows)
    else:
        records = [_as_record(result, evaluation) for result in evaluation.results]
        write_records(records, output_format, list(records[0]))
    for warning in warnings_of(evaluation):
        say(f"Warning: {warning}.")
    if evaluation.dataset.credit:
        say(evaluation.dataset.credit)


def _as_record(result: "Result", evaluation: "Evaluation") -> dict[str, Any]:
    record = dict(vars(result))
    del record["mistakes"]
    for name in ("roc", "open_set"):
        record[name] = record[name] and {rate: record[name].at(rate) for rate in _RATES}
    return record | {
        "data": evaluation.dataset.title,
        "seed": evaluation.seed,
        "settings": evaluation.settings,
        "version": evaluation.version,
    }


@contextmanager
def _score_file(path: str | None) -> Iterator[Callable[[Iterable["Score"]], object] | None]:
    if path is None:
        yield None
        return
    from eigenfaces.evaluation.scores import Score

    safe = lru_cache(2**16)(csv_cell)
    with replacing(path, SCORES) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv_writer(file, Score._fields)
        yield lambda scores: writer.writerows(
            (*score[:2], *map(safe, score[2:5]), *score[5:]) for score in scores
        )
