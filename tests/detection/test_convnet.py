import numpy as np
import pytest
from scipy.signal import correlate

from eigenfaces.detection import windows
from eigenfaces.detection.convnet import ConvNet
from eigenfaces.detection.detector import shipped_detector
from eigenfaces.detection.geometry import MEAN_SHAPE, Mipmap, SimilarityTransform, warp
from eigenfaces.detection.landmarks import PATCH


def test_a_network_equals_scipys_correlation():
    rng = np.random.default_rng(0)
    parts = [rng.normal(size=shape) for shape in [(3, 3, 2, 4), 4, (1, 1, 4, 1), 1]]
    kernels, biases, weights, bias = parts
    layers = np.array([(3, 2, 2, 4), (1, 1, 4, 1)])
    network = ConvNet(layers, np.concatenate([part.ravel() for part in parts]))
    images = rng.normal(size=(2, 9, 12, 2))
    maps = [correlate(images, kernels[None, ..., n], "valid")[:, ::2, ::2] for n in range(4)]
    expected = np.maximum(np.concatenate(maps, axis=3) + biases, 0) @ weights[0, 0] + bias
    np.testing.assert_allclose(network(images), expected, atol=1e-4)


def test_no_rows_get_no_scores():
    assert shipped_detector().crop_test.score(np.empty((0, 952), np.float32)).shape == (0,)


def test_tiles_leave_no_seam(monkeypatch):
    level = np.random.default_rng(0).integers(256, size=(431, 77), dtype=np.uint8)
    monkeypatch.setattr(windows, "_TILE", 1000)
    whole = windows._score_windows(shipped_detector().proposer, level)
    monkeypatch.setattr(windows, "_TILE", 4)
    tiles = windows._score_windows(shipped_detector().proposer, level)
    np.testing.assert_allclose(tiles, whole, atol=1e-3)


def test_a_head_in_profile_keeps_its_size_and_lies_behind_its_nose():
    place = SimilarityTransform(50 + 60j, 20j)
    assert SimilarityTransform.fit_head(place.to_image(MEAN_SHAPE)) == pytest.approx(place)
    profile = 0.2 * MEAN_SHAPE.real + [0, 0, 0.3, 0, 0] + 1j * MEAN_SHAPE.imag
    head = SimilarityTransform.fit_head(profile)
    assert SimilarityTransform.fit(profile).width < 0.7 * head.width
    assert abs(head.axis) == pytest.approx(1, abs=0.05)
    assert head.center.real < -0.1


@pytest.mark.parametrize("axis", [12, 30 + 9j, 70j, -150])
def test_a_mipmap_cuts_the_same_place_as_a_warp(axis):
    y, x = np.indices((900, 1000))
    image = (128 + 60 * np.sin(x / (3 * abs(axis))) + 60 * np.sin(y / abs(axis))).astype(np.uint8)
    place = SimilarityTransform(500 + 450j, axis)
    difference = Mipmap(image).warp(place, PATCH) - warp(image, place, PATCH).astype(int)
    assert abs(difference).max() <= 2
