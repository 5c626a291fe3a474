"""The page of an evaluation."""

from functools import cache

from eigenfaces.evaluation import summary
from eigenfaces.evaluation.mistakes import KINDS
from eigenfaces.evaluation.result import Evaluation
from eigenfaces.files import PathLike
from eigenfaces.images.read import read_photo
from eigenfaces.reports.curves import curves
from eigenfaces.reports.pages import write_page
from eigenfaces.reports.pictures import picture_address

_MOST_CARDS = 50
"""For each method and kind of mistake. All are counted."""
_THUMBNAIL = 112


def write_report(evaluation: Evaluation, path: PathLike) -> None:
    """Write the comparison, the curves, and the mistakes as pictures, in one page of HTML."""

    @cache
    def thumbnail(index: int) -> str:
        return picture_address(read_photo(evaluation.dataset.sources[index]).pixels, _THUMBNAIL)

    write_page(
        "report.html",
        path,
        evaluation=evaluation,
        summary=summary,
        curves=curves(evaluation).values(),
        kinds=KINDS,
        thumbnail=thumbnail,
        most=_MOST_CARDS,
    )
