"""Arrivals, departures and saved views, on real faces at ten frames a second."""

import csv
import stat
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from conftest import posix, records, run
from staging import film, follow, stage

import eigenfaces as ef
from eigenfaces.video import strangers

FPS = 10
EMPTY = [stage()]


def standing(face, seconds, x=100):
    return [stage((face, x))] * round(seconds * FPS)


def watch(frames, recognizer, **options):
    """Each event, with the second at which it was given."""
    visits, given = ef.Visits(**options), []
    for number, sightings in enumerate(follow(frames, recognizer, FPS)):
        given += [(number / FPS, event) for event in visits.update(sightings, number / FPS)]
    return given + [(len(frames) / FPS, event) for event in visits.finish()]


def story(given):
    return [(event.event, event.name) for _, event in given]


def visit(name):
    return [("arrived", name), ("left", name)]


def test_a_member_arrives_once_within_a_second_and_leaves(gallery, orl):
    frames, start = (
        EMPTY * 9 + standing(orl[1, 5], 3) + EMPTY * 50,
        datetime(2020, 1, 1, tzinfo=UTC),
    )
    given = watch(frames, gallery.recognizer(), start=start)
    assert story(given) == visit("s2")
    (when, arrived), (later, left) = given
    assert when < 0.9 + 0.6
    assert later < 8
    assert (arrived.seconds, left.seconds) == pytest.approx((0.9, 3.8), abs=0.35)
    assert left.time == start + timedelta(seconds=left.seconds)
    assert (arrived.status, arrived.track) == ("known", left.track)


@pytest.mark.parametrize(("person", "name"), [(1, "s2"), (9, None)])
@pytest.mark.parametrize(("away", "visits"), [(2.2, 1), (5, 2)])
def test_only_a_long_absence_makes_a_new_visit(gallery, orl, person, name, away, visits):
    frames = standing(orl[person, 5], 2.5) + EMPTY * round(away * FPS)
    frames += standing(orl[person, 6], 2.5, x=370)  # too far to continue the track
    assert story(watch(frames, gallery.recognizer())) == visit(name) * visits


@pytest.mark.parametrize("order", ["MXM", "XM", "MX"])
def test_a_moment_in_which_a_member_looks_like_nobody_raises_no_alarm(gallery, orl, order):
    parts = {"M": standing(orl[1, 5], 1.5), "X": standing(orl[9, 0], 0.7)}
    frames = [frame for part in order for frame in parts[part]] + EMPTY * 40
    assert story(watch(frames, gallery.recognizer())) == visit("s2")


@pytest.mark.parametrize(("suggestion", "arrivals"), [("s2", {"s2"}), ("s3", {"s2", None})])
def test_a_suggestion_that_is_then_named_in_its_place_raises_no_alarm(orl, suggestion, arrivals):
    (poor,), (good,) = follow([stage((orl[9, 0], 100)), stage((orl[1, 5], 100))], None)
    poor = replace(poor, match=ef.Match("unknown", suggestion=suggestion))
    good = replace(good, match=ef.Match("known", "s2"))
    visits = ef.Visits()
    events = [e for n in range(40) for e in visits.update([poor if n < 30 else good], n / FPS)]
    assert {event.name for event in events + visits.finish()} == arrivals


def test_a_stranger_who_takes_a_members_place_or_comes_along_is_announced(gallery, orl):
    after = standing(orl[1, 5], 2) + standing(orl[9, 0], 3)
    beside = standing(orl[1, 5], 1) + [stage((orl[1, 5], 100), (orl[9, 0], 300))] * 8
    for frames in (after, beside):
        assert sorted(story(watch(frames, gallery.recognizer())), key=str) == sorted(
            visit("s2") + visit(None), key=str
        )


def test_a_glimpse_is_no_visit(gallery, orl):
    for person in (1, 9):
        assert watch(standing(orl[person, 5], 0.2) + EMPTY * 40, gallery.recognizer()) == []


