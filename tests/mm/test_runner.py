import json
import pickle
import sys
from collections import OrderedDict

import numpy as np
import pytest
import torch
from mmengine.runner import Runner
from mmengine.visualization import Visualizer
from mmpose.apis import inference_topdown, init_model
from mmpose.registry import DATASETS
from mmpose.structures import merge_data_samples
from toy_dogs import slots, toy_config, write_boxes, write_stanford_extra

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.labels.coco import read_coco
from mmrgbtdog.mm.scripts import run_mmpose_tool
from mmrgbtdog.mm.visualiser import DogVisualizer
from mmrgbtdog.predict.photos import predict_photos
from mmrgbtdog.predict.predictor import Predictor

TRAINED = slots("left_hand", "right_hand", "nose")


class Trap:
    """Unpickling this creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.fixture
def tool(monkeypatch, tmp_path):
    def run(name, *arguments):
        monkeypatch.setenv("LOCAL_RANK", "0")
        # The scripts use the process's latest visualiser, which may be another test's.
        monkeypatch.setattr(Visualizer, "_instance_dict", OrderedDict())
        monkeypatch.setattr(DogVisualizer, "_instance_dict", Visualizer._instance_dict)
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments), "--work-dir", str(tmp_path)])
        run_mmpose_tool(name)

    return run


def test_the_test_script_scores_a_learnt_model_and_predict_agrees(toy_run, toy_set, tool, tmp_path):
    folder, entries = toy_set
    dump, out = tmp_path / "dump.pkl", tmp_path / "figures.json"
    tool("test", *toy_run, "--dump", dump, "--out", out, "--show-dir", tmp_path / "shown")
    figures = json.loads(out.read_text())
    assert min(figures["dog/PCK"], figures["dog/silhouette_IoU"], 100 * figures["coco/AP .5"]) > 85
    assert len(list((tmp_path / "shown").iterdir())) == len(entries)

    boxes = write_boxes(tmp_path / "boxes.json", entries)
    predict_photos(folder / "Images", tmp_path / "out", toy_run[1], boxes=boxes)
    predicted = read_coco(tmp_path / "out" / "annotations.json", folder)
    for sample, dog in zip(pickle.loads(dump.read_bytes()), predicted, strict=True):
        tested = sample["pred_instances"]
        assert np.abs(tested["keypoints"][0, TRAINED] - dog.keypoints[TRAINED]).max() < 0.1
        assert np.mean(tested["masks"][0] == (dog.pixel_labels(*sample["ori_shape"]) > 0)) > 0.999


def test_mmposes_inference_gives_masks_and_leaves_untrained_outputs_absent(toy_run, toy_set):
    folder, entries = toy_set
    model = init_model(*map(str, toy_run), device="cpu")
    boxes = [entries[0]["img_bbox"]] * 2
    samples = inference_topdown(model, str(folder / "Images" / "breed" / "0.png"), boxes, "xywh")
    dogs = merge_data_samples(samples).pred_instances
    assert np.abs(dogs.keypoints[0, slots("nose")] - entries[0]["joints"][16][:2]).max() < 4
    assert np.flatnonzero(dogs.keypoint_scores[0]).tolist() == TRAINED
    assert dogs.masks.shape == (2, 90, 120)
    assert "part_maps" not in dogs


def test_resume_continues_and_never_executes_a_stored_config(toy_run, tool, tmp_path):
    checkpoint = torch.load(toy_run[1], weights_only=False)
    checkpoint["meta"]["config"] = f"open({str(tmp_path / 'ran')!r}, 'w')"
    torch.save(checkpoint, tmp_path / "old.pth")
    more = ["train_cfg.max_epochs=31", "default_hooks.logger.interval=1"]
    tool("train", toy_run[0], "--resume", tmp_path / "old.pth", "--cfg-options", *more)
    assert torch.load(tmp_path / "epoch_31.pth", weights_only=False)["meta"]["iter"] == 62
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("kind", ["code", "foreign", "cut", "text"])
def test_a_bad_checkpoint_is_one_clear_error_everywhere(kind, toy_run, tool, tmp_path):
    path = tmp_path / "bad.pth"
    torch.save({"state_dict": {"w": Trap(tmp_path / "ran") if kind == "code" else torch.ones(1)}}, path)
    if kind in ("cut", "text"):
        path.write_bytes(toy_run[1].read_bytes()[:999] if kind == "cut" else b"hello")
    with pytest.raises(InputError, match=r"bad\.pth"):
        Predictor(path)
    with pytest.raises(InputError, match="checkpoint"):
        init_model(str(toy_run[0]), str(path), device="cpu")
    with pytest.raises(SystemExit, match="checkpoint"):
        tool("test", toy_run[0], path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["teacher", "resnet18", "rtmpose"])
def test_a_config_trains_and_validates(name, toy_set, tiny_dino, tmp_path):
    config = toy_config(name, toy_set[0], tmp_path)
    if name == "teacher":
        config.model.backbone.update(name=tiny_dino, layers=(1, 2), cache_dir=str(tmp_path / "cache"))
        config.model.head.in_channels = 16
    else:
        config.model.backbone.init_cfg = None
    config.default_hooks.checkpoint.update(interval=1, save_best=None)
    runner = Runner.from_cfg(config)
    runner.train()
    assert np.isfinite(runner.message_hub.get_scalar("train/loss").mean())
    assert runner.message_hub.get_scalar("val/coco/AP" if name == "rtmpose" else "val/dog/PCK").current() >= 0
    if name == "resnet18":
        with pytest.raises(InputError, match="only in MMPose"):
            Predictor(tmp_path / "epoch_1.pth")


def test_train_and_val_parts_are_disjoint_and_a_missing_image_is_named(tmp_path):
    write_stanford_extra(tmp_path, 20)
    dataset = {"type": "StanfordExtraDataset", "data_root": str(tmp_path), "ann_file": "labels.json"}
    train, val = (
        {
            dog["img_path"]
            for dog in DATASETS.build(dataset | {"data_prefix": {"img": "Images"}, "part": part})
        }
        for part in ("train", "val")
    )
    assert (len(train | val), len(train & val)) == (20, 0)
    with pytest.raises(InputError, match=r"0\.png: no such image \(20 of the 20"):
        DATASETS.build(dataset)
