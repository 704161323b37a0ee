import json
import os
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from toy_dogs import REPO


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    command = [sys.executable, Path(__file__).with_name("stock_program.py"), folder]
    subprocess.run(command, check=True, env=os.environ | {"PYTHONPATH": str(REPO)})
    return json.loads((folder / "result.json").read_text())


def test_mmcv_lite_is_not_taken_for_the_full_mmcv(seen):
    if "mmcv" in packages_distributions()["mmcv"]:
        pytest.skip("the full mmcv is installed")
    assert seen["alone"] == seen["before"]["operators"] == [False, False, "n/a"]


def test_stock_models_and_checkpoints_behave_as_they_did_before_the_import(seen):
    assert len(seen["before"]["keypoints"]) == 17
    assert seen["before"]["download"] == seen["before"]["allowed"] == ["extra"]
    assert seen["after"] == seen["before"]
    assert seen["same random states"]


def test_one_module_makes_every_patch_and_keeps_the_signatures(seen):
    assert seen["patched by"] == [str(REPO / "mmrgbtdog/mm/patches.py")]
    assert seen["new signatures"] == []
