"""An evaluation in words and cells, for the terminal and the report alike."""

from collections.abc import Sequence

from eigenfaces.evaluation.result import Evaluation, Result
from eigenfaces.text import counted

COLUMNS = {
    "rank1": ("rank-1", "probes of enrolled people whose own person is the nearest"),
    "accuracy": ("accuracy", "pairs called rightly, at the best threshold of the other folds"),
    "eer": ("EER", "the error at which false accepts and false rejects are equal"),
    "members_named": ("named", "probes of enrolled people that the product names rightly"),
    "members_misnamed": ("misnamed", "probes of enrolled people that it gives another's name"),
    "strangers_named": ("strangers", "probes of people who are not enrolled that it names"),
    "true_accept_rate": ("accepted", "pairs of one person that the product accepts"),
    "false_accept_rate": ("false", "pairs of two people that the product accepts"),
    "faces_accepted": ("faces", "probes in which a face is found and passes the face test"),
    "non_faces_accepted": ("non-faces", "pictures of things in which a face is reported"),
}
"""Each measure's heading and meaning."""


def shown_columns(results: Sequence[Result]) -> list[str]:
    """The measures that this protocol gives."""
    pairs = results[0].protocol.startswith("pairs:")
    hidden = () if pairs else ("true_accept_rate", "false_accept_rate")
    return [c for c in COLUMNS if c not in hidden and getattr(results[0], c) is not None]


def comparison(results: Sequence[Result]) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each method."""
    columns = shown_columns(results)
    rows = [
        [result.method, *(_cell(result, column) for column in columns), f"{result.seconds:.1f} s"]
        for result in results
    ]
    return ["method", *(COLUMNS[column][0] for column in columns), "time"], rows


def caption(evaluation: Evaluation) -> str:
    """What was measured, and what it takes to repeat it."""
    first = evaluation.results[0]
    return (
        f"{evaluation.dataset.title}; {first.protocol}, {counted(first.splits, 'split')}, "
        f"seed {evaluation.seed}; eigenfaces {evaluation.version}; data {first.data_digest[:12]}"
    )


def warnings_of(evaluation: Evaluation) -> list[str]:
    """Every method's warnings, each once."""
    warnings = (each for result in evaluation.results for each in result.warnings)
    return [*evaluation.skipped, *dict.fromkeys(warnings)]


def _cell(result: Result, column: str) -> str:
    share, spread = getattr(result, column), getattr(result, f"{column}_std", None)
    if share is None:
        return ""
    return f"{share:.1%}" if spread is None else f"{100 * share:.1f} ± {spread:.1%}"
