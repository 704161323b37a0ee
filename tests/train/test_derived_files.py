import re
import shlex
import sys

import pytest
from mmengine import Config
from toy_dogs import REPO

from mmrgbtdog.mm.scripts import run_mmpose_tool
from mmrgbtdog.train.derived_files import how_to_make

DERIVED = re.compile(r"'((?:data/(?:model-labelled|pgt|taught|kennel-\w+)|work_dirs)/[^']+)'")


def test_each_derived_file_of_a_stock_config_has_a_command_that_writes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    configs = [
        path for path in REPO.glob("configs/*/*.py") if path.parent.name not in ("_base_", "fine_tune")
    ]
    files = {file for path in configs for file in DERIVED.findall(str(Config.fromfile(path).to_dict()))}
    assert len(files) > 20
    for file in files - {"work_dirs/feature_cache"}:
        words = shlex.split(how_to_make(f"{file}: no such file.").splitlines()[1])
        assert ("/pgt/" in file) == ("label_silhouettes.py" in words[1] and "fit" in words)
        assert all((REPO / word).is_file() for word in words if word.startswith(("tools/", "configs/")))
        assert file.startswith(words[-1]) or f"/{file.split('/')[1]}.py" in words[-1]


def test_the_train_script_ends_with_that_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["train.py", str(REPO / "configs/kennel/ssvm.py")])
    with pytest.raises(SystemExit, match=r"trial1 is missing.*\npython tools/make_kennel_trials"):
        run_mmpose_tool("train")
    (tmp_path / "data/kennel-trials/trial1").mkdir(parents=True)
    assert how_to_make("data/kennel-trials/trial1: it is empty.") is None
