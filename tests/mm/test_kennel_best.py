"""`best` through MMEngine's Runner."""

from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmengine.runner import Runner

import mmrgbtdog.mm  # noqa: F401
from mmrgbtdog.depth.best.classifier import load_scene_model
from mmrgbtdog.depth.best.grid import DOG, INPUT_LENGTH, OTHER
from mmrgbtdog.depth.best.model import load_skeleton_predictor
from mmrgbtdog.depth.best.simulated import pen_examples
from mmrgbtdog.train.kennel.examples import write_examples
from mmrgbtdog.train.kennel.room_frames import make_scene_sample, room_frames, write_room_frames

CONFIG = Path(__file__).parents[2] / "configs" / "kennel" / "best.py"


def test_training_resumes_and_ends_in_a_whole_model(tmp_path):
    examples = list(pen_examples(0, "train", {}, frames=16))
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


def test_training_the_scene_network_ends_in_a_file_with_its_classifier(tmp_path):
    frames = list(room_frames(0, "train", {}, count=8))
    write_room_frames(tmp_path / "rooms.npz", frames)
    config = Config.fromfile(CONFIG.with_name("best_scene.py"))
    config.merge_from_dict(
        {f"{loader}_dataloader.dataset.data_root": str(tmp_path) for loader in ("train", "val")}
        | {"work_dir": str(tmp_path / "run"), "log_level": "ERROR", "model.widths": (8, 8, 8, 8)}
        | {"train_dataloader.batch_size": 4, "train_cfg.max_epochs": 2}
        | {"custom_hooks.0.mocap": None, "custom_hooks.0.dogs": 1, "custom_hooks.0.frames": 3}
    )
    unet = Runner.from_cfg(config).train().eval().unet.requires_grad_(False)
    scene, classifier = load_scene_model(tmp_path / "run/best_scene.onnx")
    features = make_scene_sample(frames[0], np.random.default_rng(0))["features"][None, :64]
    assert scene.network(features)[0] == pytest.approx(unet(torch.from_numpy(features)).numpy(), abs=0.02)
    assert classifier.weights.any()
