"""``python -m eigenfaces``."""

from eigenfaces.cli import main

main()
