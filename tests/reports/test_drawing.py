"""Boxes and labels on a photo."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import eigenfaces as ef
from eigenfaces.reports.drawing import KNOWN, UNKNOWN, label

BLANK = np.zeros((160, 420, 3), np.uint8)


def stranger(number, x, y=60):
    return ef.Match("unknown", box=ef.Box(x, y, 40, 50), number=number)


def shows(picture, words, color=UNKNOWN):
    """Whether a label is in the picture, with no pixel hidden."""
    tile = label(words, 14, color)
    windows = sliding_window_view(picture, tile.shape)[:, :, 0]
    corners = np.argwhere((windows[:, :, 0, 0] == color).all(axis=2))
    return any(np.array_equal(windows[row, column], tile) for row, column in corners)


def test_a_face_with_room_has_its_whole_label_above_it_or_else_below():
    picture = ef.annotate(BLANK, [stranger(1, 20), stranger(2, 300, 0)])
    assert shows(picture[:60], "1: unknown")
    assert shows(picture[50:], "2: unknown")


def test_every_number_in_a_row_of_faces_can_be_read():
    picture = ef.annotate(BLANK, [stranger(n, 42 * n - 30) for n in (3, 8, 1, 5, 2, 7, 4, 6)])
    assert all(shows(picture, f"{n}: unknown") or shows(picture, str(n)) for n in range(1, 9))


def test_a_long_name_and_the_next_faces_number_leave_each_other_whole():
    name = "Ada King, Countess of Lovelace"
    matches = [ef.Match("known", name, box=ef.Box(10, 60, 40, 50), number=1), stranger(2, 90)]
    for order in (matches, matches[::-1]):
        picture = ef.annotate(BLANK, order)
        assert shows(picture, name, KNOWN)
        assert shows(picture, "2: unknown")
