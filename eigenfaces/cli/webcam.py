"""``webcam``."""

import os
import signal
from contextlib import ExitStack
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say
from eigenfaces.files import VIDEO
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.text import counted


@click.command(short_help="Name faces live, from a camera or a video file.")
@click.option(
    "--source",
    type=options.PATH,
    metavar="0|FILE",
    default="0",
    show_default=True,
    help="A camera's index, or a video file.",
)
@click.option("--no-window", is_flag=True, help="Stream records to stdout instead.")
@click.option("--output", type=options.PATH, metavar="FILE", help="Write the annotated video.")
@click.option("--enroll", "newcomer", metavar="NAME", help="Enroll the one face in sight.")
@options.gallery
@options.model
@options.recognition
@options.output_format
def webcam(
    source: str,
    no_window: bool,
    output: str | None,
    newcomer: str | None,
    gallery_path: str,
    model_path: str | None,
    output_format: str,
    **chosen: Any,
) -> None:
    """Name faces live. In the window, P shows the eigenfaces at work and Q quits.

    \b
    Examples:
      eigenfaces webcam --enroll Ada
      eigenfaces webcam
      eigenfaces webcam --source clip.mp4 --no-window --output named.mp4 --format jsonl
    """
    # FFmpeg would add its own remarks to the one message that names the cause.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # One core decodes and one recognizes; BLAS's own threads would only fight them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from eigenfaces.cli.live import Live
    from eigenfaces.video.recorder import Recorder
    from eigenfaces.video.session import Session
    from eigenfaces.video.source import open_video
    from eigenfaces.video.window import Window

    options.check_output(output, VIDEO, [source, model_path])
    gallery = Gallery(gallery_path, model=model_path)
    live = Live(Session(gallery, newcomer, say, **chosen))
    with ExitStack() as stack:
        is_camera = source.isascii() and source.isdigit() and len(source) < 4
        video = stack.enter_context(open_video(int(source) if is_camera else source))
        window = None if no_window else stack.enter_context(Window())
        recorder = None if output is None else stack.enter_context(Recorder(output, video.fps))
        for kind in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, kind, signal.signal(kind, live.stop))
        live.run(video, window, recorder, output_format)
    if recorder and recorder.frames:
        say(f"Wrote {counted(recorder.frames, 'frame')} to {output}.")
