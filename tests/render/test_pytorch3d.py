import numpy as np
import pytest

from benchmarks.render_pytorch3d import PYTHON, rasterise_elsewhere
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import NO_FACE
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.render.renderer import merge, render
from mmrgbtdog.synth.photos.source import SynthPhotos

pytestmark = pytest.mark.skipif(PYTHON is None, reason="MMRGBTDOG_PYTORCH3D_PYTHON is not set")


@pytest.fixture(scope="module")
def scene():
    return SynthPhotos(size=96).scene(np.random.default_rng(0))


@pytest.fixture(scope="module")
def answers(scene):
    mesh = merge(scene.surfaces)
    wide = Camera(90, 50, 60.0, 70.0, 40.2, 27.7).looking_at((0, 0, 0.2), (0.9, 0.8, 0.6))
    floor = np.array([(-9, -8, 0), (9, -9, 0), (8, 9, 0), (-9, 7, 0.0)]), np.array([(0, 1, 2), (0, 2, 3)])
    jobs = {
        "scene": (*mesh, scene.camera, True),
        "wide": (*mesh, wide, False),
        "tall": (*mesh, wide.cropped((20, 0, 40, 50), 40, 70), True),
        "floor behind the camera": (*floor, wide, True),
    }
    results = rasterise_elsewhere(list(jobs.values()))
    return {name: (jobs[name], fragments) for name, (fragments, _) in zip(jobs, results, strict=True)}


@pytest.mark.parametrize("name", ["scene", "wide", "tall", "floor behind the camera"])
def test_fragments_agree(answers, name):
    job, theirs = answers[name]
    ours = rasterise(*job)
    same = ours.face == theirs.face
    assert (ours.face != NO_FACE).mean() > 0.03
    assert same.mean() > 0.999
    np.testing.assert_allclose(theirs.depth_m[same], ours.depth_m[same], rtol=3e-3)
    assert np.percentile(np.abs(theirs.barycentric - ours.barycentric)[same], 99.9) < 0.01


def test_a_whole_render_agrees(scene, answers):
    ours, theirs = render(scene), render(scene, lambda *_, **__: answers["scene"][1])
    assert (ours.part_map == theirs.part_map).mean() > 0.995
    assert (ours.dogs[0].visible == theirs.dogs[0].visible).mean() > 0.97
    assert np.abs(ours.rgb.astype(int) - theirs.rgb).mean() < 1
