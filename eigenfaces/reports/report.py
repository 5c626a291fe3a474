"""The page of an evaluation."""

from functools import cache

import cv2

from eigenfaces.arrays import Pixels
from eigenfaces.evaluation.result import Evaluation
from eigenfaces.evaluation.summary import COLUMNS, comparison, shown_columns, warnings_of
from eigenfaces.files import PathLike
from eigenfaces.images.read import read_photo
from eigenfaces.reports.curves import curves
from eigenfaces.reports.pages import write_page

_MOST_MISTAKES = 200
_THUMBNAIL = 128


def write_report(evaluation: Evaluation, path: PathLike) -> None:
    """The comparison, the curves, and the mistakes as pictures."""
    dataset, results = evaluation.dataset, evaluation.results

    @cache
    def picture(index: int) -> Pixels:
        pixels = read_photo(dataset.sources[index]).pixels
        zoom = min(_THUMBNAIL / max(pixels.shape), 1)
        size = [max(round(side * zoom), 1) for side in pixels.shape[::-1]]
        return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)

    headings, rows = comparison(results)
    write_page(
        "report.html",
        path,
        evaluation=evaluation,
        dataset=dataset,
        results=results,
        headings=headings,
        rows=rows,
        meanings=[COLUMNS[column] for column in shown_columns(results)],
        warnings=warnings_of(evaluation),
        curves=curves(results),
        picture=picture,
        most=_MOST_MISTAKES,
    )
