import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmrgbtdog import schema
from mmrgbtdog.evaluate.legs import passing_counts, paw_leads, side_on
from mmrgbtdog.nets.crop import Crop
from mmrgbtdog.predict.tracking.left_right import left_right_groups
from mmrgbtdog.predict.tracking.legs import sides
from mmrgbtdog.predict.tracking.legs.body_frame import LEG_ROWS, PAWS
from mmrgbtdog.predict.tracking.legs.candidates import leg_candidates
from mmrgbtdog.predict.tracking.legs.follow import side_evidence
from mmrgbtdog.predict.tracking.postprocessing import postprocess
from mmrgbtdog.predict.tracking.predictions import FramePredictions
from mmrgbtdog.predict.tracking.tracklet import Tracklet
from mmrgbtdog.predict.tracking.viterbi import cheapest_paths, cheapest_states

GROUPS = left_right_groups(schema.KEYPOINT_MIRROR)
MIRROR = list(schema.KEYPOINT_MIRROR)
PAW_ROWS = LEG_ROWS[PAWS].ravel()


def trot(times_s, stride_s=0.6, reach=40):
    """A dog with a trunk of 150 pixels that faces right, seen exactly from the side."""
    keypoints = np.tile((300.0, 100), (len(times_s), 48, 1))
    keypoints[:, [schema.KEYPOINT_INDEX["tail_base"], schema.KEYPOINT_INDEX["withers"]], 0] = 225, 375
    for joints, x, phase in (((0, 1, 2, 6), 365, 0), ((3, 4, 5, 7), 240, np.pi)):
        for joint, down in zip(joints, (0.3, 0.75, 1, 1.05), strict=True):
            turn = 2 * np.pi * times_s[:, None] / stride_s + phase + (0, np.pi)
            lift = 0.3 * reach * down**3 * np.cos(turn).clip(0)
            keypoints[:, LEG_ROWS[joint]] = np.dstack(
                [x + reach * down * np.sin(turn), 130 + 100 * down - lift]
            )
    return keypoints


def misread(true, knows=0.05):
    """As by a model that always names the foremost leg left. It favours the true side by only `knows`."""
    noisy = true + np.random.default_rng(0).normal(0, 1, true.shape)
    legs, candidates = noisy[:, LEG_ROWS], np.zeros((len(true), 8, 4, 4))
    left_ahead = (legs[..., 0, 0] > legs[..., 1, 0])[..., None]
    chances = np.where(left_ahead, (0.7, 0.3), (0.3, 0.7)) + np.array((knows, -knows))
    candidates[:, :, :2] = np.concatenate([legs, np.stack([chances, chances[..., ::-1]], 2)], 3)
    merged = np.linalg.norm(legs[:, :, 0] - legs[:, :, 1], axis=2) < 12
    candidates[merged, 0, :2], candidates[merged, 0, 2:], candidates[merged, 1, 2:] = (
        legs.mean(2)[merged],
        1,
        0,
    )
    noisy[:, LEG_ROWS] = np.where(left_ahead[..., None], legs, legs[:, :, ::-1])
    frames = np.arange(len(true))
    scores, patches = np.full(true.shape[:2], 0.8), np.full(len(true), None)
    return FramePredictions(frames, 0 * frames, noisy, scores, patches, candidates)


def followed(rows, times_s, settled=None):
    whole = Tracklet(0, 0, 0, len(times_s), 0, 0, [], [], [])
    return postprocess(rows, times_s, [[whole]], GROUPS, settled)


def paw_errors(rows, true):
    return np.linalg.norm(rows.keypoints - true[rows.frames], axis=2)[:, PAW_ROWS]


@pytest.mark.parametrize(("fps", "stride_s"), [(30, 0.4), (30, 0.9), (15, 0.7), (30, 3), (120, 0.7)])
def test_legs_pass_each_other_and_keep_their_swing(fps, stride_s):
    times_s = np.arange(0, 4 * stride_s, 1 / fps)
    rows = misread(true := trot(times_s, stride_s))
    assert paw_errors(rows, true).max() > 70
    result = followed(rows, times_s)
    assert np.percentile(paw_errors(result, true), 95) < 7
    assert paw_leads(result.keypoints).std() == pytest.approx(paw_leads(true).std(), rel=0.04)


def test_missing_frames_do_not_change_the_sides():
    times_s = np.arange(90) / 30
    rows = misread(true := trot(times_s))
    assert paw_errors(followed(rows[rows.frames % 13 > 1], times_s), true).max() < 25


def test_a_standing_dog_keeps_its_legs_apart_and_still():
    times_s = np.arange(60) / 30
    rows = misread(true := trot(0 * times_s + 0.1), knows=0.28)
    assert paw_errors(followed(rows, times_s), true).max() < 3


