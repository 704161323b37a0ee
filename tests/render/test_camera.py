import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.camera import Camera

CAMERA = Camera(64, 48, 70.0, 75.0, 30.0, 25.0).looking_at((0, 0.1, 0.3), (2, -1, 1))


@given(st.integers(0, 1000))
def test_projection_is_opencvs_and_unproject_undoes_it(seed):
    points = np.random.default_rng(seed).uniform(-0.5, 0.5, (20, 3))
    turn = cv2.Rodrigues(CAMERA.rotation)[0]
    expected = cv2.projectPoints(points, turn, CAMERA.translation_m, CAMERA.matrix, None)[0][:, 0]
    assert CAMERA.project(points) == pytest.approx(expected)
    assert CAMERA.unproject(expected, CAMERA.to_camera(points)[:, 2]) == pytest.approx(points)


def test_a_dog_that_faces_the_camera_has_its_left_on_the_right_and_its_back_on_top():
    camera = Camera.centred(101, 101, 90).looking_at((0, 0, 0), (1, 0, 0))
    pixels = camera.project(np.array([(0, 0, 0), (0, 1, 0), (0, 0, 1)]))
    assert pixels == pytest.approx(np.array([(50, 50), (100.5, 50), (50, -0.5)]))
    assert camera.position_m == pytest.approx([1, 0, 0])


def test_a_point_behind_the_camera_is_in_no_image():
    pixel = CAMERA.project(2 * CAMERA.position_m)
    assert np.isnan(pixel).all()
    assert not CAMERA.contains(pixel)


def test_a_crop_maps_the_corners_of_its_box_to_the_corners_of_the_image():
    corners_m = CAMERA.unproject(np.array([(9.5, 4.5), (29.5, 14.5)]), 2.0)
    crop = CAMERA.cropped((10, 5, 20, 10), 80, 30)
    assert crop.project(corners_m) == pytest.approx(np.array([(-0.5, -0.5), (79.5, 29.5)]))


def test_looking_along_up_is_refused():
    with pytest.raises(ValueError, match="along `up`"):
        CAMERA.looking_at((0, 0, 0), (0, 0, 2))
