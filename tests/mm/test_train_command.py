"""`mmrgbtdog train` on what `frames` wrote, after corrections, and with an interruption."""

import json
from pathlib import Path

import numpy as np
import pytest
from mmengine import Config
from mmengine.runner import Runner
from toy_frames import SquarePredictor, write_square_video

from mmrgbtdog import InputError, Predictor, pick_frames, read_labels, train_model
from mmrgbtdog.cli.main import main
from mmrgbtdog.io.images import write_photo
from mmrgbtdog.io.labels.any_format import keypoint_names
from mmrgbtdog.mm import fine_tuning_runs
from mmrgbtdog.mm.transforms import LoadDogWindow


def test_corrected_frames_give_a_scored_model_despite_an_interruption(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pick_frames(
        write_square_video(Path("walk.mp4"), range(4, 100, 9), rate=1), "frames", model=SquarePredictor()
    )
    table = next(Path("frames").rglob("Collected*.csv"))
    rows = [line.split(",") for line in table.read_text().replace("withers", "collar").splitlines()]
    table.write_text("\n".join(map(",".join, rows[:3] + [[*r[:3], "30.123456", *r[4:]] for r in rows[3:]])))

    stock_config, stock_step, done = fine_tuning_runs._stock_config, Runner.call_hook, []
    stock_save = Runner.save_checkpoint

    def small(name):
        config = stock_config(name)
        config["default_hooks"]["checkpoint"]["interval"], config["train_dataloader"]["batch_size"] = 1, 2
        for loader in ("train_dataloader", "test_dataloader"):
            for step in config[loader]["dataset"]["pipeline"]:
                step |= {"input_size": (64, 64)} if "input_size" in step else {}
        return config

    def counted(runner, name, **options):
        if name == "before_train_iter":
            done.append(runner.iter)
        stock_step(runner, name, **options)

    def interrupted_once(*arguments, **options):
        if len(done) == 4:
            raise KeyboardInterrupt
        stock_save(*arguments, **options)

    monkeypatch.setattr(fine_tuning_runs, "_stock_config", small)
    monkeypatch.setattr(Runner, "call_hook", counted)
    monkeypatch.setattr(Runner, "save_checkpoint", interrupted_once)
    assert main(["train", "frames", "--out", "mine", "--steps", "2"]) == 130
    said = []
    summary = train_model("frames", "mine", steps=2, tell=said.append)
    assert done == [0, 1, 0, 1, 1]

    names = keypoint_names(Path("frames"))
    assert summary == json.loads(Path("mine/scores.json").read_text()) and len(summary["held_out"]) == 2
    assert summary["scores"]["shared"]["error_px"]["before"][0] > 0
    assert "collar" not in summary["scores"]["shared"]["keypoints"] and "still a model's own" in "".join(said)
    given, trained = (read_labels(labels, own=names) for labels in ("frames", "mine/labels.json"))
    np.testing.assert_array_equal([dog.keypoints for dog in trained], [dog.keypoints for dog in given])
    assert Config.fromfile("mine/config.py").model.head.own_keypoints == names
    twin, checkpoint = (
        Predictor(m)(given[0].photo, given[0].box_xyxy)[0] for m in ("mine", "mine/model.pth")
    )
    assert list(twin.names.only_own.names) == names
    np.testing.assert_allclose(twin.in_view, checkpoint.in_view, atol=1e-3)
    with pytest.raises(InputError, match="add `overwrite=True`"):
        train_model("frames", "mine")


@pytest.mark.parametrize("side", [40, 900])
def test_a_dogs_window_keeps_its_points_on_their_pixels(tmp_path, side):
    rgb = np.zeros((1000, 1600, 3), np.uint8)
    rgb[67:74, 527:534] = 255
    write_photo(tmp_path / "dot.png", rgb)
    box, point = np.float32([[500, 50, 500 + side, 50 + side]]), np.float32([[[530, 70]]])
    found = LoadDogWindow()({"img_path": str(tmp_path / "dot.png"), "bbox": box, "keypoints": point})
    light = found["img"][..., 0] / found["img"][..., 0].sum()
    assert max(light.shape) <= 601
    np.testing.assert_allclose(
        (np.indices(light.shape)[::-1] * light).sum((1, 2)), found["keypoints"][0, 0], atol=0.1
    )
