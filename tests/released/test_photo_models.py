"""In a given box, the photo models of format 1 predict what they did in 0.2.0.

That version exported `epoch_6.onnx` from `0.1.0/epoch_6.pth`, and wrote `photo_models.json`. The model that
it shipped as `fast` is too large to keep here, and comes from the repository's history.
"""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from mmrgbtdog import Predictor

HERE = Path(__file__).parent
EXPECTED = json.loads((HERE / "0.2.0/photo_models.json").read_text())
RELEASE = "675aecc"


def released_file(name, folder):
    if (kept := HERE / "0.2.0" / name).exists():
        return kept
    command = ["git", "show", f"{RELEASE}:mmrgbtdog/zoo/{name}"]
    stored = shutil.which("git") and subprocess.run(command, cwd=HERE, capture_output=True).stdout
    if not stored:
        pytest.skip("the repository's history is not here")
    (folder / name).write_bytes(stored)
    return folder / name


@pytest.mark.parametrize("name", EXPECTED)
def test_it_predicts_as_it_did(name, tmp_path):
    expected, model = EXPECTED[name], Predictor(released_file(name, tmp_path), "cpu")
    [dog] = model(HERE / "0.1.0/synth/images/000000.jpg", expected["box"])
    rows = np.flatnonzero(np.isfinite(dog.keypoints[:, 0]))[::4]
    np.testing.assert_allclose(dog.keypoints[rows], expected["keypoints"], atol=0.05)
    np.testing.assert_allclose(dog.keypoint_scores[rows], expected["keypoint_scores"], atol=0.002)
    assert dog.score == pytest.approx(expected["score"], abs=0.002)
    assert dog.silhouette.sum() == pytest.approx(sum(expected["part_px"][1:]), rel=0.01)
    if dog.part_map is not None:
        np.testing.assert_allclose(
            np.bincount(dog.part_map.ravel(), minlength=24), expected["part_px"], atol=5
        )
    assert dog.posture == "unclear"
