"""Files that version 0.1.0 wrote still open, and give what they gave then.

That version made everything in `0.1.0/` from synthetic inputs, with its models cut down, and wrote what
it read back from them in `expected.json`. Never write them again: add a folder for a later release.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.pose_prior import PosePrior
from mmrgbtdog.cli.main import main
from mmrgbtdog.depth.annotated import read_annotated
from mmrgbtdog.depth.checkpoint import load_detector
from mmrgbtdog.fit.pgt import make_pgt
from mmrgbtdog.fit.result import read_fit
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.images import read_photo
from mmrgbtdog.io.labels.any_format import read_labels
from mmrgbtdog.io.segments import read_segments
from mmrgbtdog.metrics.pcp import part_hits, pcp
from mmrgbtdog.nets.onnx_export import read_onnx_weights
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.train.kennel.hourglass import DepthHourglass

FILES = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((FILES / "expected.json").read_text())


def same(values, expected, tolerance=2e-4):
    np.testing.assert_allclose(values, expected, atol=tolerance)


@pytest.mark.parametrize("kind", ["synth", "fit", "pgt"])
def test_data_sets(kind):
    dogs = read_labels(FILES / kind / "annotations.json", FILES / "synth")
    for dog, expected in zip(dogs, EXPECTED[kind], strict=True):
        assert read_photo(dog.photo).shape == (96, 96, 3)
        same(dog.box_xyxy, expected["box"])
        same(np.nansum(dog.keypoints, axis=0), expected["keypoints"])
        assert np.bincount(dog.pixel_labels(96, 96).ravel())[:24].tolist() == expected["labels"]


def test_fits(tmp_path):
    fit, extras = read_fit(FILES / "fit/fits/images/000000.jpg.1.npz")
    joints_m = fit.posed(load_body_model()).keypoints[[0, 8, 20, 42]]
    same(fit.camera.project(joints_m), EXPECTED["fit_joints_px"], 0.01)
    assert sorted(extras) == EXPECTED["fit_extras"]
    assert make_pgt(FILES / "fit", tmp_path, min_quality=0) == (1, 1)


def test_body_models():
    model = load_body_model(FILES / "body_model.npz")
    posed = model.pose(model.rest_vertices([1, -1]), np.full((43, 3), 0.1))
    same(posed.vertices[:3], EXPECTED["body_vertices"])
    same(model.texels([1, -1])[:2], EXPECTED["body_texels"])


def test_pose_priors():
    code = PosePrior.load(FILES / "pose_prior.npz").encode(torch.full((43, 3), 0.1))
    same(code[:4], EXPECTED["prior_code"])


def test_kennel_models(tmp_path):
    rankers = load_detector(FILES / "ssvm.npz").rankers
    assert rankers.keys() == EXPECTED["ssvm_scores"].keys()
    for name, ranker in rankers.items():
        same(ranker.scores(ranker.mean[None] + 0.1), EXPECTED["ssvm_scores"][name])
    assert (
        main(["kennel", str(FILES / "pen"), "--model", str(FILES / "ssvm.npz"), "--out", str(tmp_path)]) == 0
    )
    assert np.isfinite(read_segments(tmp_path / "segments.csv")[0].segments[0]).all()


def test_a_best_model_from_before_the_scene_network_still_finds_the_dog(tmp_path):
    stored = FILES.with_name("0.2.0") / "best.onnx"
    assert main(["kennel", str(FILES / "pen"), "--model", str(stored), "--out", str(tmp_path)]) == 0
    [found], [true] = read_segments(tmp_path / "segments.csv"), read_segments(FILES / "pen/labels.csv")
    assert pcp(part_hits(found.segments, true.segments)) > 0.7
    # A checkpoint has the same names and shapes as this file.
    assert not any(DepthHourglass().load_state_dict(read_onnx_weights(stored)))


def test_an_ssvm_of_the_papers_keeps_the_candidates_that_it_was_trained_on():
    stored = FILES.with_name("0.2.0") / "ssvm_paper.npz"
    detector, expected = load_detector(stored), json.loads(stored.with_suffix(".json").read_text())
    [frame] = read_annotated(FILES / "pen")
    features = detector.source.propose(frame.detection).bodies.features
    same(detector.rankers["body"].scores(features), expected["scores"])
    same(detector.detect(frame.detection), expected["segments"])


def test_depth_recordings_and_segments():
    [frame] = open_recording(FILES / "pen").frames()
    assert frame.depth.sum() == EXPECTED["pen_depth_sum"]
    for name, expected in EXPECTED["segments"].items():
        [row] = read_segments(FILES / name)
        same(np.nansum(row.segments, axis=0), expected)


def test_photo_checkpoints_predict_as_they_did(toy_set):
    photo = read_photo(toy_set[0] / "Images/breed/0.png")
    [dog] = Predictor(FILES / "epoch_6.pth")(photo, [np.array([20.0, 15, 100, 75])])
    same(dog.keypoints[np.isfinite(dog.keypoints[:, 0])], EXPECTED["keypoints"], 0.05)
    assert dog.silhouette.sum() == pytest.approx(EXPECTED["silhouette_px"], rel=0.01)


def test_a_training_run_resumes_from_its_own_config(toy_set, tmp_path, monkeypatch):
    from mmengine import Config
    from mmengine.runner import Runner

    monkeypatch.chdir(tmp_path)
    shutil.copytree(toy_set[0], "dogs")
    config = Config.fromfile(FILES / "config.py")
    config.update(resume=True, load_from=str(FILES / "epoch_6.pth"))
    config.train_cfg.max_epochs = 7
    runner = Runner.from_cfg(config)
    runner.train()
    assert [path.name for path in Path("run").glob("epoch_*.pth")] == ["epoch_7.pth"]
    assert {int(state["step"]) for state in runner.optim_wrapper.optimizer.state.values()} == {14}