def test_a_faint_leg_is_preferred_to_two_paws_on_one():
    times_s = np.arange(72) / 30
    rows = misread(true := trot(times_s))
    # The swinging right forepaw is read on the left leg.
    lost = (true[:, LEG_ROWS[2, 1], 1] < 229) & (np.abs(paw_leads(true)[:, 0]) > 0.1)
    rows.keypoints[lost, LEG_ROWS[2, 1]] = rows.keypoints[lost, LEG_ROWS[2, 0]] = true[lost, LEG_ROWS[2, 0]]
    rows.leg_candidates[lost, 2, :2, 2:] = (0.95, 0.7), (0.05, 0.3)
    assert lost.sum() > 15
    assert paw_errors(followed(rows, times_s), true)[lost].max() < 8


def test_sides_that_an_earlier_chunk_settled_are_kept():
    times_s = np.arange(90) / 30
    rows = misread(true := trot(times_s), knows=0.01)
    settled = rows[np.arange(40)]
    settled.keypoints[:] = true[:40, MIRROR]
    assert paw_errors(followed(rows, times_s, settled), true[:, MIRROR]).max() < 15


@settings(max_examples=8)
@given(st.integers(4, 30), st.integers(0, 99))
def test_the_order_in_which_two_legs_are_listed_does_not_matter(frames, seed):
    rng = np.random.default_rng(seed)
    legs = (trot(np.arange(frames) / 30 + 0.01)[:, LEG_ROWS[:6]] - (300, 160)) / 80
    evidence, turned = rng.normal(1, 0.5, (frames, 6)), rng.random((frames, 6)) < 0.5
    shuffled = np.where(turned[..., None, None], legs[:, :, ::-1], legs)
    names = sides.name_sides(shuffled, np.where(turned, -evidence, evidence), 1 / 30)
    assert np.mean(names ^ turned == sides.name_sides(legs, evidence, 1 / 30)) > 0.95


@settings(max_examples=10)
@given(st.integers(1, 12), st.integers(0, 99), st.sampled_from([0, 50]))
def test_any_readings_give_finite_legs(frames, seed, spread):
    rng, times_s = np.random.default_rng(seed), np.arange(frames) / 30
    rows = misread(rng.normal(0, spread, (frames, 48, 2)))
    rows.leg_candidates[..., 2:] *= rng.random((frames, 8, 4, 1)) < 0.7
    result = followed(rows, times_s)
    assert np.isfinite(result.keypoints).all()
    assert ((result.scores >= 0) & (result.scores <= 0.8)).all()


def test_candidates_show_both_legs_and_each_ones_sides():
    names, crop = schema.KEYPOINT_SETS["stanfordextra"], Crop.of_box(np.array([0, 0, 240, 240]), (96, 96), 1)
    y, x = np.mgrid[:24, :24]
    one, other = (np.exp(-((x - column) ** 2 + (y - 18) ** 2)) for column in (6, 13))
    heatmaps = np.tile(0.8 * one + 0.2 * other, (24, 1, 1))
    heatmaps[names.ours.index("right_hand")] = 0.4 * one + 0.6 * other
    candidates = leg_candidates(heatmaps, names, crop)
    np.testing.assert_allclose(candidates[2, :2, :2], [(64.5, 184.5), (134.5, 184.5)], atol=1)
    np.testing.assert_allclose(candidates[2, :2, 2:], [(0.8, 0.4), (0.2, 0.6)], atol=0.12)
    assert np.isnan(candidates[6:]).all()  # The set has no toes.


@given(st.integers(1, 9), st.integers(1, 4), st.integers(0, 99))
def test_chains_in_a_batch_take_the_paths_that_they_take_alone(steps, states, seed):
    rng = np.random.default_rng(seed)
    costs, step_costs = rng.random((steps, 2, states)), rng.random((steps, 2, states, states))
    alone = [cheapest_states(costs[:, chain], step_costs[:, chain]) for chain in range(2)]
    np.testing.assert_array_equal(cheapest_paths(costs, step_costs).T, alone)


def test_the_measure_tells_passing_legs_from_legs_that_bounce():
    times_s = np.arange(90) / 30
    true = trot(times_s)
    assert side_on(true, (600, 400), 30).mean() > 0.9
    assert not side_on(trot(0 * times_s), (600, 400), 30).any()
    assert not side_on(true * (0.3, 1), (600, 400), 30).any()
    for keypoints, share in ((true, 0.5), (misread(true).keypoints, 1)):
        left, apart = passing_counts(paw_leads(keypoints), times_s.astype(int))["fore left leads"].sum(0)
        assert left / apart == pytest.approx(share, abs=0.03)


def test_evidence_of_sides_follows_the_names_and_vanishes_when_legs_look_alike():
    keypoints = np.random.default_rng(0).uniform(0, 100, (5, 48, 2))
    candidates = np.concatenate([keypoints[:, LEG_ROWS], np.broadcast_to(np.eye(2), (5, 8, 2, 2))], 3)
    assert (side_evidence(keypoints, candidates) > 2).all()
    assert (side_evidence(keypoints[:, schema.KEYPOINT_MIRROR], candidates) < -2).all()
    candidates[..., 2:] = 0.5
    assert np.allclose(side_evidence(keypoints, candidates), 0)
