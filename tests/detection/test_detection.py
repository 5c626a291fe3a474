import cv2
import numpy as np
import pytest
from conftest import scene
from skimage import data as sample

import eigenfaces as ef
from eigenfaces.normalization.normalizer import Normalizer


def center(face):
    return np.array(face.box[:2]) + np.array(face.box[2:]) / 2


def test_every_orl_image_has_one_face(orl):
    assert [len(Normalizer().faces(image)) for image in orl.reshape(400, 112, 92)] == [1] * 400


@pytest.mark.parametrize("degrees", [-20, 0, 20])
@pytest.mark.parametrize("zoom", [0.45, 1, 5])
def test_a_face_is_found_small_large_and_tilted(astronaut, degrees, zoom):
    turn = cv2.getRotationMatrix2D((224, 117), degrees, 1)
    photo = cv2.resize(
        cv2.warpAffine(astronaut, turn, (512, 512)), None, None, zoom, zoom, cv2.INTER_AREA
    )
    (face,) = Normalizer().faces(photo)
    np.testing.assert_allclose(center(face) / zoom, (224, 117), atol=10)
    assert face.box.width / zoom == pytest.approx(92, rel=0.15)


@pytest.mark.parametrize("cut", [np.s_[:, 182:], np.s_[:, :266], np.s_[75:], np.s_[:170]])
def test_a_face_at_the_edge_has_its_box_inside(astronaut, cut):
    photo = astronaut[cut]
    ((x, y, width, height),) = [face.box for face in Normalizer().faces(photo)]
    assert 0 <= x < x + width <= photo.shape[1]
    assert 0 <= y < y + height <= photo.shape[0]


def test_a_group_gives_one_box_each_largest_first(orl):
    group = np.vstack([scene(*orl[row : row + 4, 0], size=(150, 640)) for row in (0, 4, 8)])
    widths = [face.box.width for face in Normalizer().faces(group)]
    assert len(widths) == 12
    assert widths[0] == pytest.approx(max(widths), abs=1)


def test_min_face_reaches_small_faces_in_a_large_photo(orl):
    photo = scene(cv2.resize(orl[1, 0], None, None, 0.5, 0.5), size=(2400, 3200))
    assert Normalizer().faces(photo) == []
    assert len(Normalizer(min_face=32).faces(photo)) == 1


@pytest.mark.parametrize("name", ["coffee", "chelsea", "brick", "coins", "rocket", "text", "moon"])
def test_things_are_no_faces(name):
    assert Normalizer().faces(getattr(sample, name)()) == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (30, 30), (39, 5000)])
@pytest.mark.parametrize("cropped", [False, True])
def test_odd_sizes_are_no_faces(gallery, shape, cropped):
    noise = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    assert [match.status for match in gallery.identify(noise, cropped=cropped)] == ["not_a_face"]


def test_enrolling_takes_a_clear_subject_and_refuses_rivals(orl):
    gallery = ef.Gallery()
    large = cv2.resize(orl[1, 0], None, None, 2, 2)
    (result,) = gallery.enroll("Ada", scene(orl[0, 0], large))
    assert result.notes == ("took the largest of 2 faces",)
    assert gallery.identify(orl[1, 1])[0].name == "Ada"
    with pytest.raises(ef.FaceError, match="2 faces of about the same size"):
        gallery.enroll("Bob", scene(orl[2, 0], orl[4, 0]))
    with pytest.raises(ef.FaceError, match="no face found"):
        gallery.enroll("Bob", [orl[2, 0], sample.coffee()])
    assert [person.name for person in gallery.people()] == ["Ada"]
