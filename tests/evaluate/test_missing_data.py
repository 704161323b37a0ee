"""A scoring tool that is given nothing to score says so."""

import pytest

from mmrgbtdog.errors import InputError
from mmrgbtdog.evaluate.calibration import score_calibration
from mmrgbtdog.evaluate.davis import score_davis
from mmrgbtdog.evaluate.detector import score_detector


def test_each_tool_names_what_is_missing(tmp_path):
    (labels := tmp_path / "empty.json").write_text('{"images": [], "annotations": [], "categories": []}')
    with pytest.raises(InputError, match="lists no photos"):
        score_detector(labels, tmp_path, None)
    with pytest.raises(InputError, match="no folder DAVIS"):
        score_davis(tmp_path, "fast")
    with pytest.raises(InputError, match="cats: it has no held-out photos"):
        score_calibration(["fast"], [], {"cats": []}, None)
    with pytest.raises(InputError, match="labels with postures"):
        score_calibration(["fast"], [], {"cats": [tmp_path / "tom.jpg"]}, None)
