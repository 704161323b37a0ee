import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import NEAR_M, NO_FACE
from mmrgbtdog.render.preview import preview
from mmrgbtdog.render.raster import rasterise

CAMERA = Camera(40, 30, 25.0, 28.0, 18.3, 15.9).looking_at((0, 0, 0), (0.6, 0.2, 0.3))


def slow_rasterise(vertices, faces, camera):
    """Solve eye + depth * ray = a point of the triangle, for every pixel and face."""
    rays = camera.unproject(camera.pixel_grid(), 1.0) - camera.position_m
    face, depth = np.full(rays.shape[:2], NO_FACE), np.full(rays.shape[:2], np.inf)
    weights = np.zeros(rays.shape)
    for index, corners in enumerate(vertices[faces] - camera.position_m):
        mix = rays @ np.linalg.inv(corners)
        z = 1 / mix.sum(axis=-1)
        hit = (mix >= 0).all(axis=-1) & (z >= NEAR_M) & (z < depth)
        face[hit], depth[hit], weights[hit] = index, z[hit], (mix * z[..., None])[hit]
    return face, weights, np.where(face == NO_FACE, 0, depth)


@given(st.integers(0, 10_000))
def test_matches_a_ray_cast_even_for_triangles_that_reach_behind_the_camera(seed):
    vertices, faces = np.random.default_rng(seed).normal(0, 0.7, (18, 3)), np.arange(18).reshape(6, 3)
    face, weights, depth = slow_rasterise(vertices, faces, CAMERA)
    fragments = rasterise(vertices, faces, CAMERA)
    np.testing.assert_array_equal(fragments.face, face)
    np.testing.assert_allclose(fragments.barycentric, weights, atol=1e-5)
    np.testing.assert_allclose(fragments.depth_m, depth, rtol=1e-5)


@given(st.sampled_from([2, 5, 20]), st.floats(0.5, 7))
def test_no_cracks_open_where_edges_run_through_pixel_centres(step, depth_m):
    camera = Camera(41, 41, 33.0, 33.0, 20.0, 20.0)
    ticks = np.arange(-step, 41 + step, step)
    vertices = camera.unproject(np.stack(np.meshgrid(ticks, ticks), -1).reshape(-1, 2), depth_m)
    n = len(ticks)
    corner = np.arange(n * n).reshape(n, n)[:-1, :-1].reshape(-1, 1)
    faces = np.vstack([corner + np.array([0, 1, n + 1]), corner + np.array([0, n + 1, n])])
    assert (rasterise(vertices, faces, camera).face != NO_FACE).all()


def test_culling_changes_nothing_on_the_dog_and_drops_a_face_turned_away():
    model = load_body_model()
    camera = Camera.centred(96, 96, 40).looking_at((0, 0, 0.4), (1, 1.5, 0.8))
    both, front = (rasterise(model.mean_vertices, model.faces, camera, cull).face for cull in (False, True))
    assert (both != NO_FACE).mean() > 0.1
    assert (both != front).mean() < 0.001
    triangle = np.array([(0, 0, 0), (0, 1, 0), (0, 0, 1)]), np.array([(0, 2, 1)])
    assert rasterise(*triangle, camera).face.max() == 0
    assert rasterise(*triangle, camera, cull_back_faces=True).face.max() == NO_FACE


@pytest.mark.parametrize("bad", [np.nan, np.inf, 0.0])
def test_broken_and_degenerate_triangles_draw_nothing(bad):
    vertices = np.array([(0, 0, 0), (0, 0, 0), (bad, 1, 0)])
    assert (rasterise(vertices, np.array([(0, 1, 2)]), CAMERA).face == NO_FACE).all()


def test_faces_that_name_missing_vertices_are_refused():
    with pytest.raises(ValueError, match="must index"):
        rasterise(np.zeros((3, 3)), np.array([(0, 1, 3)]), CAMERA)


def test_preview_shows_each_view_in_the_mesh_colour():
    model = load_body_model()
    red = np.full(model.mean_vertices.shape, (1.0, 0, 0))
    strip = preview(model.mean_vertices, model.faces, red, views=[(90, 0), (0, 0)], size=64)
    side, front = ((tile[..., 1] == 0).sum() for tile in np.hsplit(strip, 2))
    assert side > 1.5 * front > 100
