"""Six small experiments with PCA. Each returns its figure and what it found."""

import time
from collections.abc import Callable
from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from skimage.data import camera

from eigenfaces.arrays import Floats, to_pixels
from eigenfaces.maths.lda import fit_lda
from eigenfaces.maths.pca import Subspace, fit_pca
from eigenfaces.reports.figures import BLUE, GREEN, GREY, ORANGE, dots, show, style

_PATCH = 16


def eight_points() -> tuple[Figure, str]:
    """The example that can be done by hand."""
    points = np.array([(1, 2), (3, 3), (3, 5), (5, 4), (5, 6), (6, 5), (8, 7), (9, 8)], float)
    space = fit_pca(points)
    values = space.variances * 7 / 8
    figure, (axes,) = _panels("Eight points and their axes")
    feet = space.reconstruct(space.project(points)[:, :1])
    axes.plot(*np.stack([points, feet]).transpose(2, 0, 1), color=GREY, linewidth=0.8)
    axes.axline(tuple(space.mean), tuple(space.mean + space.components[0]), color=GREY, ls=":")
    dots(axes, points, color=BLUE, zorder=3)
    _arrows(axes, space)
    axes.set(xlabel="x", ylabel="y")
    return figure, (
        f"Dividing by M, the covariance is {np.cov(points.T, bias=True).round(2).tolist()}, the "
        f"eigenvalues are {values[0]:.2f} and {values[1]:.2f}, and the first axis is "
        "({:.2f}, {:.2f}). ".format(*space.components[0])
        + "fit_pca divides by M - 1, and gives {:.2f} and {:.2f}.".format(*space.variances)
    )


def turned_cloud() -> tuple[Figure, str]:
    """Centering, turning onto the axes, and dropping one."""
    points = np.random.default_rng(0).multivariate_normal((4, 3), [[3, 1.9], [1.9, 1.6]], 250)
    space = fit_pca(points)
    weights = space.project(points)
    figure, panels = _panels("Centered", "Turned onto its axes", "Reduced to one")
    for axes, cloud in zip(panels, (points - space.mean, weights, weights * (1, 0)), strict=True):
        dots(axes, cloud, s=7, color=BLUE, alpha=0.6)
        axes.set(xlim=(-6, 6), ylim=(-6, 6), xlabel="weight on axis 1", ylabel="weight on axis 2")
    panels[0].set(xlabel="x - mean", ylabel="y - mean")
    _arrows(panels[0], fit_pca(points - space.mean))
    before, after = (np.abs(np.corrcoef(cloud.T)).min() for cloud in (points, weights))
    return figure, (
        f"The correlation falls from {before:.2f} to {after:.2f}, and one number keeps "
        f"{space.variances[0] / space.total_variance:.0%} of the variance."
    )


def three_projections() -> tuple[Figure, str]:
    """A 3-D Gaussian seen along each of its axes."""
    rng = np.random.default_rng(1)
    points = rng.normal(size=(600, 3)) * (3, 1.5, 0.4) @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    space = fit_pca(points)
    pairs = [list(pair) for pair in combinations(range(3), 2)]
    kept = [space.variances[pair].sum() / space.total_variance for pair in pairs]
    titles = (
        f"Axes {a + 1} and {b + 1}: {share:.0%}" for (a, b), share in zip(pairs, kept, strict=True)
    )
    figure, panels = _panels(*titles)
    for axes, pair in zip(panels, pairs, strict=True):
        dots(axes, space.project(points)[:, pair], s=5, color=BLUE, alpha=0.5)
        axes.set(xlim=(-10, 10), ylim=(-10, 10))
        axes.set(xlabel=f"weight on axis {pair[0] + 1}", ylabel=f"weight on axis {pair[1] + 1}")
    return figure, "The projections keep {:.0%}, {:.0%} and {:.0%} of the variance.".format(*kept)


