"""Time eigenfaces beside OpenCV, scikit-learn and faiss, taking turns, and print a table.

DATA holds orl/, lfw/, caltech/ and video/ (see datasets/README.md). The working folder takes
4 GB: the inputs, and an environment of the peers' own. Run nothing else meanwhile.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from bench.measure import measure
from bench.prepare import prepare

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("work", type=Path, help="the working folder, which later runs reuse")
parser.add_argument("--only", default="", help="a pattern that picks rows")
parser.add_argument("--rounds", type=int, default=3)
options = parser.parse_args()
data, work = options.data.resolve(), options.work.resolve()

os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)
peers_python = str(work / "peers" / ("Scripts" if os.name == "nt" else "bin") / "python")
HAAR = [peers_python, "-m", "bench.haar"]
if not (work / "ready").exists():
    venv.create(work / "peers", with_pip=True)
    packages = ["opencv-contrib-python", "scikit-learn", "faiss-cpu"]
    subprocess.run([peers_python, "-m", "pip", "install", "--quiet", *packages], check=True)
    prepare(data, work, HAAR)
    for size in ("400", "2000", "5000", "13233"):
        measure([peers_python, "-m", "bench.peers", "pca", size, "randomized"], work)
    (work / "ready").touch()


def ours(job: str) -> list[str]:
    return [sys.executable, "-m", "bench.ours", *job.split()]


def peer(job: str) -> list[str]:
    return [peers_python, "-m", "bench.peers", *job.split()]


def cli(arguments: str) -> list[str]:
    program = shutil.which("eigenfaces", path=Path(sys.executable).parent)
    return [str(program), *arguments.split(), "--format", "jsonl"]


clip = str(data / "video" / "one-person-b.mkv")
imports = [sys.executable, "-c", "import numpy, cv2; from skimage.feature import Cascade"]
ROWS: dict[str, tuple[list[str], dict[str, list[str]]]] = {
    "fit_pca, ORL": (
        ours("pca 400"),
        {f"scikit-learn {s}": peer(f"pca 400 {s}") for s in ("randomized", "arpack", "full")}
        | {"OpenCV": peer("train 92")},
    ),
    **{
        f"fit_pca, {size:,} faces": (
            ours(f"pca {size}"),
            {
                f"scikit-learn {s}": peer(f"pca {size} {s}")
                for s in ("randomized", "tuned", "arpack")
            },
        )
        for size in (2000, 5000, 13233)
    },
    **{
        title: (ours(job), {"OpenCV": peer(f"{job} 92"), "OpenCV at 46×56": peer(f"{job} 46")})
        for title, job in (
            ("train eigen, ORL", "train"),
            ("eigen, 400 crops", "predict 400"),
            ("eigen, 1 crop", "predict 1"),
        )
    },
    "load an ORL model": (ours("model_load"), {"OpenCV": peer("model_load")}),
    "identify 400 photos, whole process": (
        cli("identify photos --gallery caltech.db"),
        {"Haar script": [*HAAR, "photos", "photos", "caltech.yml"]},
    ),
    "identify 1 photo, cold": (cli("identify one.jpg --gallery caltech.db"), {"imports": imports}),
    "identify 12 megapixels, warm": (ours("large_photo"), {"Haar script": peer("large_photo")}),
    "video, 640×480, whole process": (
        [*cli("webcam --no-window --gallery video.db"), "--source", clip],
        {"Haar script": [*HAAR, "video", clip, "video.yml"]},
    ),
    **{
        f"nearest, {probes} in {stored:,}": (ours(job), {"faiss": peer(job)})
        for stored in (100_000, 1_000_000)
        for probes in (1, 256)
        for job in [f"nearest {stored} {probes}"]
    },
    **{
        f"{job.split()[0]}, 100,000 people, cold": (
            cli(f"{job} --gallery 100000.db"),
            {"10 people": cli(f"{job} --gallery 10.db")},
        )
        for job in ("enroll {unique} one.jpg", "identify one.jpg")
    },
}

print("| work | eigenfaces | against | | their time ÷ ours |\n| --- | --- | --- | --- | --- |")
for title, (own, others) in ROWS.items():
    if re.search(options.only, title):
        rounds = [
            [measure(side, work) for side in (own, *others.values())] for _ in range(options.rounds)
        ]
        mine, *theirs = (sorted(side)[len(side) // 2] for side in zip(*rounds, strict=True))
        for index, (name, other) in enumerate(zip(others, theirs, strict=True)):
            left = "|" if index else f"{title} | {mine}"
            print(f"| {left} | {name} | {other} | {other.seconds / mine.seconds:.2f} |", flush=True)
