import numpy as np

import eigenfaces as ef
from eigenfaces.video.projector import Projector


def face_of(image, noise=0):
    grain = np.random.default_rng(noise).integers(4, size=image.shape, dtype=np.uint8)
    return ef.Face(np.minimum(image, 250) + grain).aligned()


def test_a_still_face_is_projected_at_first_and_then_now_and_again(orl):
    projector, model = Projector(), ef.pretrained_model()
    faces = [face_of(orl[0, 0], frame) for frame in range(20)]
    given = np.vstack([projector.project(model, [face]).weights for face in faces])
    fresh = np.isclose(given, model.project_faces(faces).weights, atol=1e-5).all(axis=1)
    assert np.flatnonzero(fresh).tolist() == [*range(8), 12, 18]


def test_another_person_or_another_model_is_projected_at_once(gallery, orl):
    model, eigen, first = ef.pretrained_model(), gallery.train("eigen"), face_of(orl[0, 0])
    for after, face in [(eigen, first), *((model, face_of(image)) for image in orl[1:, 0])]:
        projector = Projector()
        for _ in range(9):
            projector.project(model, [first])
        expected = after.project_faces([face]).weights
        np.testing.assert_array_equal(projector.project(after, [face]).weights, expected)
