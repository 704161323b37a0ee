from dataclasses import fields, replace

import numpy as np
import pytest
from bvh_samples import standing_bvh
from hypothesis import given
from hypothesis import strategies as st

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.motion.mocap_split import SPLITS, find_clips
from mmrgbtdog.body.motion.performance import FPS, mirrored
from mmrgbtdog.body.motion.pose_variation import mirror
from mmrgbtdog.body.retarget import LEGS, retarget
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.errors import InputError
from mmrgbtdog.synth.kennel.gait import scripted_performance

SCRIPT = scripted_performance(60 * FPS, np.random.default_rng(2))
PAWS = LEGS[:, 3]


def play(performance, rest=TEMPLATE_JOINTS, **options):
    motion = retarget(performance, rest, **options)
    return forward_kinematics(rest, motion.pose, motion.root_rotation, motion.translation_m)[0]


def slide_m_per_s(performance, joints):
    steps = np.linalg.norm(np.diff(joints[:, PAWS], axis=0), axis=-1)
    return FPS * steps[performance.planted[1:] + performance.planted[:-1] > 1].mean()


def written(tmp_path, text):
    (tmp_path / "clip.bvh").write_text(text)
    return tmp_path / "clip.bvh"


def test_a_standing_capture_gives_a_standing_dog_in_any_unit_and_at_any_rate(tmp_path):
    performance = read_performance(written(tmp_path, standing_bvh()))
    assert set(performance.postures) == {"stand"} and performance.planted.all()
    joints = play(performance)[0]
    np.testing.assert_allclose(
        (joints - joints[0])[:35], (TEMPLATE_JOINTS - TEMPLATE_JOINTS[0])[:35], atol=0.09
    )
    other = read_performance(written(tmp_path, standing_bvh(frames=300, fps=120, scale=0.01)))
    for field in fields(performance):
        np.testing.assert_allclose(getattr(other, field.name), getattr(performance, field.name), atol=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (standing_bvh().replace("LeftHand", "Wing"), "unknown skeleton .no LeftHand.*MANN"),
        (standing_bvh(frames=2), "lasts under"),
        (standing_bvh(scale=0), "legs have no length"),
        (standing_bvh().replace("0.0166667", "1e6"), "frames are 1e.06 s apart"),
        (standing_bvh().replace(" 46 0 0 0 180 ", " 0 46 0 90 180 "), "with .Y up"),
        (standing_bvh().replace(" 46 0 ", " 0 0 "), "not on a floor"),
    ],
    ids=["unknown", "short", "collapsed", "slow", "z up", "hips at the origin"],
)
def test_a_capture_that_cannot_be_used_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_performance(written(tmp_path, text))


@given(legs=st.floats(0.45, 1.3), size=st.floats(0.3, 1.5), start=st.integers(0, len(SCRIPT) - 90))
def test_paws_neither_slide_nor_sink_on_any_build(legs, size, start):
    rest = TEMPLATE_JOINTS.copy()
    rest[:, 2] += (legs - 1) * (rest[:, 2].clip(0.025, 0.4) - 0.025)
    performance, rest = SCRIPT[start : start + 90], size * rest
    joints = play(performance, rest)
    assert slide_m_per_s(performance, joints) < 0.01 * size
    assert (joints[:, PAWS, 2] > rest[PAWS, 2] - 0.002 * size).all()
    assert joints[..., 2].min() > -0.002


def test_pinning_is_what_stops_a_turning_dog_from_sliding():
    walk = SCRIPT[: 2 * FPS]
    turning = replace(walk, heading=np.linspace(0, 0.5, len(walk)))
    loose = replace(turning, planted=0 * walk.planted)
    assert slide_m_per_s(walk, play(turning)) < 0.1 * slide_m_per_s(walk, play(loose))


def test_a_mirrored_performance_gives_the_mirrored_pose():
    poses = [retarget(part, TEMPLATE_JOINTS).pose for part in (SCRIPT[::20], mirrored(SCRIPT[::20]))]
    np.testing.assert_allclose(poses[1], mirror(poses[0]), atol=1e-6)


def test_paws_stand_on_raised_ground():
    walk = SCRIPT[: 2 * FPS]
    paws = play(walk, floor_height_m=lambda points: 0.1 * points[..., 0])[:, PAWS][walk.planted > 0.5]
    np.testing.assert_allclose(paws[:, 2], 0.1 * paws[:, 0] + TEMPLATE_JOINTS[PAWS[0], 2], atol=0.005)


@pytest.mark.parametrize(
    ("clip", "posture"),
    [
        ("mocap-mann-dog/D1_005_KAN01_001", "lie"),
        ("mocap-mann-dog/D1_008_KAN01_002", "sit"),
        ("mocap-tencent-labrador/dog_quad_walkrun_007", "run"),
    ],
)
def test_real_capture_keeps_its_posture_and_its_footing(shared_data, clip, posture):
    performance = read_performance(shared_data / f"{clip}.bvh.gz")
    joints = play(performance)
    assert posture in performance.postures and performance.planted.mean() > 0.3
    assert slide_m_per_s(performance, joints) < 0.01 and joints[..., 2].min() > -0.002
    ahead, across = joints[:, 2] - joints[:, 0], joints[:, 21] - joints[:, 23]
    assert np.mean(np.cross(ahead, across)[:, 2] > 0) > 0.95  # the left ear is on the left


def test_the_splits_share_no_clip_and_leave_none_out(shared_data):
    folder = shared_data / "mocap-mann-dog"
    splits = [find_clips(folder, split) for split in SPLITS]
    assert [len(split) for split in splits] == [28, 6, 8]
    assert sorted(clip for split in splits for clip in split) == find_clips(folder)