def image_patches() -> tuple[Figure, str]:
    """Each 16×16 patch of a photograph as three numbers."""
    photo = camera()
    blocks = photo.reshape(-1, _PATCH, photo.shape[1] // _PATCH, _PATCH).swapaxes(1, 2)
    patches = blocks.reshape(-1, _PATCH**2)
    space = fit_pca(patches, 3)
    rebuilt = space.reconstruct(space.project(patches)).reshape(blocks.shape).swapaxes(1, 2)
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    places = figure.subplot_mosaic("ab0;ab1;ab2", width_ratios=(3.3, 3.3, 1))
    show(places["a"], photo, "256 numbers a patch")
    show(
        places["b"],
        to_pixels(rebuilt).reshape(photo.shape),
        "3 numbers a patch",
    )
    for index, component in enumerate(space.components):
        levels = to_pixels(128 + 900 * component)
        show(places[str(index)], levels.reshape(_PATCH, _PATCH), f"component {index + 1}")
    share = space.variances.sum() / space.total_variance
    return figure, f"Three numbers in place of 256 keep {share:.0%} of the variance."


def small_matrix() -> tuple[Figure, str]:
    """AᵀA against AAᵀ, for M = 100 images of D = 2,576 pixels."""
    photo = camera() / 255
    corners = np.random.default_rng(2).integers(450, size=(100, 2))
    columns = np.array([photo[y : y + 56, x : x + 46].ravel() for y, x in corners]).T
    columns -= columns.mean(axis=1, keepdims=True)
    values, seconds, megabytes = [], [], []
    for factor in (columns, columns.T):
        started = time.perf_counter()
        matrix = factor.T @ factor
        values.append(np.linalg.eigh(matrix)[0][::-1][:99])
        seconds.append(time.perf_counter() - started)
        megabytes.append(matrix.nbytes / 1e6)
    names = ["AᵀA\n100×100", "AAᵀ\n2576×2576"]
    figure, panels = _panels("The same eigenvalues", "Time", "Memory", square=False)
    panels[0].semilogy(values[1], "o", color=ORANGE, markersize=5, label="AAᵀ")
    panels[0].semilogy(values[0], color=BLUE, label="AᵀA")
    panels[0].legend(frameon=False)
    panels[0].set(xlabel="index, from the largest", ylabel="eigenvalue")
    costs = {"seconds": seconds, "megabytes": megabytes}
    for axes, (unit, amounts) in zip(panels[1:], costs.items(), strict=True):
        axes.set(xlabel="matrix", ylabel=unit)
        axes.bar_label(axes.bar(names, amounts, color=(BLUE, ORANGE)), fmt="%.2g")
        axes.margins(y=0.12)
    return figure, (
        f"The eigenvalues differ by at most {np.max(abs(values[1] / values[0] - 1)):.0e} of their "
        f"size. AᵀA takes {seconds[1] / seconds[0]:.0f} times less time and "
        f"{megabytes[1] / megabytes[0]:.0f} times less memory."
    )


def two_classes() -> tuple[Figure, str]:
    """The widest direction need not be the one that tells classes apart."""
    labels = np.repeat([0, 1], 200)
    spread = np.random.default_rng(3).normal(size=(400, 2)) * (3, 0.4) + labels[:, None] * (0, 2.4)
    points = (spread - spread.mean(axis=0)) @ np.array([[0.87, 0.5], [-0.5, 0.87]])
    discriminant = fit_lda(points, labels, shrinkage=0.01)[0][:, 0]
    directions = fit_pca(points).components[0], discriminant / np.linalg.norm(discriminant)
    figure, panels = _panels("Two classes", "Along PCA's first axis", "Along the discriminant")
    for label, color in enumerate((BLUE, ORANGE)):
        dots(panels[0], points[labels == label], s=6, color=color, alpha=0.6)
    panels[0].set(xlim=(-9, 9), ylim=(-9, 9), xlabel="x", ylabel="y")
    right = []
    for axes, direction, color in zip(panels[1:], directions, ("black", GREEN), strict=True):
        panels[0].axline((0, 0), tuple(direction), color=color)
        along = points @ direction
        axes.hist(
            [along[:200], along[200:]], 30, histtype="stepfilled", color=(BLUE, ORANGE), alpha=0.6
        )
        axes.set(aspect="auto", xlabel="position along the line", ylabel="points")
        axes.title.set_color(color)
        agreement = np.mean((along > 0) == labels)
        right.append(max(agreement, 1 - agreement))
    return figure, (
        f"A cut across PCA's first axis is right for {right[0]:.0%} of the points, "
        f"and across the discriminant for {right[1]:.0%}."
    )


EXPERIMENTS: tuple[Callable[[], tuple[Figure, str]], ...] = (
    *(eight_points, turned_cloud, three_projections),
    *(image_patches, small_matrix, two_classes),
)


def _panels(*titles: str, square: bool = True) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(max(2.8 * len(titles), 4), 3.1), layout="constrained")
    panels = [style(axes) for axes in figure.subplots(1, len(titles), squeeze=False)[0]]
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title, fontsize=10)
        axes.set_aspect("equal" if square else "auto")
    return figure, panels


def _arrows(axes: Axes, space: Subspace) -> None:
    """Each axis, one and a half standard deviations long."""
    steps: Floats = 1.5 * np.sqrt(space.variances)[:, None] * space.components
    for step, color in zip(steps, (ORANGE, GREEN), strict=True):
        arrow = {"arrowstyle": "-|>", "color": color, "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", tuple(space.mean + step), tuple(space.mean), arrowprops=arrow)
