import cv2
import numpy as np
import pytest
from conftest import scene
from skimage import data as sample

import eigenfaces as ef
from eigenfaces.normalization.face import Face
from eigenfaces.normalization.normalizer import Normalizer, look_like_faces
from pretraining.augmentation import pattern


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
    photo = scene(cv2.resize(orl[1, 0], None, None, 0.5, 0.5), size=(3600, 4800))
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


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_photo_gives_the_same_faces_with_boxes_as_it_is_stored(orl, turns):
    photo = scene(*orl[:4, 7])
    upright, turned = Normalizer().faces(photo), Normalizer().faces(np.rot90(photo, turns))
    assert len(upright) == len(turned) == 4
    for one, other in zip(upright, turned, strict=True):
        assert cv2.absdiff(one.crop, other.crop).mean() < 1
        x, y, width, height = one.box
        mask = np.zeros_like(photo)
        mask[y : y + height, x : x + width] = 1
        np.testing.assert_allclose(other.box, cv2.boundingRect(np.rot90(mask, turns)), atol=1)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_turned_photos_are_enrolled_and_named_as_upright_ones(orl, turns):
    matches = []
    for enrolled, probed in [(0, 0), (turns, 0), (0, turns)]:
        gallery = ef.Gallery(f"{enrolled}-{probed}.db")
        gallery.enroll("Ada", [np.rot90(scene(face), enrolled) for face in orl[1, :3]])
        matches += gallery.identify(np.rot90(scene(orl[1, 7]), probed))
    assert [match.name for match in matches] == ["Ada"] * 3
    assert np.ptp([match.distance for match in matches]) < 0.01


def test_someone_lying_down_is_found_beside_someone_upright(orl):
    assert len(Normalizer().faces(scene(orl[0, 0], np.rot90(orl[1, 0])))) == 2


def test_a_crowd_of_small_faces_in_twelve_megapixels(orl):
    photo = np.full((3000, 4000), 45, np.uint8)
    for row, column in np.ndindex(15, 20):
        face = cv2.resize(orl[2 * column + row % 2, row // 2], (72, 88), None, 0, 0, cv2.INTER_AREA)
        photo[50 + 197 * row :, 50 + 197 * column :][:88, :72] = face
    faces = Normalizer().faces(photo)
    assert np.median([face.box.width for face in faces]) == pytest.approx(60, abs=3)
    assert 297 <= len(faces) <= 300


def test_a_small_face_in_a_large_photo_is_cut_at_full_sharpness(orl):
    small, large = (scene(orl[1, 0], size=size) for size in [(200, 200), (3000, 4000)])
    (expected,), (face,) = Normalizer().faces(small), Normalizer().faces(large)
    np.testing.assert_allclose(face.box, expected.box, atol=2)
    detail = [cv2.Laplacian(each.crop, cv2.CV_32F).std() for each in (face, expected)]
    assert detail[0] == pytest.approx(detail[1], rel=0.1)


def test_overexposed_photos(data):
    photos = [cv2.imread(file, cv2.IMREAD_GRAYSCALE) for file in (data / "caltech").glob("*/*")]
    answers = ef.train(photos[:1], "a").identify_many(cv2.add(photo, photo) for photo in photos)
    assert np.mean([matches[0].status != "not_a_face" for matches in answers]) > 0.95


def test_patterns_are_no_faces_in_a_photo_or_as_a_crop():
    rng = np.random.default_rng(1)
    faces = [Face(pattern(rng, 112, 92)) for _ in range(300)]
    assert not look_like_faces(faces).any()
    assert not any(Normalizer().faces(face.crop) for face in faces)


def test_crops_in_hard_light_pass_the_crop_test(data):
    faces = [Face(cv2.imread(file, cv2.IMREAD_GRAYSCALE)) for file in (data / "yaleb").glob("*/*")]
    assert look_like_faces(faces).mean() > 0.97
