"""The inputs of the benchmark, made once in its working folder from ORL, LFW and Caltech."""

import itertools
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import eigenfaces as ef
from eigenfaces.evaluation.dataset import Dataset, find_subjects
from eigenfaces.images.read import read_photo
from eigenfaces.normalization.normalizer import Normalizer
from eigenfaces.normalization.subject import Subject


def prepare(data: Path, work: Path, scripts: Mapping[str, list[str]]) -> None:
    """Arrays for the maths, folders of photos, and every side's galleries.

    `scripts` gives the command of each peer's script, by the ending of its gallery's name.
    """
    orl = np.array([read_photo(file).pixels for file in Dataset.from_folder(data / "orl").sources])
    np.save(work / "orl-crops", orl)
    np.save(work / "orl-first", np.arange(400) % 10 < 5)
    np.save(work / "400", orl.reshape(400, -1).astype(np.float32))
    lfw = Dataset.from_folder(data / "lfw")
    rows = np.array([read_photo(file).pixels[69:181, 79:171].ravel() for file in lfw.sources])
    for count in (2000, 5000, len(rows)):
        np.save(work / str(count), rows[:count].astype(np.float32))

    probes = []
    for person in sorted((data / "caltech").iterdir()):
        first, *rest = sorted(person.iterdir())
        _copy(first, work / "caltech" / person.name / first.name)
        probes += rest
    for number, file in zip(range(400), itertools.cycle(probes)):
        _copy(file, work / "photos" / file.parent.name / f"{number}.jpg")
    _copy(probes[0], work / "one.jpg")
    _enlarge(probes[0], work / "large.jpg")
    for number, file in enumerate(probes[:: len(probes) // 20][:20]):
        _enlarge(file, work / "large" / file.parent.name / f"{number}.jpg")
    for number, file in enumerate(sorted((data / "nonfaces").rglob("*.jpg"))[::14][:20]):
        _enlarge(file, work / "large" / f"{number}.jpg")
    with ef.open_video(data / "video" / "one-person-a.mkv") as video:
        (work / "video" / "signer").mkdir(parents=True)
        for number, frame in enumerate(list(video)[::22]):
            Image.fromarray(frame).save(work / "video" / "signer" / f"{number}.png")
    loop = ["ffmpeg", "-y", "-v", "error", "-stream_loop", "19", "-i"]
    clip = data / "video" / "one-person-b.mkv"
    subprocess.run([*loop, clip, "-c", "copy", work / "minute.mkv"], check=True)
    for name in ("caltech", "video"):
        ef.Gallery(work / f"{name}.db").enroll_people(work / name)
        for ending, script in scripts.items():
            subprocess.run([*script, "enroll", name, name + ending], cwd=work, check=True)
    shutil.copyfile(work / "caltech.db", work / "network.db")
    ef.Gallery(work / "network.db").train(features=data / "networks" / "mobilefacenet.onnx")

    faces = [face for face in find_subjects(lfw, Normalizer()).faces if face is not None]
    for count in (10, 100_000):
        people = {
            f"person {n}": [Subject(face._replace(crop=cv2.add(face.crop, n // len(faces))), b"")]
            for n, face in zip(range(count), itertools.cycle(faces))
        }
        ef.Gallery(work / f"{count}.db").enroll_people(people)


def _enlarge(source: Path, target: Path) -> None:
    """Write a photo at 12 megapixels, with a camera's grain."""
    large = np.asarray(Image.open(source).convert("RGB").resize((4000, 3000)))
    grain = 3 * np.random.default_rng(0).standard_normal(large.shape, np.float32)
    target.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.clip(large + grain, 0, 255).astype(np.uint8)).save(target, quality=92)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
