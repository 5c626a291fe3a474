"""Name the faces in front of a camera, in a stream or in a video file. Q quits.

python scripts/webcam_demo.py [CAMERA_INDEX | FILE | URL] [GALLERY]
"""

import argparse

import eigenfaces as ef

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("source", nargs="?", default="0")
parser.add_argument("gallery", nargs="?", default="gallery.db")
options = parser.parse_args()
source = int(options.source) if options.source.isdecimal() else options.source

try:
    tracker = ef.Tracker()
    with (
        ef.Gallery(options.gallery) as gallery,
        ef.open_video(source, notify=print) as video,
        ef.Window() as window,
    ):
        for frame in video:
            sightings = tracker.update(frame, gallery.recognizer(), seconds=video.seconds)
            picture = ef.annotate(frame, [sighting.match for sighting in sightings])
            if window.show(picture) == "q":
                break
except ef.EigenfacesError as error:
    parser.exit(1, f"Error: {error}\n")
