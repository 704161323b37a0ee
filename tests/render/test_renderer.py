from dataclasses import replace

import cv2
import numpy as np
import pytest

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.floor import draw_floor, floor_homography
from mmrgbtdog.render.renderer import render
from mmrgbtdog.render.scene import DogKeypoints, Fur, Light, Scene, Surface
from mmrgbtdog.render.visibility import keypoint_reach_m
from mmrgbtdog.schema import KEYPOINT_INDEX, PART_INDEX
from mmrgbtdog.synth.photos.shapes import cushion

SIZE = 160
BLUE = (0, 0, 200)


def red_dog_on_blue(position_m=(0, 2.5, 0.4), fur_m=0.0, others=()):
    model = load_body_model()
    vertices, keypoints = model.mean_vertices, model.rest_keypoints(model.mean_vertices)
    fur = Fur(np.float32(fur_m) * model.vertex_fur, model.vertex_flow, 0.5, 0.2, 0.0)
    red = np.full(vertices.shape, (0.8, 0, 0), np.float32)
    body = Surface(vertices, model.faces, red, sheen=0.0, fur=fur, dog=0, face_parts=model.face_parts)
    camera = Camera.centred(SIZE, SIZE, 35).looking_at((0, 0, 0.35), position_m)
    light = Light(np.array([0, 0.6, 0.8]), np.ones(3), np.full(3, 0.4), np.full(3, 0.3), 0.0)
    skeleton = DogKeypoints(keypoints, keypoint_reach_m(keypoints, vertices))
    return Scene(camera, light, np.full((SIZE, SIZE, 3), BLUE, np.uint8), [body, *others], [skeleton])


def visible(scene, *names):
    return render(scene).dogs[0].visible[[KEYPOINT_INDEX[name] for name in names]]


@pytest.mark.parametrize("fur_m", [0.0, 0.07])
def test_the_silhouette_is_where_the_picture_shows_more_dog_than_backdrop(fur_m):
    scene = red_dog_on_blue(fur_m=fur_m)
    photo = render(scene)
    silhouette = photo.dogs[0].silhouette
    above_floor = slice(0, int(scene.camera.project(np.array([0, 0, 0.15]))[1]))
    backdrop_share = photo.rgb[above_floor, :, 2] / BLUE[2]
    assert silhouette[above_floor].sum() > 2000
    assert (backdrop_share[silhouette[above_floor]] > 0.6).sum() <= 5
    assert (backdrop_share[~silhouette[above_floor]] < 0.4).mean() < 0.004
    np.testing.assert_array_equal(photo.part_map > 0, silhouette)
    np.testing.assert_array_equal(photo.depth_m > 0, silhouette)


def test_long_fur_widens_the_silhouette_and_the_box_follows():
    smooth, shaggy = (render(red_dog_on_blue(fur_m=length)).dogs[0] for length in (0.0, 0.07))
    assert shaggy.silhouette.sum() > 1.04 * smooth.silhouette.sum()
    rows, columns = np.nonzero(shaggy.silhouette)
    assert shaggy.box_xywh.tolist() == [columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1]


@pytest.mark.parametrize(("y_m", "near", "far"), [(2.5, "left", "right"), (-2.5, "right", "left")])
def test_the_near_side_is_visible_and_hides_the_far_side(y_m, near, far):
    scene = red_dog_on_blue((0, y_m, 0.4))
    points = ("arm", "forearm", "wrist", "leg", "lower_leg", "ankle")
    assert visible(scene, "nose", "root", "tail_3", f"{near}_eye", *(f"{near}_{p}" for p in points)).all()
    assert not visible(scene, f"{far}_eye", *(f"{far}_{p}" for p in points)).any()
    parts = render(scene).part_map
    assert (parts == PART_INDEX[f"{near}_leg"]).sum() > 10 * (parts == PART_INDEX[f"{far}_leg"]).sum()


def test_the_face_is_hidden_from_behind():
    assert not visible(red_dog_on_blue((-2.5, 0, 0.7)), "nose", "left_eye", "right_eye", "throat").any()


def test_an_occluder_takes_pixels_and_keypoints_from_the_dog():
    scene = red_dog_on_blue(others=[cushion((0.45, 0.5, 0.5), (0.6, 0.1, 1), (0, 1, 0))])
    photo = render(scene)
    x, y = photo.dogs[0].keypoints[KEYPOINT_INDEX["head"]].round().astype(int)
    assert visible(scene, "head", "root").tolist() == [False, True]
    assert (photo.part_map[y, x], photo.rgb[y, x].argmax()) == (0, 1)
    assert photo.depth_m[y, x] == pytest.approx(1.95, abs=0.03)


def test_grass_hides_paws_in_the_labels_too():
    scene = red_dog_on_blue()
    roots_m = np.column_stack([np.linspace(-0.6, 0.6, 600), np.full(600, 0.25), np.zeros(600)])
    overgrown = replace(scene, grass_m=np.stack([roots_m, np.add(roots_m, (0, 0, 0.15))], axis=1))
    assert visible(scene, "left_hand", "left_foot").all()
    assert not visible(overgrown, "left_hand", "left_foot").any()


def test_the_shadow_falls_away_from_the_light():
    scene = red_dog_on_blue((1.5, 0, 2.2))
    rgb = render(scene).rgb
    shaded, lit = scene.camera.project(np.array([(0, -0.35, 0), (0, 0.35, 0)])).round().astype(int)
    assert rgb[shaded[1], shaded[0], 2] < 0.75 * rgb[lit[1], lit[0], 2]


def test_the_floor_is_drawn_as_opencv_would_warp_it():
    camera = Camera.centred(50, 40, 50).looking_at((0, 0, 0), (1, 0.5, 1.5))
    tile = np.random.default_rng(0).integers(0, 256, (16, 16, 4), np.uint8)
    floor_to_tile, rgb = np.diag([20.0, 20.0, 1.0]), np.zeros((40, 50, 3), np.uint8)
    draw_floor(rgb, 0, tile, floor_to_tile, np.ones(3), camera)
    to_image = floor_homography(camera) @ np.linalg.inv(floor_to_tile)
    expected = cv2.warpPerspective(tile, to_image, (50, 40), borderMode=cv2.BORDER_WRAP)[..., :3]
    assert np.abs(rgb.astype(int) - expected).max() <= 9