def test_a_stranger_who_stays_arrives_once_and_is_never_named(gallery, orl):
    frames = [stage((orl[9, n // 5 % 10], 100 + n % 7)) for n in range(30 * FPS)]
    given = watch(frames, gallery.recognizer())
    assert story(given) == visit(None)
    assert given[0][0] <= 5


def test_a_stranger_who_is_enrolled_meanwhile_leaves_and_a_member_arrives(gallery, orl):
    tracker, visits, events = ef.Tracker(), ef.Visits(save_unknown="seen"), []
    for number, frame in enumerate(standing(orl[9, 0], 7)):
        if number == 60:
            gallery.enroll("Eve", events[0].folder)
        events += visits.update(tracker.update(frame, gallery.recognizer()), number / FPS)
    assert [(e.event, e.name) for e in events + visits.finish()] == visit(None) + visit("Eve")
    assert list(Path("seen").iterdir()) == []


@posix
def test_the_command_saves_private_views_that_enroll_takes(gallery, orl):
    clip = film(stage((orl[1, 5], 40), (orl[9, n // 15], 250 + n)) for n in range(120))
    command = "webcam", "--source", clip, "--no-window", "--events"
    found = records(*command, "--save-unknown", "seen")
    assert [(each["event"], each["status"]) for each in found[:2]] == [
        ("arrived", "known"),
        ("arrived", "unknown"),
    ]
    assert len(found) == 4
    assert abs(datetime.fromisoformat(found[0]["time"]) - datetime.now(UTC)) < timedelta(hours=1)
    (folder,) = Path("seen").iterdir()
    assert found[1]["folder"] == str(folder)
    modes = [
        stat.S_IMODE(path.stat().st_mode) for path in (folder.parent, folder, *folder.iterdir())
    ]
    assert modes == [0o700] * 2 + [0o600] * 5
    run("enroll", "Eve", folder)
    rows = list(csv.DictReader(run(*command, "--format", "csv").stdout.splitlines()))
    assert list(rows[0])[:6] == ["event", "time", "track", "status", "name", "suggestion"]
    assert sorted(row["name"] for row in rows) == ["Eve", "Eve", "s2", "s2"]
    assert run(*command).stdout.count("Eve") == 2


def test_strangers_can_be_collected_with_no_gallery_yet(orl):
    clip = film([stage((orl[9, 0], 100))] * 20)
    run("webcam", "--source", clip, "--no-window", "--save-unknown", "seen")
    run("enroll", "--people", "seen")
    assert len(records("list")) == 1


def test_the_oldest_views_make_room_and_nothing_else_is_deleted(monkeypatch, orl):
    monkeypatch.setattr(strangers, "MOST_STRANGERS", 2)

    def folder_of(person):
        return watch(standing(orl[person, 0], 0.4), None, save_unknown="seen")[0][1].folder

    renamed, added_to = folder_of(6).rename("seen/Eve"), folder_of(7)
    (mine := added_to / "view-00000000.png").write_text("mine")
    folders = [folder_of(person) for person in range(8, 13)]
    assert {view.parent for view in Path("seen").glob("*/*")} == {renamed, added_to, *folders[-2:]}
    assert list(added_to.iterdir()) == [mine]


def test_a_cut_file_still_ends_its_visits(gallery, orl):
    whole = Path(film([stage((orl[1, 5], 100))] * 40)).read_bytes()
    Path("cut.avi").write_bytes(whole[: len(whole) // 2])
    assert (
        " left " in run("webcam", "--source", "cut.avi", "--no-window", "--events", status=1).stdout
    )


@pytest.mark.parametrize("options", [{}, {"threshold": 0.9}])
def test_each_record_is_explained_by_its_numbers_or_its_reason(gallery, orl, options):
    frames = [stage((orl[person, n // 2], 100)) for person in range(3, 9) for n in range(20)]
    matches = [s.match for frame in follow(frames, gallery.recognizer(**options)) for s in frame]
    assert {match.status for match in matches} == {"known", "unknown"}
    for match in matches:
        assert (match.reason is None) == (match.name is not None)
        assert (match.distance > match.threshold) == (match.reason == "far_from_everyone")
