"""What `best` makes of a lone frame, with the truth in place of the scene network."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_pen import CAMERA, LENS, LYING, STANDING, box, place, render

from mmrgbtdog.depth.best.candidate_blobs import find_candidate_blobs
from mmrgbtdog.depth.best.classifier import load_scene_model
from mmrgbtdog.depth.best.first_sight import could_be_a_wall, first_pens, is_walled_in
from mmrgbtdog.depth.best.scene_network import ANIMAL, FLOOR, THING, SceneNetwork, depth_features
from mmrgbtdog.errors import InputError
from mmrgbtdog.zoo import model_file

DOG = place(STANDING, 0, 1, 0)


def true_chances(depth_m, dog, camera=CAMERA):
    floor = camera.unproject(camera.pixel_grid(), depth_m)[..., 2] < 0.02
    return np.eye(4)[np.where(dog, ANIMAL, np.where(floor, FLOOR, THING))]


def first_seen(depth_m, dog, camera=CAMERA):
    chances = true_chances(depth_m, dog, camera)
    return next(first_pens(SimpleNamespace(survey=lambda *_: chances), depth_m[None], LENS), None)


@pytest.mark.parametrize("gap_m", [-0.01, 0.03, 0.08, 0.15, 0.3])
def test_rails_at_any_distance_leave_the_dog_in_one_piece(gap_m):
    near_m = 0.88 - gap_m
    posts = [box((x, near_m - 0.03, 0), (x + 0.05, near_m, 1.2)) for x in np.arange(-1.02, 1, 0.25)]
    depth_m, dog = render(DOG, [*posts, box((-1.2, 1.11, 0), (1.2, 1.2, 2))])
    blob = next(find_candidate_blobs(depth_m, first_seen(depth_m, dog)))
    on_dog = dog[tuple(blob.pixels.T[::-1])]
    assert on_dog.sum() > 0.8 * dog.sum()
    assert on_dog.mean() > 0.65


def test_the_floor_is_fitted_to_the_pixels_that_are_called_floor():
    pen = first_seen(*render(DOG))
    assert pen.camera.position_m[2] == pytest.approx(CAMERA.position_m[2], abs=0.01)
    assert not could_be_a_wall(pen.camera.rotation[:, 2])
    at_the_wall = LENS.looking_at((0, 2, 1.6), (0, 0.8, 1.3))
    assert first_seen(*render(camera=at_the_wall), at_the_wall) is None
    overhead = LENS.looking_at((0, 1, 0), (0, 0.9, 1.8))
    assert could_be_a_wall(first_seen(*render(camera=overhead), overhead).camera.rotation[:, 2])


def test_a_sleeper_that_most_samples_miss_stays_out_of_the_second_background():
    depth_m, dog = render(place(LYING, 0, 1, 0))
    seen, missed = true_chances(depth_m, dog), true_chances(depth_m, np.zeros_like(dog))
    samples_m = np.array([depth_m + np.float32(0.001 * n) * (depth_m > 0) for n in range(5)])
    scene = SimpleNamespace(survey=lambda one_m, *_: seen if (one_m == depth_m).all() else missed)
    plain_m, background_m = (pen.background_m for pen in first_pens(scene, samples_m, LENS))
    assert plain_m[dog].any()
    assert not background_m[dog].any()
    assert background_m[~dog & (depth_m > 0)].astype(bool).mean() > 0.9


@pytest.mark.parametrize(
    ("walls", "expected"),
    [
        ([], False),
        ([(1, 0, 3), (1, 0, 2)], False),
        ([(1, 0, 3), (0, 1, 0.8)], False),
        ([(1, 0, 3), (0, 1, 2)], True),
        ([(1, 0, 3), (-1, 0, 2)], True),
    ],
)
def test_a_pen_has_long_walls_on_two_sides(walls, expected):
    rows = np.reshape([(x, y, 1, 0, length_m, 0.03) for x, y, length_m in walls], (-1, 6))
    assert is_walled_in(SimpleNamespace(walls=rows)) == expected


@settings(max_examples=5, deadline=None, derandomize=True)
@given(st.floats(0.2, 3))
def test_the_scene_networks_input_is_the_same_at_any_scale(scale):
    depth_m = render(DOG)[0]
    depth_m[::7, ::5] = 0
    scaled = depth_features(depth_m * np.float32(scale), LENS)
    np.testing.assert_allclose(scaled, depth_features(depth_m, LENS), atol=5e-3)


@pytest.mark.parametrize("size", [(320, 240), (424, 240), (60, 110)])
def test_the_networks_answers_go_back_to_their_own_pixels(size):
    def animal_where_read(features):
        return [np.eye(4, dtype="f4")[ANIMAL * features[..., 0].astype(int)].transpose(0, 3, 1, 2) * 9]

    depth_m = np.zeros(size[::-1], np.float32)
    depth_m[10:60, 5:40] = 2
    camera = replace(LENS, width=size[0], height=size[1])
    for zoom in 1, 2:
        found = SceneNetwork(animal_where_read).survey(depth_m, camera, zoom)[..., ANIMAL] > 0.5
        assert (found != (depth_m > 0)).sum() < 0.12 * np.count_nonzero(depth_m)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"kennel_scene_format": "99"}, "format 99"), ({"kennel_scene_classifier": "[1]"}, "damaged")],
)
def test_other_scene_files_are_refused(tmp_path, change, message):
    model = onnx.load(model_file("best_scene", ".onnx"))
    onnx.helper.set_model_props(model, {entry.key: entry.value for entry in model.metadata_props} | change)
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(InputError, match=message):
        load_scene_model(tmp_path / "other.onnx")
