"""`best` through MMEngine's Runner."""

from pathlib import Path

import numpy as np
import pytest
from mmengine.config import Config
from mmengine.runner import Runner

import mmrgbtdog.mm  # noqa: F401
from mmrgbtdog.depth.best.grid import DOG, INPUT_LENGTH, OTHER
from mmrgbtdog.depth.best.model import load_skeleton_predictor
from mmrgbtdog.depth.best.simulated import pen_examples
from mmrgbtdog.train.kennel.examples import write_examples

CONFIG = Path(__file__).parents[2] / "configs" / "kennel" / "best.py"


def test_training_resumes_and_ends_in_a_whole_model(tmp_path):
    examples = list(pen_examples(0, "train", {}, frames=24))
    assert {DOG, OTHER} <= {example.kind for example in examples}
    write_examples(tmp_path / "clouds.npz", examples)

    def runner(epochs):
        config = Config.fromfile(CONFIG)
        roots = ("train_dataloader.dataset", "val_dataloader.dataset", "custom_hooks.0")
        config.merge_from_dict(
            {f"{root}.data_root": str(tmp_path) for root in roots}
            | {"work_dir": str(tmp_path / "run"), "log_level": "ERROR", "resume": epochs > 1}
            | {"train_dataloader.batch_size": 8, "train_cfg.max_epochs": epochs, "model.fine": 16}
            | {"train_cfg.val_interval": 2}
        )
        return Runner.from_cfg(config)

    runner(1).train()
    (tmp_path / "run/best.onnx").unlink()
    resumed = runner(2)
    model = resumed.train().eval()
    assert resumed.iter == 2 * (len(examples) // 8)
    grids = np.random.default_rng(0).random((3, INPUT_LENGTH), np.float32) / 50
    exported = load_skeleton_predictor(tmp_path / "run/best.onnx").network(grids)
    for own, theirs in zip(model.requires_grad_(False).network(grids), exported, strict=True):
        assert theirs == pytest.approx(own, abs=0.02)
