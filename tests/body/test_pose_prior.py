import runpy

import numpy as np
import pytest
import torch
from toy_dogs import REPO

from mmrgbtdog.body.ground import settle
from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.performance import FPS, concatenate
from mmrgbtdog.body.motion.pose_variation import vary
from mmrgbtdog.body.motion.prior_file import read_prior, write_prior
from mmrgbtdog.body.pose_prior import LATENT_SIZE, PosePrior
from mmrgbtdog.body.pose_sampler import PoseSampler
from mmrgbtdog.body.retarget import LEGS, retarget
from mmrgbtdog.body.sampling import sample_shape
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.errors import InputError
from mmrgbtdog.synth.kennel.gait import scripted_performance
from mmrgbtdog.train.pose_prior import train_prior

PRIOR, SAMPLER = PosePrior.load(), PoseSampler()
SCRIPT = scripted_performance(120 * FPS, np.random.default_rng(2))
SCRIPTED_POSES = torch.tensor(retarget(SCRIPT, TEMPLATE_JOINTS).pose[::30]).float()


def drawn_joints(posture):
    rng = np.random.default_rng(0)
    samples = [SAMPLER.sample(rng, posture) for _ in range(100)]
    joints = np.array([forward_kinematics(TEMPLATE_JOINTS, s.pose, s.root_rotation)[0] for s in samples])
    return joints - joints[:, :35].min(axis=1, keepdims=True) * (0, 0, 1)


@pytest.mark.parametrize(
    ("posture", "shoulders_m", "hips_m"), [("stand", 0.4, 0.45), ("sit", 0.39, 0.11), ("lie", 0.17, 0.13)]
)
def test_samples_hold_their_posture_with_paws_and_tail_on_the_floor(posture, shoulders_m, hips_m):
    heights = drawn_joints(posture)[..., 2]
    np.testing.assert_allclose(np.median(heights[:, LEGS[::2, 0]], axis=0), (shoulders_m, hips_m), atol=0.05)
    assert np.median(heights[:, LEGS[:, 3]]) < 0.06
    assert heights[:, LEGS[:2, 3]].min(axis=1).max() < 0.08  # none begs
    assert heights[:, 35:].min() > 0


def test_variation_adds_what_capture_lacks_and_never_wrings_the_neck():
    rng, still = np.random.default_rng(0), np.zeros((200, 43, 3))
    varied = vary(still, rng)
    joints = forward_kinematics(TEMPLATE_JOINTS, varied)[0]
    x, y, _ = (joints[:, 20] - joints[:, 19]).T
    assert np.abs(np.arctan2(y, x)).max() > 1.2 and varied[:, [21, 23]].std() > 0.05
    rise_m = joints[:, 42, 2] - joints[:, 35, 2]
    assert rise_m.min() < -0.25 and rise_m.max() > 0.25
    assert not vary(still, rng, head_turns=False)[:, 15:20].any()
    still[:, 15:20, 2] = 0.3
    assert vary(still, rng)[:, 15:20, 2].sum(axis=1).max() < 1.71


def test_the_same_seed_gives_the_same_sample():
    first, second = (SAMPLER.sample(np.random.default_rng(5)) for _ in range(2))
    np.testing.assert_array_equal(first.pose, second.pose)
    with pytest.raises(ValueError, match="stand, sit"):
        SAMPLER.sample(np.random.default_rng(5), "beg")


