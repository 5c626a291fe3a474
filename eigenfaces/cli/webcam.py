"""``webcam``."""

import os
import signal
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say
from eigenfaces.files import VIDEO
from eigenfaces.gallery.gallery import Gallery
from eigenfaces.text import counted


@click.command(
    short_help="Name faces live, from a camera, a stream or a video file.",
    context_settings={"allow_extra_args": True},  # click's own refusal would print a password
)
@click.option(
    "--source",
    type=options.PATH,
    metavar="0|FILE|URL|-",
    default="0",
    envvar="EIGENFACES_SOURCE",
    show_default=True,
    show_envvar=True,
    help="A camera's index, a video file, an rtsp:// or http:// address, or a pipe.",
)
@click.option("--no-window", is_flag=True, help="Stream records to stdout instead.")
@click.option("--events", is_flag=True, help="Give a record only when someone arrives or leaves.")
@click.option(
    "--save-unknown", type=options.PATH, metavar="DIR", help="Keep a few views of each stranger."
)
@click.option(
    "--output",
    type=options.PATH,
    metavar="FILE",
    help="Write the annotated video. Browsers play FILE.webm.",
)
@click.option("--enroll", "newcomer", metavar="NAME", help="Enroll the one face in sight.")
@options.gallery
@options.model
@options.recognition
@options.output_format
def webcam(
    source: str,
    no_window: bool,
    events: bool,
    save_unknown: str | None,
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
      eigenfaces webcam --source clip.mp4 --no-window --output named.webm --format jsonl
      eigenfaces webcam --source rtsp://USER:PASSWORD@HOST/PATH --no-window --events
    """
    if click.get_current_context().args:
        raise click.UsageError("webcam takes no arguments: put --source before a file or address")
    # Without this, Windows can take minutes to open a camera.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
    # FFmpeg would add its own remarks to the one message that names the cause.
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    from eigenfaces.cli.live import Live
    from eigenfaces.video.recorder import Recorder
    from eigenfaces.video.session import Session
    from eigenfaces.video.source import open_video
    from eigenfaces.video.visits import Visits
    from eigenfaces.video.window import Window

    options.check_output(output, VIDEO, [source, model_path])
    gallery = Gallery(gallery_path, model=model_path)
    session = Session(gallery, newcomer, say, may_be_empty=save_unknown is not None, **chosen)
    with ExitStack() as stack:
        is_camera = source.isascii() and source.isdigit() and len(source) < 4
        video = stack.enter_context(open_video(int(source) if is_camera else source, notify=say))
        window = None if no_window else stack.enter_context(Window())
        recorder = None if output is None else stack.enter_context(Recorder(output, video.fps))
        visits, start = None, None if video.live else datetime.now(UTC)
        if events or save_unknown is not None:
            visits = Visits(save_unknown=save_unknown, start=start)
        live = Live(session, visits, video, window, recorder)
        for kind in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, kind, signal.signal(kind, live.stop))
        (live.report_events if events else live.report_frames)(output_format)
    if recorder and recorder.frames:
        say(f"Wrote {counted(recorder.frames, 'frame')} to {output}.")
