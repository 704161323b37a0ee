import json
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from toy_night import toy_measures
from toy_pen import LENS, STANDING, place, render

from mmrgbtdog.cli.main import main
from mmrgbtdog.depth.scene.detections import DogSegmenter, WorkingFrame
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.depth_folder import write_camera
from mmrgbtdog.io.images import read_photo, write_photo
from mmrgbtdog.report.writer import write_report

SIDE_ON = place(STANDING, 0, 1, 0)


def test_photos_of_one_name_in_two_folders_stay_apart(user_folder):
    write_photo(Path("more/rex.jpg"), read_photo(Path("rex.jpg"))[:200])
    assert main(["predict", "photos", "more", "--out", "out"]) == 0
    images = json.loads(Path("out/annotations.json").read_text())["images"]
    heights = {"photos/rex.jpg": 256, "more/rex.jpg": 200}
    assert {image["file_name"]: image["height"] for image in images} == heights
    assert sorted(len(read_photo(path)) for path in Path("out/overlays").rglob("*.jpg")) == [200, 256]


@pytest.mark.parametrize("units_a_metre", [1000, 4000, 5000, 10_000])
def test_any_depth_unit_gives_the_same_metres_and_0_stays_missing(tmp_path, units_a_metre):
    true_m = render(SIDE_ON)[0]
    true_m[100:110] = 0
    cv2.imwrite(str(tmp_path / "0.png"), (true_m * units_a_metre).round().astype(np.uint16))
    write_camera(tmp_path / "camera.json", LENS.fx, LENS.fy, LENS.cx, LENS.cy, 1 / units_a_metre, 10)
    recording = open_recording(tmp_path)
    [frame] = recording.frames()
    depth_m = WorkingView(recording).depth_m(frame.depth)
    np.testing.assert_allclose(depth_m, true_m, atol=0.00051)
    assert not depth_m[100:110].any()


def test_a_black_coat_that_returns_no_depth_is_still_the_dog():
    depth_m, dog = render(SIDE_ON)
    columns = np.flatnonzero(dog.any(axis=0))
    black = dog & (np.abs(np.arange(320) - columns.mean()) < len(columns) / 5)
    frames = [render(None, seed=seed)[0] for seed in range(1, 5)] + [np.where(black, 0, depth_m)]
    *_, seen = DogSegmenter(LENS).find([WorkingFrame(n, n / 10, frame) for n, frame in enumerate(frames)])
    assert black.sum() > 0.4 * dog.sum()
    assert black[tuple(seen.blob.pixels.T[::-1])].sum() > 0.85 * black.sum()


def test_a_night_of_pacing_gets_bouts_and_no_verdict(tmp_path):
    bouts = [(start_s, start_s + 500, "pacing", 60) for start_s in (0, 600, 1200)]
    write_report(tmp_path, toy_measures([("moving", 1800)], bouts))
    assert len(json.loads((tmp_path / "summary.json").read_text())["bouts"]) == 3
    for name in ("report.html", "summary.json"):
        words = re.sub(
            r"data:[^\"')]+|<style.*?</style>", "", (tmp_path / name).read_text("utf-8"), flags=re.S
        )
        assert not re.search(r"stress|anxi|abnormal|compulsive|stereotyp|suffer|poor welfare", words, re.I)
