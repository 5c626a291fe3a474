"""Run the experiments of docs/lesson.md: print what each finds, and save its figure."""

import argparse
from pathlib import Path

from eigenfaces.reports.figures import save_figure
from eigenfaces.reports.lesson import EXPERIMENTS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--output", type=Path, default=Path("pca-lesson"), help="the figures' folder")
parser.add_argument("--format", choices=["png", "svg"], default="png")
options = parser.parse_args()

for number, experiment in enumerate(EXPERIMENTS, 1):
    figure, finding = experiment()
    path = options.output / f"{experiment.__name__}.{options.format}"
    save_figure(figure, path)
    print(f"{number}. {experiment.__doc__}\n   {finding}\n   {path}\n")
