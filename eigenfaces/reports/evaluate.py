"""`evaluate`, as users call it: it runs an evaluation, and writes its scores, page and figures."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from eigenfaces import __version__
from eigenfaces.errors import InvalidValueError
from eigenfaces.evaluation.dataset import Dataset
from eigenfaces.evaluation.evaluate import run_methods
from eigenfaces.evaluation.intervals import paired_differences
from eigenfaces.evaluation.loading import load_dataset, with_non_faces, with_shuffled_labels
from eigenfaces.evaluation.methods import as_collection, name_methods
from eigenfaces.evaluation.pairs import read_pairs
from eigenfaces.evaluation.protocols import Protocol
from eigenfaces.evaluation.repeat import command_of, settings_of
from eigenfaces.evaluation.result import Evaluation
from eigenfaces.evaluation.scores import ScoreSink, score_sink
from eigenfaces.files import FIGURE, PAGE, PathLike, check_replaceable
from eigenfaces.images.read import Source
from eigenfaces.recognition.model import Model
from eigenfaces.recognition.settings import (
    FeatureChoice,
    OptionKeywords,
    Options,
    TrainingKeywords,
)

FIGURE_FORMATS = ("png", "svg")
CURVES = ("cmc", "components", "roc", "det", "open_set")
"""The names of the files in a folder of figures."""


def evaluate(
    data: Dataset | PathLike | Iterable[Source] = "orl",
    names: Iterable[object] | None = None,
    *,
    protocol: str | None = None,
    methods: Iterable[Any] | Mapping[str, Any] = (),
    repeats: int = 20,
    seed: int = 0,
    enrolled: int | None = None,
    probes: Dataset | PathLike | None = None,
    non_faces: PathLike | Iterable[Source] | None = None,
    shuffle_labels: bool = False,
    features: "FeatureChoice | None" = None,
    n_components: int | None = None,
    variance: float | None = None,
    size: tuple[int, int] | str | None = None,
    normalize: str | None = None,
    class_means: bool = False,
    model: Model | PathLike | None = None,
    scores: PathLike | ScoreSink | None = None,
    report: PathLike | None = None,
    figures: PathLike | None = None,
    figure_format: str = "png",
    **options: Unpack[OptionKeywords],
) -> Evaluation:
    """Measure methods on the same splits of a data set, as ``eigenfaces evaluate`` does.

    Parameters
    ----------
    data : "orl", path, Dataset, or images
        A path is a folder that holds one folder a person, or a ``path;label`` list.
    names : one for each image, optional
        Only if `data` is images: paths or arrays, such as an (N, height, width) array.
    protocol : str, optional
        ``first:N``, ``random:N``, ``leave-one-out``, ``open-set:N`` or ``pairs:FILE``; by default
        ``random:5``.
    methods : list, or dict by the name of each row
        By default all four, or only `model`. Each is a method's name, a `TrainingSettings`, a
        `Model`, a function from a normalized face to a vector (for ``eigen`` to train on), or a
        scikit-learn classifier, of which a clone is fitted to each split's feature vectors.
    repeats, seed : int
        How many random splits to draw, and from what seed.
    enrolled : int, optional
        How many people each split enrolls.
    probes : path or Dataset, optional
        In place of a protocol: enroll all of `data`, and probe with these people.
    non_faces : folder or images, optional
        Pictures with no face, to try on the first split.
    shuffle_labels : bool
        A control, which must score at chance.
    features, n_components, variance, size, normalize, class_means : optional
        See `TrainingSettings`. Each applies to the methods that take it.
    model : Model or path, optional
        A trained face space to measure as it is.
    scores : path or callable, optional
        A CSV file to write every comparison to, or a function that is given batches of `Score`.
    report : path, optional
        A page of HTML to write.
    figures : folder, optional
        Where to save the curves.
    figure_format : {"png", "svg"}
    **options
        Any fields of `Options`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> orl = ef.load_orl()
    >>> methods = {"ours": "eigen", "SVM": SVC(kernel="linear")}
    >>> evaluation = ef.evaluate(orl.images, orl.names, methods=methods, cropped=True)
    >>> evaluation.results[1].intervals["rank1"], evaluation.differences[0].p_value
    """
    chosen = Options().updated(**options)
    if probes is not None and protocol is not None:
        raise InvalidValueError("a folder of probes is a protocol of its own: give only one")
    if repeats < 1 or seed < 0:
        raise InvalidValueError("the repeats must be 1 or more, and the seed 0 or more")
    plan = Protocol.parse(protocol or "random:5")
    if enrolled is not None and (probes is not None or not plan.photos):
        raise InvalidValueError("--enrolled goes with first:N, random:N or open-set:N")
    if non_faces is not None and plan.kind == "pairs":
        raise InvalidValueError("--non-faces needs a gallery, and a protocol of pairs has none")
    _check_outputs(scores, report, figures, figure_format)
    training = TrainingKeywords(
        features=features,
        n_components=n_components,
        variance=variance,
        size=size,
        normalize=normalize,
        class_means=class_means,
    )
    methods = as_collection(methods)
    rows = name_methods(methods, model, training)

    dataset = load_dataset(data, names)
    if probes is not None:
        plan = Protocol("probes", first_probe=len(dataset.files))
        dataset = dataset.joined(load_dataset(probes))
    folds = read_pairs(plan.file, dataset) if plan.kind == "pairs" else []
    if shuffle_labels:
        dataset = with_shuffled_labels(dataset, seed)
    if non_faces is not None:
        dataset = with_non_faces(dataset, non_faces)
    with score_sink(scores) as sink:
        results, errors, skipped = run_methods(
            dataset,
            plan,
            rows,
            chosen,
            repeats=repeats,
            seed=seed,
            enrolled=enrolled,
            folds=folds,
            optional=() if methods or model else rows,
            sink=sink,
        )

    keywords: dict[str, Any] = {
        "protocol": None if probes is not None else plan.title,
        "methods": methods or None,
        "repeats": repeats if plan.is_random else None,
        "seed": seed if plan.is_random or shuffle_labels else None,
        "enrolled": enrolled,
        "probes": probes,
        "non_faces": non_faces,
        "shuffle_labels": shuffle_labels,
        **training,
        "model": model,
        **vars(chosen),
    }
    settings = settings_of(keywords, rows)
    evaluation = Evaluation(
        dataset,
        results,
        seed,
        settings,
        __version__,
        errors,
        skipped,
        paired_differences(results),
        command_of(data, keywords),
    )
    if report is not None or figures is not None:
        _draw(evaluation, report, figures, figure_format)
    return evaluation


def _check_outputs(
    scores: object, report: PathLike | None, figures: PathLike | None, figure_format: str
) -> None:
    """Refuse before the work what could not be written after it."""
    if figure_format not in FIGURE_FORMATS:
        raise InvalidValueError(f"figures are png or svg, not {figure_format!r}")
    paths = [each for each in (scores, report, figures) if isinstance(each, str | os.PathLike)]
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InvalidValueError("the scores, the report and the figures need different paths")
    if report is not None:
        check_replaceable(report, PAGE)
    if figures is not None:
        for name in CURVES:
            check_replaceable(Path(figures, f"{name}.{figure_format}"), FIGURE)


def _draw(
    evaluation: Evaluation, report: PathLike | None, figures: PathLike | None, figure_format: str
) -> None:
    """Matplotlib is slow to import, so only these two outputs load it."""
    from eigenfaces.reports.curves import curves
    from eigenfaces.reports.figures import save_figures
    from eigenfaces.reports.report import write_report

    if report is not None:
        write_report(evaluation, report)
    if figures is not None:
        drawn = {name: curve.figure for name, curve in curves(evaluation).items()}
        save_figures(drawn, figures, figure_format)
