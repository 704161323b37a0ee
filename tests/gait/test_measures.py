from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from toy_walks import filmed, toy_walk

from mmrgbtdog.body.motion.performance import mirrored
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
from mmrgbtdog.gait.curves import joint_angles_deg
from mmrgbtdog.gait.estimates import Estimate
from mmrgbtdog.gait.legs import LEG_NAMES, OPPOSITE, PAWS
from mmrgbtdog.gait.measures import measure_gait
from mmrgbtdog.gait.pattern import name_gait
from mmrgbtdog.gait.reasons import too_few


def named(gait):
    return [leg for pair in gait["left_against_right"].values() if (leg := pair["shorter_stance"])]


@pytest.mark.parametrize(
    ("limb_phase", "name", "fps"), [(0.2, "walk", 30), (0.5, "trot", 60), (0, "pace", 24)]
)
def test_footfalls_speed_and_gait_of_a_sound_dog(limb_phase, name, fps):
    walk = toy_walk(fps, limb_phase, fps=fps)
    motion = replace(filmed(walk.performance, fps=fps, noise_px=1), true_scale=True)
    gait = measure_gait(motion)
    assert (gait["gait"], gait["near_side"], named(gait)) == (name, "left", [])
    assert gait["strides_used"] >= 20
    for stride in gait["strides"]:
        for event in ("touchdown_s", "lift_off_s"):
            true_s = getattr(walk, event)[LEG_NAMES.index(stride["leg"])]
            assert np.abs(true_s - stride[event]).min() < 1.5 / 30
    speed_m_s = np.ptp(motion.joints_m[:, 0, 0]) / motion.time_s[-1]
    assert gait["speed_m_s"] == pytest.approx(speed_m_s, rel=0.08)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("leg", range(4))
def test_a_short_stance_is_found_on_its_leg_from_either_side(leg, side):
    gait = measure_gait(filmed(toy_walk(leg, short_leg=leg).performance, side, noise_px=1))
    assert named(gait) == [LEG_NAMES[leg]]


def test_less_than_a_frame_of_stance_is_not_named():
    walk = toy_walk(short_leg=2, seconds=8, fps=15)
    gait = measure_gait(filmed(walk.performance, fps=15))
    assert gait["left_against_right"]["rear"]["stance_percent"] < -8 and named(gait) == []


def test_a_mirrored_dog_has_its_sides_exchanged():
    performance = toy_walk(short_leg=2).performance
    gait, mirror = measure_gait(filmed(performance)), measure_gait(filmed(mirrored(performance), -1))
    assert (named(gait), named(mirror), mirror["near_side"]) == (["rear_left"], ["rear_right"], "right")
    for leg, name in enumerate(LEG_NAMES):
        own, other = gait["legs"][name], mirror["legs"][LEG_NAMES[OPPOSITE[leg]]]
        for measure in own["intervals"]:
            assert own[measure] == pytest.approx(other[measure], rel=0.01, abs=0.002)
    assert gait["stride_length_m"] is None and gait["stride_length_withers"] > 0


def test_the_intervals_of_two_strides_hold_only_possible_values():
    legs = measure_gait(filmed(toy_walk(seconds=5).performance[:75], noise_px=3))["legs"].values()
    assert 2 in [leg["strides"] for leg in legs]
    lows = [low for leg in legs for name, (low, _) in leg["intervals"].items() if "dip" not in name]
    assert min(lows) == 0


def test_a_standing_dog_has_no_strides():
    gait = measure_gait(filmed(toy_walk().performance[np.zeros(120, int)], noise_px=2))
    assert gait["strides"] == [] and "No strides" in gait["reason"]
    assert all(leg["stride_s"] is leg["stance_s"] is leg["swing_s"] is None for leg in gait["legs"].values())


@pytest.mark.parametrize("fault", ["both on one leg", "left always leads"])
def test_legs_that_never_pass_give_no_figure(fault):
    motion = filmed(toy_walk().performance)
    for pair in PAWS.reshape(2, 2):
        x = motion.keypoints[:, pair, 0]
        motion.keypoints[:, pair, 0] = x[:, :1] if fault == "both on one leg" else np.sort(x, axis=1)
    gait = measure_gait(motion)
    assert gait["stride_s"] is None and "badly tracked" in gait["reason"]


