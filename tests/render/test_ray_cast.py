import pytest

pytest.importorskip("open3d")

from benchmarks.render_labels import leg_visibility


def test_near_and_far_legs_agree_with_open3ds_ray_cast():
    rendered, cast, _, near = leg_visibility(100, bare=True)
    for side in (near == 1, near == 0):
        assert (rendered == cast)[side].mean() > 0.98
    assert rendered[near == 1].mean() > rendered[near == 0].mean() + 0.15
