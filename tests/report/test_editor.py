"""`mmrgbtdog pens`. `test_browser.py` draws on its page."""

import json
import re

import numpy as np
import pytest

from mmrgbtdog import InputError, write_pens_editor
from mmrgbtdog.cli.main import main
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.welfare.pens import PenLayout, write_pens


def given(folder):
    return json.loads(re.search('id="given">(.*?)</script>', (folder / "pens.html").read_text("utf-8"))[1])


def test_it_shows_each_camera_under_the_name_that_report_gives_it(tmp_path):
    for camera in 1, 2:
        frames = ((n, np.full((48, 64, 3), 9 * n + camera, np.uint8)) for n in range(10))
        write_video(tmp_path / f"clips/ch0{camera}_20260314220000.mp4", frames)
    (tmp_path / "clips/ch01_20260314230000.mp4").write_text("not a video")
    assert main(["pens", str(tmp_path / "clips"), "--out", str(tmp_path)]) == 1
    cameras = [(one["name"], one["size"], len({*one["pictures"]})) for one in given(tmp_path)["cameras"]]
    assert cameras == [("ch01", [64, 48], 3), ("ch02", [64, 48], 3)]


def test_it_starts_from_earlier_pens_of_the_same_picture(tmp_path):
    write_photo(tmp_path / "frame.png", np.zeros((90, 160, 3), np.uint8))
    write_pens(tmp_path / "wide.json", [PenLayout.whole((320, 180))])
    write_pens(tmp_path / "square.json", [PenLayout.whole((320, 320))])
    write_pens_editor(tmp_path / "frame.png", tmp_path, pens=tmp_path / "wide.json")
    assert given(tmp_path)["earlier"]["pens"][0]["outline"][2] == [320, 180]
    with pytest.raises(InputError, match="drawn on a picture of 320 x 320"):
        write_pens_editor(tmp_path / "frame.png", tmp_path, pens=tmp_path / "square.json", overwrite=True)
