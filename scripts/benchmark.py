"""Time eigenfaces beside its peers, taking turns, and print a table.

DATA is the folder that datasets/README.md describes. The working folder takes 5 GB: the inputs,
and the peers' own environments, one of which micromamba makes. Run nothing else meanwhile.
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
NETWORK = [peers_python, "-m", "bench.network", str(data / "networks")]
DLIB = [str(work / "dlib" / "bin" / "python"), "-m", "bench.dlib_script"]
if not (work / "ready").exists():
    venv.create(work / "peers", clear=True, with_pip=True)
    packages = ["opencv-contrib-python", "scikit-learn", "faiss-cpu"]
    subprocess.run([peers_python, "-m", "pip", "install", "--quiet", *packages], check=True)
    packages = ["python=3.11", "face_recognition", "dlib=*=cpu*", "setuptools<81"]
    create = ["micromamba", "create", "-qy", "--override-channels", "-c", "conda-forge"]
    subprocess.run([*create, "-p", work / "dlib", *packages], check=True)
    prepare(data, work, {".yml": HAAR, "-network.npz": NETWORK, "-dlib.npz": DLIB})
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


def identify(folder: str, gallery: str = "caltech.db") -> list[str]:
    return [*cli(f"identify --gallery {gallery}"), folder]


clips = {"3 seconds": str(data / "video" / "one-person-b.mkv"), "1 minute": "minute.mkv"}
scenes = str(data / "wider")
imports = [sys.executable, "-c", "import numpy, cv2; from skimage.feature import Cascade"]
ROWS: dict[str, tuple[list[str], dict[str, list[str]]]] = {
    "identify 240 scenes": (
        identify(scenes),
        {
            "YuNet and network": [*NETWORK, "photos", scenes, "caltech-network.npz"],
            "face_recognition": [*DLIB, "photos", scenes, "caltech-dlib.npz"],
            "ours on one core": ["taskset", "--cpu-list", "0", *identify(scenes)],
        },
    ),
    "identify 400 photos": (
        identify("photos"),
        {
            "YuNet and network": [*NETWORK, "photos", "photos", "caltech-network.npz"],
            "face_recognition": [*DLIB, "photos", "photos", "caltech-dlib.npz"],
            "Haar script": [*HAAR, "photos", "photos", "caltech.yml"],
        },
    ),
    "identify 40 photos of 12 megapixels": (
        identify("large"),
        {"YuNet and network": [*NETWORK, "photos", "large", "caltech-network.npz"]},
    ),
    **{
        f"video, {title}": (
            [*cli("webcam --no-window --gallery video.db"), "--source", clip],
            {
                "YuNet and network": [*NETWORK, "video", clip, "video-network.npz"],
                "Haar script": [*HAAR, "video", clip, "video.yml"],
            },
        )
        for title, clip in clips.items()
    },
    **{
        f"with the network, {title}": (
            identify(folder, "network.db"),
            {"YuNet and network": [*NETWORK, "photos", folder, "caltech-network.npz"]},
        )
        for title, folder in (("240 scenes", scenes), ("400 photos", "photos"))
    },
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
    "identify 1 photo, cold": (cli("identify one.jpg --gallery caltech.db"), {"imports": imports}),
    "identify 12 megapixels, warm": (ours("large_photo"), {"Haar script": peer("large_photo")}),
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