def test_a_hidden_leg_is_null_and_the_others_are_measured():
    motion = filmed(toy_walk().performance)
    motion.keypoint_scores[:, LEGS[3]] = 0.05
    gait = measure_gait(motion)
    assert [leg["stance_s"] is None for leg in gait["legs"].values()] == [False, False, False, True]
    assert "hidden" in gait["legs"]["rear_right"]["reason"]
    assert gait["left_against_right"]["rear"]["stance_percent"] is None


def test_a_dog_on_three_legs_gets_no_gait_and_no_comparison():
    motion = filmed(toy_walk().performance)
    motion.keypoints[:, PAWS[2]] = motion.keypoints[:, LEGS[2, 0]] + (0, 70)
    gait = measure_gait(motion)
    assert "carried" in gait["legs"]["rear_left"]["reason"] and gait["legs"]["rear_right"]["stride_s"]
    assert gait["gait"] is gait["left_against_right"]["front"]["stance_percent"] is None


def test_strides_in_a_turn_are_left_out():
    performance = toy_walk(seconds=6).performance
    bearing = np.interp(np.arange(180), (80, 105), (-0.6, 0.6))
    path = np.cumsum(np.gradient(performance.position[:, 0]) * np.exp(1j * bearing))
    turning = replace(performance, position=np.c_[path.real, path.imag], heading=bearing)
    strides = measure_gait(filmed(turning))["strides"]
    assert {each["left_out"] for each in strides if each["touchdown_s"] < 3.1 < each["end_s"]} == {"turning"}
    assert not any(each["left_out"] for each in strides if each["end_s"] < 2.2)


def test_no_stride_spans_a_cut_or_an_absence():
    motion = filmed(toy_walk(seconds=8).performance)
    motion.spans[80:], motion.spans[160:170], motion.joints_m[160:170] = 1, -1, np.nan
    gait = measure_gait(motion)
    assert gait["strides_used"] > 20
    assert not any(each["touchdown_s"] < t < each["end_s"] for each in gait["strides"] for t in (2.65, 5.5))


@pytest.mark.parametrize(
    ("limb", "front", "rear", "gait"),
    [
        ([0.3, 0.35], [0.2, 0.22], [0.85, 0.9], "gallop"),
        ([0.5, 0.48], [0.33, 0.35], [0.5, 0.5], "trot"),
        ([0.98, 0.03], [0.5], [0.5], "pace"),
        ([0.2, 0.5, 0.2, 0.5], [0.5], [0.5], None),
        ([0.72, 0.7], [0.5], [0.5], None),
        ([], [0.5], [], None),
    ],
)
def test_gaits_by_their_phases(limb, front, rear, gait):
    assert name_gait(limb, front, rear) == gait


def test_a_standing_dogs_angles_are_on_the_flexor_side():
    forward = np.array([[1.0, 0, 0]])
    front, rear = (joint_angles_deg(TEMPLATE_JOINTS[None], forward, leg)[0] for leg in (0, 3))
    assert front == pytest.approx([112, 147, 192], abs=1)
    assert rear == pytest.approx([76, 120, 132], abs=1)


def test_intervals_cover_the_truth_95_times_in_100():
    samples = np.random.default_rng(0).normal(0, 1, (1000, 2, 3))
    for estimates in ([Estimate.of(a) for a, _ in samples], [Estimate.of_difference(*ab) for ab in samples]):
        assert np.mean([each.low < 0 < each.high for each in estimates]) == pytest.approx(0.95, abs=0.02)


def test_no_leg_is_named_where_the_tracker_could_not_tell_left_from_right():
    gait = measure_gait(replace(filmed(toy_walk(short_leg=2).performance), sides_clear=False))
    assert named(gait) == [] and gait["legs"]["rear_left"]["stride_s"] and not gait["sides_clear"]
    assert "which leg is left" in gait["left_against_right"]["rear"]["reason"]


def test_a_low_frame_rate_is_named_as_the_cause():
    assert "at 5 frames a second" in measure_gait(filmed(toy_walk(fps=5).performance, fps=5))["reason"]


def test_a_short_clip_is_not_blamed_on_its_one_bad_stride():
    strides = [SimpleNamespace(left_out=fault) for fault in (None, None, None, "uneven")]
    assert "longer stretch" in too_few(strides) and "one speed" in too_few(strides[2:])


def test_steps_in_a_walks_order_are_no_walk_if_the_paws_are_mostly_in_the_air():
    gait = measure_gait(filmed(toy_walk(stance_share=0.6).performance))
    assert gait["gait"] is None and gait["legs"]["rear_left"]["duty_factor"] < 0.45
