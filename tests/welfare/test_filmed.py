"""The report from rendered video of a pen, and what its posture network learns from."""

import numpy as np
import pytest

from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.report.make import make_report
from mmrgbtdog.synth.kennel.nights.filming import film_night
from mmrgbtdog.synth.kennel.nights.night import sample_looks, sample_night
from mmrgbtdog.train.filmed_poses import film_poses
from mmrgbtdog.train.keypoint_postures import train_net
from mmrgbtdog.welfare.keypoint_net import opinion_features, predict_from_joints


def test_a_dog_is_followed_from_above_in_infrared_until_it_sleeps(tmp_path):
    night = sample_night(7, split="validation", fps=5, acts=("curl",), mount="overhead", sleep_s=12)
    frames = film_night(night, sample_looks(7, "validation"), 7, infrared=True)
    write_video(tmp_path / "pen.mp4", (frame[:2] for frame in frames))
    measures = make_report([tmp_path / "pen.mp4"], tmp_path / "out").measures
    assert measures.visible_s > 0.9 * night.duration_s
    lying_s = np.mean(night.truth["posture"] == "lying") * night.duration_s
    assert measures.postures_s["lying"] == pytest.approx(lying_s, rel=0.3)


def test_training_on_filmed_poses_learns_where_the_floor_is(tmp_path):
    filmed = film_poses(1, {})
    joints = np.random.default_rng(0).normal(0, 0.2, (20, 43, 3)).astype(np.float32)
    train_net(tmp_path / "net.npz", (joints, np.zeros(20, int)), filmed, filmed, steps=200)
    opinions = opinion_features(filmed.predictions[..., 2], filmed.posture_scores)
    predictions = predict_from_joints(filmed.predictions[..., :2], tmp_path / "net.npz", opinions)
    misses = np.linalg.norm(predictions["ground_px"] - filmed.truth[:, :2], axis=1) / filmed.truth[:, 4]
    assert np.median(misses) < 0.1
    assert np.mean(predictions["shapes"].argmax(axis=1) == filmed.postures) > 0.7
