"""The command line: arguments, output and exit status.

Commands import the library inside their bodies, so that ``--help`` and ``list`` start at once.
"""

import sys
from typing import Any

import click

from eigenfaces import __version__
from eigenfaces.cli import (
    demo,
    evaluate,
    explain,
    identify,
    people,
    serve,
    train,
    unlabeled,
    webcam,
)
from eigenfaces.cli.output import say, showing_progress
from eigenfaces.cli.process import take_over
from eigenfaces.errors import EigenfacesError, InvalidValueError, TooFewFacesError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with showing_progress():
                try:
                    return super().invoke(ctx)
                finally:
                    sys.stdout.flush()
        except KeyboardInterrupt:
            ctx.exit(130)
        except BrokenPipeError:
            raise
        except (EigenfacesError, OSError, MemoryError) as error:
            say(f"Error: {str(error) or 'there is not enough memory'}")
            usage = isinstance(error, InvalidValueError) and not isinstance(error, TooFewFacesError)
            ctx.exit(2 if usage else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="eigenfaces")
def commands() -> None:
    """Recognize faces with eigenfaces.

    \b
    Examples:
      eigenfaces demo
      eigenfaces serve --demo
      eigenfaces enroll Ada ada.jpg
      eigenfaces identify party.jpg

    Exit status: 0 done, 1 some input or the gallery failed, 2 wrong usage.
    """


for _command in (
    *(
        demo.demo,
        unlabeled.detect,
        unlabeled.group,
        people.enroll,
        identify.identify,
        identify.verify,
    ),
    *(people.list_people, people.rename, people.merge, people.move, people.remove, people.export),
    *(train.train, evaluate.evaluate, explain.explain, webcam.webcam),
    *(serve.serve, demo.fetch),
):
    commands.add_command(_command)


def main() -> None:
    """The ``eigenfaces`` program."""
    take_over()
    commands(prog_name="eigenfaces")
