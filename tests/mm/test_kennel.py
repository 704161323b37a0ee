"""The kennel SSVM through MMEngine's Runner."""

from pathlib import Path

import pytest
from mmengine.config import Config
from mmengine.runner import Runner
from toy_pen import write_walk

from mmrgbtdog.depth.checkpoint import detector_arrays, load_detector, model_path
from mmrgbtdog.errors import InputError
from mmrgbtdog.mm import kennel

CONFIGS = Path(__file__).parents[2] / "configs" / "kennel"


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    splits = ["train"] * 32 + ["validation"] * 3 + ["test"] * 5
    folder = tmp_path_factory.mktemp("trials") / "trial1"
    return write_walk(folder, len(splits), tags=lambda frame: {"split": splits[frame], "view": "any"})


def runner(name, trial, work_dir, **options):
    config = Config.fromfile(CONFIGS / name)
    options |= {f"{loader}_dataloader.dataset.data_root": str(trial) for loader in ("train", "val", "test")}
    quick = {"model.c_grid": [4], "model.cascade": {"examples": 300, "components": 40, "landmarks": 50}}
    config.merge_from_dict({"work_dir": str(work_dir), "log_level": "ERROR", **quick, **options})
    return Runner.from_cfg(config)


def test_train_in_small_batches_then_test_from_either_file(trial, tmp_path):
    trained = runner("ssvm.py", trial, tmp_path, **{"train_dataloader.batch_size": 5}).train().detector
    for name in "epoch_1.pth", "ssvm.npz":
        stored = detector_arrays(load_detector(tmp_path / name))
        assert all((stored[key] == array).all() for key, array in detector_arrays(trained).items())
    figures = runner("ssvm.py", trial, tmp_path, load_from=str(tmp_path / "epoch_1.pth")).test()
    assert figures["kennel/PCP"] == figures["kennel/PCP_view_any"] > 85


def test_the_shipped_file_loads_under_any_config(trial, tmp_path):
    assert (
        runner("ssvm_paper.py", trial, tmp_path, load_from=str(model_path("ssvm"))).test()["kennel/PCP"] > 70
    )


def test_an_untrained_or_distributed_model_is_refused(monkeypatch):
    with pytest.raises(InputError, match="not trained"):
        kennel.KennelSSVM()(frame=[])
    monkeypatch.setattr(kennel, "get_world_size", lambda: 2)
    with pytest.raises(InputError, match="cannot be distributed"):
        kennel.KennelSSVM()
