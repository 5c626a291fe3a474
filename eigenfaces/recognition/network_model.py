"""A face network as a pretrained model: its embeddings are the weights, whatever the gallery."""

from functools import lru_cache

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels, to_pixels
from eigenfaces.detection.geometry import MEAN_SHAPE, warp
from eigenfaces.maths.pca import fit_pca
from eigenfaces.normalization.face import CROP, Face
from eigenfaces.normalization.features import NETWORK, Features
from eigenfaces.normalization.network import TEMPLATE, Network
from eigenfaces.normalization.pixels import picture_template
from eigenfaces.parallel import map_batches
from eigenfaces.recognition.discriminant import Discriminant
from eigenfaces.recognition.method import FaceSpace
from eigenfaces.recognition.model import Model, fit_pixel_basis, pretrained_model
from eigenfaces.recognition.network_rule import NetworkRule
from eigenfaces.recognition.samples import extract_all
from eigenfaces.recognition.settings import PRETRAINED

_SYNTHETIC_FACES, _EIGENFACES = 160, 20
"""Eight faces for each eigenface keep the pictures clean, and take a second to embed."""
_BLUR_DIRECTIONS = 20
"""Fewer leave blurred strangers alike, and more take away from what tells people apart."""


@lru_cache(maxsize=1)  # it takes seconds, and a program may verify pair after pair
def network_model(network: Network) -> Model:
    """A model that compares a network's unit embeddings with each person's mean.

    Its eigenfaces take no part in naming. They let pages and notebooks draw what the network
    sees, and are fitted to synthetic faces, so the model holds nothing of anybody enrolled.
    """
    features, faces = Features(NETWORK, True, network=network), _synthetic_faces()
    vectors = extract_all(features, faces)
    subspace = fit_pca(vectors, min(_EIGENFACES, network.length))
    basis = fit_pixel_basis(subspace, vectors, features.pictures(faces).reshape(len(faces), -1))
    space = FaceSpace(features, subspace, Discriminant(None, unit_length=True), class_means=True)
    return Model(
        PRETRAINED, space, NetworkRule(_blur_directions(network, faces, vectors)), pixel_basis=basis
    )


def _blur_directions(network: Network, faces: list[Face], sharp: Floats) -> Floats:
    """The leading directions in which embeddings move when their faces are blurred."""
    rng = np.random.default_rng(0)
    pictures = [face.resample(TEMPLATE) for face in faces] * 2
    blurred = np.array([*map_batches(network.embed, [_blur(each, rng) for each in pictures], 32)])
    sharp = np.vstack([sharp, sharp])
    changes = blurred - sharp * np.vecdot(blurred, sharp)[:, None]
    directions: Floats = np.linalg.svd(changes, full_matrices=False).Vh[:_BLUR_DIRECTIONS]
    return directions


def _blur(picture: Pixels, rng: "np.random.Generator") -> Pixels:
    """Out of focus, or shaken across or down, by up to a fifth of the picture."""
    length = int(rng.integers(7, 25))
    kernel = [(length, 1), (1, length), (length // 2, length // 2)][rng.integers(3)]
    return cv2.blur(picture, kernel)


def _synthetic_faces() -> list[Face]:
    """Random sums of the shipped model's eigenfaces, as aligned faces."""
    shipped, rng = pretrained_model(), np.random.default_rng(0)
    weights = (
        rng.normal(size=(_SYNTHETIC_FACES, len(shipped.eigenvalues))) * shipped.eigenvalues**0.5
    )
    pictures = to_pixels(255 * (shipped.mean_face + np.tensordot(weights, shipped.eigenfaces, 1)))
    transform, landmarks = picture_template().transform, CROP.transform.to_image(MEAN_SHAPE)
    return [Face(warp(picture, transform, CROP), landmarks) for picture in pictures]
