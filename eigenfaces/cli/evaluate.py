"""``evaluate``."""

import sys
from typing import TYPE_CHECKING, Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say, write_records, write_table
from eigenfaces.text import printable

if TYPE_CHECKING:
    from eigenfaces.evaluation.result import Evaluation


@click.command(short_help="Measure the methods on ORL or on your own set.")
@click.argument("data", default="orl", type=options.PATH, metavar="orl|DIR|LIST")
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
@options.figures
@options.output_format
def evaluate(data: str, model_path: str | None, output_format: str, **keywords: Any) -> None:
    """Measure the methods on ORL, a folder with a folder for each person, or a path;label list.

    \b
    Examples:
      eigenfaces evaluate orl --report orl.html --figures curves/
      eigenfaces evaluate orl --protocol first:5 --method eigen --components 40
      eigenfaces evaluate faces/ --protocol open-set:3 --enrolled 5
    """
    import eigenfaces as ef

    report, figures = keywords["report"], keywords["figures"]
    evaluation = ef.evaluate(data, model=model_path, **keywords)
    for error in evaluation.errors:
        say(f"Not read: {error}")
    show_evaluation(evaluation, output_format)
    if report is not None:
        say(f"Wrote {report}.")
    if figures is not None:
        say(f"Wrote the curves to {figures}.")
    if evaluation.errors:
        say(f"{len(evaluation.errors)} of {len(evaluation.dataset.files)} images failed.")
        sys.exit(1)


def show_evaluation(evaluation: "Evaluation", output_format: str) -> None:
    """Print the results, with where they came from and any warnings."""
    from eigenfaces.evaluation import summary

    if output_format == "table":
        print(printable(summary.caption(evaluation)))
        _write_figures(*summary.comparison(evaluation.results))
        if evaluation.differences:
            print()
            _write_figures(*summary.difference_table(evaluation, evaluation.differences[0].measure))
    else:
        records = [summary.as_record(result, evaluation) for result in evaluation.results]
        write_records(records, output_format, list(records[0]))
    for warning in summary.warnings_of(evaluation):
        say(f"Warning: {warning}.")
    if evaluation.dataset.credit:
        say(evaluation.dataset.credit)


def _write_figures(headings: list[str], rows: list[list[str]]) -> None:
    write_table([headings[0], *(f"{heading}>" for heading in headings[1:])], rows)
