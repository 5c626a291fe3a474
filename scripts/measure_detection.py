"""Measure the shipped detector, with default settings, on data that it was not trained on.

docs/detection.md describes the data and gives the whole command.
"""

import argparse
import csv
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from eigenfaces.arrays import Floats
from eigenfaces.images.folders import expand
from eigenfaces.images.read import Source, label_of
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.parallel import map_each
from pretraining.corpus import add_non_face_arguments, split_non_faces

LEAST_OVERLAP = 0.3
"""Looser than the usual 0.5, since boxes made from landmarks are not drawn as WIDER's are."""
LEAST_WIDTH = 40
SPREADSHEET_AGES = {"03-Sep": "3-9", "Oct-19": "10-19"}
"""Some copies of FairFace's labels went through a spreadsheet, which made two ages into dates."""


def boxes_in(sources: Iterable[Source]) -> list[Floats]:
    """The (x, y, width, height) of each face in each image."""
    found = map_each(Normalizer().faces, sources)
    return [np.array([face.box for face in faces], float).reshape(-1, 4) for faces in found]


def intersection_over_union(one: Floats, other: Floats) -> Floats:
    """(N, 4) and (M, 4) boxes to (N, M)."""
    low = np.maximum(one[:, None, :2], other[:, :2])
    high = np.minimum(one[:, None, :2] + one[:, None, 2:], other[:, :2] + other[:, 2:])
    shared = np.maximum(high - low, 0).prod(axis=2)
    ratios: Floats = shared / (one[:, None, 2:].prod(axis=2) + other[:, 2:].prod(axis=1) - shared)
    return ratios


def measure_wider(folder: Path, table: Path) -> None:
    """Match boxes one to one. A detection is false if it overlaps no labelled face of any size."""
    scenes = defaultdict(list)
    for row in read_rows(table):
        columns = ("x", "y", "w", "h", "occlusion", "pose", "invalid")
        scenes[row["file"]].append([float(row[column]) for column in columns])
    files, hits, false = list(expand(folder)), [], 0
    truths = [np.reshape(scenes[Path(label_of(file)).name], (-1, 7)) for file in files]
    for truth, found in zip(truths, boxes_in(files), strict=True):
        overlaps = intersection_over_union(truth[:, :4], found)
        matched = np.zeros(len(truth), bool)
        rows, chosen = linear_sum_assignment(overlaps * (overlaps > LEAST_OVERLAP), maximize=True)
        matched[rows] = overlaps[rows, chosen] > LEAST_OVERLAP
        hits.append(matched)
        false += int(np.sum(~(overlaps > LEAST_OVERLAP).any(axis=0)))
    _, _, width, _, occlusion, pose, invalid = np.vstack(truths).T
    counted, hit = (width >= LEAST_WIDTH) & (invalid == 0), np.concatenate(hits)
    report(f"WIDER, faces from {LEAST_WIDTH} px found", hit[counted])
    report("  unoccluded and in a usual pose", hit[counted & (occlusion == 0) & (pose == 0)])
    report("  heavily occluded", hit[counted & (occlusion == 2)])
    print(f"  false faces: {false} in {len(files)} scenes")


def measure_fairface(table: Path, folder: Path) -> None:
    """A crop's face is found if a box covers the middle of the crop, which is 224 px square."""
    rows = read_rows(table)
    groups = defaultdict(list)
    for row, found in zip(rows, boxes_in(folder / row["file"] for row in rows), strict=True):
        hit = ((found[:, :2] <= 112) & (found[:, :2] + found[:, 2:] >= 112)).all(axis=1).any()
        age = "age " + SPREADSHEET_AGES.get(row["age"], row["age"])
        for group in ("", age, f"{row['race']}, {row['gender']}"):
            groups[group].append(hit)
    for group, hits in sorted(groups.items()):
        report(f"  {group}" if group else "FairFace, found", hits)


def read_rows(table: Path) -> list[dict[str, str]]:
    """The rows of a CSV file."""
    with table.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def report(title: str, flags: Iterable[object]) -> None:
    """Print the share of flags that are set."""
    values = np.fromiter(flags, bool)
    print(f"{title}: {values.mean():.1%} ({values.sum()} of {len(values)})", flush=True)


def main() -> None:
    """Measure on the held-out photos with no person, and on each other set that is given."""
    parser = argparse.ArgumentParser(description=__doc__)
    add_non_face_arguments(parser)
    parser.add_argument("--others", type=Path, nargs="*", default=[], help="more with no person")
    parser.add_argument("--wider", type=Path, nargs=2, metavar=("FOLDER", "BOXES.csv"))
    parser.add_argument("--fairface", type=Path, nargs=2, metavar=("LABELS.csv", "FOLDER"))
    options = parser.parse_args()
    sets = {str(folder): list(expand(folder)) for folder in options.others}
    for name, (_, held_out) in split_non_faces(options).items():
        sets |= {f"{name}, tuning half": held_out[::2], f"{name}, blind half": held_out[1::2]}
    for name, sources in sets.items():
        report(f"{name}, with a face", [len(found) > 0 for found in boxes_in(sources)])
    if options.wider:
        measure_wider(*options.wider)
    if options.fairface:
        measure_fairface(*options.fairface)


if __name__ == "__main__":
    main()
