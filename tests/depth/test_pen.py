"""From a depth image to the dog's blob."""

import cv2
import numpy as np
import pytest
from toy_pen import BARS, CAMERA, FURNITURE, LENS, LYING, STANDING, place, render, walk

from mmrgbtdog.depth.scene.blob import close_holes, distance_transform
from mmrgbtdog.depth.scene.detections import DogSegmenter, WorkingFrame
from mmrgbtdog.depth.scene.pen import find_floor, find_pen
from mmrgbtdog.depth.scene.planes import fit_plane

SIDE_ON = place(STANDING, 0, 1, 0)


def detections(images, camera=LENS):
    return list(DogSegmenter(camera).find([WorkingFrame(i, i / 10, image) for i, image in enumerate(images)]))


def overlap(detection, mask):
    found = np.zeros_like(mask)
    found[tuple(detection.blob.pixels.T[::-1])] = True
    return (found & mask).sum() / (found | mask).sum()


def real_frame(path):
    return cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[::2, ::2] * np.float32(0.001)


def test_least_squares_plane():
    points = np.random.default_rng(0).normal(size=(50, 3))
    points[:, 2] = 2 + 0.5 * points[:, 0]
    plane = fit_plane(points)
    assert plane.normal == pytest.approx(np.array([0.5, 0, -1]) / np.hypot(0.5, 1))
    assert plane.distances_m(points) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("height_m", "roll"), [(0.5, 0), (1.2, 0.3), (2.4, -0.15)])
def test_floor_and_walls_of_a_tilted_camera(height_m, roll):
    camera = LENS.looking_at((0, 1, 0.2), (0.1, -1, height_m), up=(np.sin(roll), 0, np.cos(roll)))
    pen = find_pen(render(SIDE_ON, FURNITURE[:2], camera)[0], LENS)
    assert pen.camera.position_m[2] == pytest.approx(height_m, abs=0.01)
    assert pen.camera.rotation[:, 2] @ camera.rotation[:, 2] > np.cos(np.radians(0.5))
    assert sorted(pen.walls[:, 2]) == pytest.approx([1.1, 1.3, 3.0], abs=0.03)


def test_floor_agrees_with_open3d_on_a_real_frame(shared_data):
    open3d = pytest.importorskip("open3d")
    depth_m = real_frame(shared_data / "depth-pigs-in-pen/single/pig1.png")
    cloud = LENS.unproject(LENS.pixel_grid(), np.where(depth_m > 0, depth_m, np.nan))
    open3d.utility.random.seed(0)
    points = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(cloud[depth_m > 0][::5]))
    reference, _ = points.segment_plane(0.015, 3, 300)
    floor = find_floor(cloud, np.random.default_rng(0))
    assert abs(floor.normal @ reference[:3]) > np.cos(np.radians(1))
    assert floor.offset_m == pytest.approx(abs(reference[3]), abs=0.015)


@pytest.mark.parametrize(
    ("skeleton", "things", "least"),
    [
        (SIDE_ON, FURNITURE, 0.9),
        (place(STANDING, 0, 1, np.pi / 2), FURNITURE, 0.9),
        (place(STANDING, -0.2, 1.88, 0), FURNITURE, 0.8),
        (place(LYING, 0, 0.8, 0.4), FURNITURE, 0.8),
        (place(LYING + np.array([0, 0, 0.07]), 0.7, 1.7, np.pi), FURNITURE, 0.7),
        (SIDE_ON, BARS, 0.75),
    ],
    ids=["side on", "facing away", "against the wall", "lying", "lying on its bed", "behind bars"],
)
def test_a_dog_that_never_moves_is_found(skeleton, things, least):
    images, masks = zip(*(render(skeleton, things, seed=seed) for seed in range(3)), strict=True)
    assert min(overlap(seen, masks[0]) for seen in detections(images)) > least


def test_a_walking_dog_and_its_motion():
    skeletons = walk(30)
    images, masks = zip(*(render(skeleton, FURNITURE) for skeleton in skeletons), strict=True)
    seen = detections(images)
    assert min(map(overlap, seen, masks)) > 0.85
    true_m_s = 10 * np.diff([skeleton[0].mean(axis=0) for skeleton in skeletons], axis=0) @ CAMERA.rotation.T
    found_m_s = np.array([one.velocity_m_s for one in seen[1:]]) @ seen[0].blob.camera.rotation.T
    assert (
        np.median(np.linalg.norm(found_m_s - true_m_s, axis=1))
        < 0.5 * np.linalg.norm(true_m_s, axis=1).mean()
    )
    assert not seen[0].velocity_m_s.any()


def test_a_knocked_camera_is_followed():
    knocked = LENS.looking_at((0.3, 1, 0.5), (0.1, -1, 1.2))
    images, masks = zip(*(render(SIDE_ON, FURNITURE, camera) for camera in (CAMERA, knocked)), strict=True)
    assert min(map(overlap, detections(images), masks)) > 0.9


@pytest.mark.parametrize("things", [FURNITURE, [*FURNITURE, *BARS]])
def test_an_empty_pen_has_no_dog(things):
    assert detections([render(None, things, seed=seed)[0] for seed in range(3)]) == [None] * 3


def test_frames_with_no_readings_have_no_dog():
    blank = np.zeros((240, 320), np.float32)
    assert [bool(seen) for seen in detections([blank, render(SIDE_ON)[0], blank])] == [False, True, False]


def test_real_rooms_have_no_dog_alone_or_as_a_pan(shared_data):
    images = [real_frame(path) for path in sorted((shared_data / "depth-room-pcl").glob("*.png"))]
    assert detections(images) == [detections([image])[0] for image in images] == [None] * 5


def test_holes_close_but_gaps_that_show_the_floor_stay_open():
    scene_m = np.full((60, 80), 3, np.float32)
    scene_m[10:50, 10:70] = 2
    scene_m[15:25, 20:35] = 0
    scene_m[35:50, 50:54] = 3
    closed_m = close_holes((scene_m == 2).astype(np.uint8), scene_m, 262.5)
    np.testing.assert_array_equal(closed_m, 2 * (scene_m < 3))
    assert distance_transform(closed_m > 0)[29, 30] == pytest.approx(20, abs=0.5)
