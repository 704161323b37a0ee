from datetime import datetime, timezone

import cv2
import numpy as np
import pytest
from toy_recordings import depth_cluster, write_mkv

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.io.depth import open_recording

BARREL = (0.51, 0.515, 0.49, 0.49, 0.55, -0.02, -0.003, 0.89, 0.09, -0.014, 0, 0, -1e-4, 2e-5)


def test_a_recording_tells_its_start_and_its_camera(tmp_path):
    start = datetime(2026, 3, 14, 22, 0, 7, tzinfo=timezone.utc)
    recording = open_recording(write_mkv(tmp_path / "a.mkv", [depth_cluster(0)], start))
    assert (recording.start, recording.clock_s, recording.serial) == (start, start.timestamp(), "000123")
    assert open_recording(write_mkv(tmp_path / "unset.mkv", [depth_cluster(0)])).start is None


@pytest.mark.parametrize(("wide", "across_deg"), [(False, 72), (True, 115)])
def test_straightening_the_lens_keeps_the_whole_view(tmp_path, wide, across_deg):
    recording = open_recording(write_mkv(tmp_path / "a.mkv", [depth_cluster(0)], lens_parameters=BARREL))
    if wide:
        recording.camera = Camera(512, 512, 251, 251, 260, 263)
    source, view = recording.camera, WorkingView(recording)
    lit = np.linalg.norm(source.pixel_grid() - (source.cx, source.cy), axis=-1) < 250
    numbered = np.arange(1, lit.size + 1).reshape(lit.shape) % 5000 + 1
    depth_m = view.depth_m(numbered.astype(np.uint16))

    columns = np.flatnonzero(depth_m[round(view.camera.cy)])[[0, -1]]
    assert np.ptp(np.degrees(np.arctan((columns - view.camera.cx) / view.camera.fx))) > across_deg
    pixels = source.pixel_grid()[lit][::37].astype(float)
    working = view.from_recording(pixels)
    assert view.camera.contains(working).mean() > 0.999
    assert view.to_recording(working) == pytest.approx(pixels, abs=0.05)
    still = np.zeros(3)
    rays = view.camera.unproject(working, 1.0)
    opencv, _ = cv2.projectPoints(rays, still, still, source.matrix, recording.distortion)
    assert opencv[:, 0] == pytest.approx(pixels, abs=0.05)
