import numpy as np
import pytest
from toy_walks import scripted_cycles

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.retarget import LEGS, leg_height_m, retarget
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.io.video import Video
from mmrgbtdog.synth.photos.backdrops import Backdrops
from mmrgbtdog.synth.walks.animation import animate
from mmrgbtdog.synth.walks.clips import Plan, write_walks
from mmrgbtdog.synth.walks.truth import read_truth


@pytest.mark.parametrize("short_leg", range(4))
def test_paws_hold_still_between_the_stated_footfalls_and_one_stance_is_short(short_leg):
    time_s, shares = np.arange(1200) / 120, np.where(np.arange(4) == short_leg, 0.9, 1)
    rng = np.random.default_rng(short_leg)
    walk = animate(rng, scripted_cycles()[0], time_s, leg_height_m(TEMPLATE_JOINTS), shares)
    motion = retarget(walk.performance, TEMPLATE_JOINTS)
    joints_m, _ = forward_kinematics(TEMPLATE_JOINTS, motion.pose, motion.root_rotation, motion.translation_m)
    speeds = np.linalg.norm(np.diff(joints_m[:, LEGS[:, 3]], axis=0), axis=-1) * 120

    down = ((time_s[:, None, None] > walk.touchdown_s) & (time_s[:, None, None] < walk.lift_off_s)).any(-1)
    assert (down == walk.performance.planted).all()
    assert np.percentile(speeds[down[1:] & down[:-1]], 95) < 0.02 < np.percentile(speeds[~down[1:]], 5)
    stances_s = (walk.lift_off_s - walk.touchdown_s).mean(axis=1)
    assert stances_s / stances_s[[1, 0, 3, 2]] == pytest.approx(shares / shares[[1, 0, 3, 2]], abs=0.025)


@pytest.mark.parametrize(("limb_phase", "gait"), [(0, "pace"), (0.2, "walk"), (0.5, "trot")])
def test_a_retimed_cycle_has_the_gait_asked_for(limb_phase, gait):
    assert scripted_cycles()[0].retimed(limb_phase).gait == gait


def test_sixteen_clips_shorten_each_leg_once_near_and_once_far():
    plans = [Plan.numbered(number) for number in range(16)]
    assert {(plan.short_leg, plan.side) for plan in plans} == {
        (leg, side) for leg in (None, 0, 1, 2, 3) for side in (1, -1)
    }


def test_a_written_clip_agrees_with_its_truth(tmp_path):
    write_walks(tmp_path, scripted_cycles(), Backdrops(), count=2, seed=[0], seconds=0.1)
    truth = read_truth(tmp_path / "001.mp4")
    assert len(list(Video(tmp_path / "001.mp4").frames())) == len(truth.time_s) == 3
    assert truth.camera(2).project(truth.joints_m[2]) == pytest.approx(truth.keypoints[2, :43], abs=0.01)
    assert (truth.near_side, truth.stance_shares.tolist()) == ("left", [0.9, 1, 1, 1])
    assert truth.camera(0).position_m[1] > 0 and truth.visible[:, LEGS[0]].mean() > 0.7