def test_numpy_and_torch_decode_alike():
    code = np.random.default_rng(0).standard_normal(LATENT_SIZE)
    for ours, theirs in zip(SAMPLER.decode(code), PRIOR(torch.tensor(code).float()), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_gait_never_trained_on_outscores_its_scrambling_and_a_knee_bent_backwards():
    poses = SCRIPTED_POSES
    scrambled = torch.stack([poses[:, joint].roll(7 * joint, 0) for joint in range(43)], dim=1)
    broken = poses.clone()
    broken[:, LEGS[2, 1], 1] = -2
    for fake in (scrambled, broken):
        assert (PRIOR.score(poses) > PRIOR.score(fake)).float().mean() > 0.9


def test_climbing_the_score_mends_a_noisy_pose():
    clean = PRIOR.sample(8, torch.Generator().manual_seed(0))
    noise = 0.2 * torch.randn(clean.shape, generator=torch.Generator().manual_seed(1)) * (clean != 0)
    pose = (clean + noise).requires_grad_()
    optimiser = torch.optim.Adam([pose], 0.01)
    for _ in range(30):
        optimiser.zero_grad()
        (-PRIOR.score(pose).sum()).backward()
        optimiser.step()
    assert (pose - clean).norm() < 0.8 * noise.norm()


@pytest.mark.parametrize("breed", ["dachshund", "greyhound"])
def test_settling_puts_both_ends_of_any_build_on_the_floor(breed):
    model, rng = load_body_model(), np.random.default_rng(0)
    sample, main_joints = SAMPLER.sample(rng, "sit"), model.weights.argmax(axis=1)
    rest = model.rest_vertices(sample_shape(model, rng, breed)[1])
    vertices = model.pose(rest, sample.pose, sample.root_rotation).vertices
    rotation, translation = settle(vertices, main_joints)
    heights = (vertices @ rotation.T + translation)[:, 2]
    for end in (range(2, 25), (0, 1, *range(25, 35))):
        assert -1e-6 < heights[np.isin(main_joints, end)].min() < 0.01


def test_training_writes_a_prior_that_has_learnt(tmp_path):
    with pytest.raises(InputError, match="never run"):
        train_prior([SCRIPT])
    leap = SCRIPT[: 2 * FPS]
    leap = concatenate([leap[::4], leap[::4]])
    leap.heights[:8, 0] = 1.5
    write_prior(tmp_path / "prior.npz", train_prior([SCRIPT, leap], steps=200, pose_count=600))
    poses = SCRIPTED_POSES
    prior = PosePrior.load(tmp_path / "prior.npz")
    assert (prior.decode(prior.encode(poses)) - poses).norm() < 0.6 * (poses - poses.mean(dim=0)).norm()
    assert np.isfinite(PoseSampler(tmp_path / "prior.npz").sample(np.random.default_rng(0)).pose).all()


def test_another_kind_of_file_is_refused(tmp_path):
    np.savez(tmp_path / "newer.npz", format="pose prior 2")
    np.savez(tmp_path / "pickled.npz", format=np.array([{}], object))
    (tmp_path / "text.npz").write_text("weights")
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match=r"newer|not a pose prior"):
            read_prior(path)


@pytest.mark.parametrize(
    ("tool", "words"),
    [("train_pose_prior", ["--out", "prior.npz", "--mocap", "."]), ("score_pose_prior", ["."])],
)
def test_the_tools_name_a_folder_with_no_clips(tmp_path, monkeypatch, capsys, tool, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", [tool, *words])
    with pytest.raises(SystemExit, match="1"):
        runpy.run_path(str(REPO / "tools" / f"{tool}.py"), run_name="__main__")
    assert "holds no" in capsys.readouterr().err


def test_sampled_dogs_curl_sprawl_squat_and_rear():
    def joints(posture):
        samples = [SAMPLER.sample(np.random.default_rng(seed), posture) for seed in range(20)]
        return np.array([forward_kinematics(TEMPLATE_JOINTS, s.pose, s.root_rotation)[0] for s in samples])

    def height_m(posture, joint):
        posed = joints(posture)
        return np.median(posed[:, joint, 2] - posed[:, :35, 2].min(axis=1))

    def nose_to_hips_m(posture):
        return np.median(np.linalg.norm(np.diff(joints(posture)[:, [0, 20]], axis=1), axis=2))

    assert nose_to_hips_m("curl") < 0.65 * nose_to_hips_m("sprawl")
    assert height_m("sprawl", 2) < 0.5 * height_m("stand", 2) < 0.4 * height_m("rear", 2)
    assert height_m("sit", 0) < height_m("squat", 0) < 0.85 * height_m("stand", 0)
