"""An evaluation in words and cells, for the terminal, records and the report."""

from collections.abc import Sequence
from typing import Any

from eigenfaces.evaluation.result import Evaluation, Result
from eigenfaces.text import counted

COLUMNS = {
    "rank1": ("rank-1", "probes of enrolled people whose own person is the nearest"),
    "accuracy": ("accuracy", "pairs called rightly, at the best threshold of the other folds"),
    "eer": ("EER", "the error at which false accepts and false rejects are equal"),
    "members_named": ("named", "probes of enrolled people that the product names rightly"),
    "members_misnamed": ("misnamed", "probes of enrolled people that it gives another's name"),
    "strangers_named": ("strangers", "probes of people who are not enrolled that it names"),
    "members_suggested": ("named?", "probes of enrolled people, unnamed but rightly suggested"),
    "strangers_suggested": ("strangers?", "probes of others, unnamed but given a suggestion"),
    "true_accept_rate": ("accepted", "pairs of one person that the product accepts"),
    "false_accept_rate": ("false", "pairs of two people that the product accepts"),
    "faces_accepted": ("faces", "probes in which a face is found and passes the face test"),
    "non_faces_accepted": ("non-faces", "pictures of things in which a face is reported"),
}
"""Each measure's heading and meaning."""
SHUFFLED = "LABELS SHUFFLED: a control, which must score at chance"

_SUGGESTED = ("members_suggested", "strangers_suggested")
_RATES = (0.001, 0.01, 0.1)
"""The false-accept rates at which a record gives a curve."""


def shown_columns(results: Sequence[Result]) -> list[str]:
    """The measures that this protocol gives. The first is the main one."""
    pairs = results[0].protocol.startswith("pairs:")
    hidden: tuple[str, ...] = () if pairs else ("true_accept_rate", "false_accept_rate")
    if not any(result.strangers_suggested for result in results):
        hidden += _SUGGESTED
    return [
        column
        for column in COLUMNS
        if column not in hidden and any(getattr(result, column) is not None for result in results)
    ]


def share_cell(result: Result, column: str) -> str:
    """A measure as a percentage, with its spread if it has one."""
    share, spread = getattr(result, column), getattr(result, f"{column}_std", None)
    if share is None:
        return ""
    return f"{share:.1%}" if spread is None else f"{100 * share:.1f} ± {spread:.1%}"


def interval_cell(result: Result, column: str) -> str:
    """A measure's 95% interval."""
    ends = result.intervals.get(column)
    return f"{100 * ends.low:.1f}–{100 * ends.high:.1f}" if ends else ""


def comparison(results: Sequence[Result]) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each method, with the interval of the main measure."""
    main, *others = shown_columns(results) or ["rank1"]
    rows = [
        [
            result.method,
            share_cell(result, main),
            interval_cell(result, main),
            *(share_cell(result, column) for column in others),
            f"{result.seconds:.1f} s",
        ]
        for result in results
    ]
    headings = [COLUMNS[column][0] for column in others]
    return ["method", COLUMNS[main][0], "95% CI", *headings, "time"], rows


def difference_table(evaluation: Evaluation, measure: str) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each two methods that are compared on a measure."""
    rows = [
        [
            f"{each.method} vs {each.baseline}",
            f"{100 * each.difference:+.1f}",
            f"{100 * each.interval.low:+.1f} to {100 * each.interval.high:+.1f}",
            "<0.001" if each.p_value < 0.001 else f"{each.p_value:.3f}",
        ]
        for each in evaluation.differences
        if each.measure == measure
    ]
    return ["paired by person", f"Δ {COLUMNS[measure][0]}", "95% CI", "p"], rows


def caption(evaluation: Evaluation) -> str:
    """What was measured, and what it takes to repeat it."""
    first = evaluation.results[0]
    control = f"{SHUFFLED}. " if evaluation.settings["shuffle_labels"] else ""
    return (
        f"{control}{evaluation.dataset.title}; {first.protocol}, {counted(first.splits, 'split')}, "
        f"seed {evaluation.seed}; eigenfaces {evaluation.version}; data {first.data_digest[:12]}"
    )


def warnings_of(evaluation: Evaluation) -> list[str]:
    """Every method's warnings, each once."""
    warnings = (each for result in evaluation.results for each in result.warnings)
    return [*evaluation.skipped, *dict.fromkeys(warnings)]


def as_record(result: Result, evaluation: Evaluation) -> dict[str, Any]:
    """One method's result as plain data, with where it came from."""
    record = dict(vars(result))
    del record["mistakes"], record["per_person"]
    for name in ("roc", "open_set"):
        record[name] = record[name] and {rate: record[name].at(rate) for rate in _RATES}
    intervals, per_split = record.pop("intervals"), record.pop("per_split")
    differences = [each for each in evaluation.differences if each.method == result.method]
    suggested = {name: record.pop(name) for name in _SUGGESTED}
    return record | {
        "data": evaluation.dataset.title,
        "seed": evaluation.seed,
        "settings": evaluation.settings,
        "version": evaluation.version,
        "intervals": intervals,
        "per_split": per_split,
        "differences": [each._asdict() for each in differences],
        "mistake_counts": result.mistake_counts,
        "command": evaluation.command,
        **suggested,
    }
