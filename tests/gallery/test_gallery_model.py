"""The gallery against a dictionary, over seeded sequences of changes."""

from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import eigenfaces as ef

NAMES = st.sampled_from(["007", "7", "unknown", "Zoë", "ann", "Ann"])


def test_a_gallery_behaves_like_a_dictionary(orl, tmp_path):
    photos = list(orl[:8, 0])

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.gallery = ef.Gallery(Path(mkdtemp(dir=tmp_path), "gallery.db"))
            self.people, self.method = {}, "pretrained"
            self.enroll("first", [0])

        @rule(name=NAMES, chosen=st.lists(st.integers(0, 7), min_size=1, max_size=3))
        def enroll(self, name, chosen):
            results = self.gallery.enroll(name, [photos[n] for n in chosen])
            own = self.people.setdefault(name, {})
            for photo, result in zip(chosen, results, strict=True):
                assert result.status == ("duplicate" if photo in own else "added")
                own.setdefault(photo, result.face)

        @rule(old=NAMES, new=NAMES)
        def rename(self, old, new):
            if old in self.people and (new == old or new not in self.people):
                self.gallery.rename(old, new)
                self.people[new] = self.people.pop(old)
            else:
                with pytest.raises(ef.GalleryError):
                    self.gallery.rename(old, new)

        @rule(name=NAMES, whole=st.booleans())
        def remove(self, name, whole):
            if name not in self.people:
                with pytest.raises(ef.GalleryError):
                    self.gallery.remove(name)
                return
            own = self.people[name]
            self.gallery.remove(name, face=None if whole else own.popitem()[1])
            if whole or not own:
                del self.people[name]

        @rule(name=NAMES, other=NAMES, whole=st.booleans())
        def refile(self, name, other, whole):
            if name == other or name not in self.people or (whole and other not in self.people):
                with pytest.raises(ef.EigenfacesError):
                    self.gallery.merge(name, other)
                return
            own = self.people[name]
            moved = dict(own) if whole else dict([own.popitem()])
            if whole:
                self.gallery.merge(name, other)
            else:
                self.gallery.move(name, other, face=next(iter(moved.values())))
            self.people[other] = moved | self.people.get(other, {})
            if whole or not own:
                del self.people[name]

        @rule(method=st.sampled_from(["pretrained", "eigen"]))
        def train(self, method):
            try:
                self.gallery.train(method)
                self.method = method
            except ef.InvalidValueError:
                assert method == "eigen"

        @rule()
        def reopen(self):
            self.gallery = ef.Gallery(self.gallery.path)

        @invariant()
        def agrees(self):
            stored = {
                p.name: [f.id for f in self.gallery.faces(p.name)] for p in self.gallery.people()
            }
            assert stored == {name: sorted(own.values()) for name, own in self.people.items()}
            pairs = [(photos[n], name) for name, own in self.people.items() for n in own]
            try:
                fresh = ef.train(*zip(*pairs, strict=True), method=self.method)
            except ef.InvalidValueError:
                with pytest.raises(ef.InvalidValueError):
                    self.gallery.identify(orl[1, 1])
                return
            expected, found = (
                dict(each.identify(orl[1, 1], top=9)[0].candidates)
                for each in (fresh, self.gallery)
            )
            assert found == pytest.approx(expected, abs=1e-3)

    run_state_machine_as_test(Machine, settings=settings(max_examples=25, stateful_step_count=20))
