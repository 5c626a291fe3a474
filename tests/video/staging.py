"""Frames and clips with real faces on them."""

import cv2
import numpy as np

import eigenfaces as ef
from eigenfaces.video.recorder import Recorder


def stage(*placed):
    """A frame with each (face, x) on it, the last in front."""
    frame = np.full((240, 480), 45, np.uint8)
    for face, x in placed:
        frame[60:172, x : x + 92] = face
    return cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB)


def film(frames, path="clip.avi"):
    with Recorder(path, 30) as recorder:
        for frame in frames:
            recorder.write(frame)
    return path


def follow(frames, recognizer, fps=30):
    tracker = ef.Tracker()
    return [tracker.update(frame, recognizer, seconds=n / fps) for n, frame in enumerate(frames)]


def frames_of(path):
    with ef.open_video(path) as video:
        return list(video)
