"""``demo`` and ``fetch``."""

from pathlib import Path

import click

from eigenfaces.cli import options
from eigenfaces.cli.output import say, write_table
from eigenfaces.cli.records import HEADINGS, as_row
from eigenfaces.text import printable

_NEXT_STEPS = """
Now with your own photos:

  eigenfaces enroll Ada ada1.jpg ada2.jpg
  eigenfaces identify party.jpg --annotate labeled/
  eigenfaces webcam --enroll Ada
"""


@click.command(short_help="See it work on the ORL faces, in seconds.")
@click.option(
    "--output",
    type=options.PATH,
    metavar="DIR",
    default="eigenfaces-demo",
    show_default=True,
    help="Where to write the picture and the pages.",
)
def demo(output: str) -> None:
    """Enroll some ORL people, name new photos of them, and turn away a stranger and a cup.

    Your own gallery is not touched.

    \b
    Example:
      eigenfaces demo --output tour/
    """
    from eigenfaces.evaluation.orl import load_orl
    from eigenfaces.reports.demo import FILES, PEOPLE, PHOTOS, run_demo

    orl = load_orl()
    print(f"{PEOPLE} people are enrolled, with {PHOTOS} photos each, from {orl.title}.")
    for trial in run_demo(orl, Path(output)):
        print(f"\n{trial.title}:\n")
        write_table(
            ["probe", *HEADINGS[:4], "face distance>", "face threshold>", "reason"],
            (
                [probe, *cells[:4], match.face_distance, match.face_threshold, cells[-1]]
                for probe, match in trial.matches.items()
                for cells in [as_row(match)]
            ),
        )
        members, strangers = trial.members_named, trial.strangers_named
        print(
            f"\nIn all, it names {sum(members)} of their {len(members)} new photos rightly, "
            f"and {sum(strangers)} of {len(strangers)} photos of strangers."
        )
    print()
    for name, what in FILES.items():
        print(printable(f"Wrote {Path(output, name)}: {what}"))
    print(f"{_NEXT_STEPS}\n{orl.credit}")


@click.command(short_help="Download the ORL faces, or the SFace network.")
@click.argument("name", type=click.Choice(["orl", "sface"]))
def fetch(name: str) -> None:
    """Download the ORL faces or OpenCV's SFace network to your cache, check it, and print its path.

    EIGENFACES_CACHE moves the cache. EIGENFACES_ORL_URL and EIGENFACES_SFACE_URL name mirrors.

    \b
    Example:
      eigenfaces fetch orl
    """
    from eigenfaces.download import SFACE
    from eigenfaces.evaluation.orl import CREDIT, fetch_orl

    print(fetch_orl() if name == "orl" else SFACE.fetch())
    say(CREDIT if name == "orl" else "SFace: Zhong and others, 2021; Apache License 2.0.")
