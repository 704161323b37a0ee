import numpy as np
import pytest
import torch

from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.motion.motion_prior import STRIDE_ANGLES, load_motion_prior, paw_features
from mmrgbtdog.body.motion.pose_variation import mirror
from mmrgbtdog.fit.clip.background import Flow
from mmrgbtdog.fit.clip.banded import NormalEquations, solve
from mmrgbtdog.fit.clip.energy import ClipEnergy, ClipStage
from mmrgbtdog.fit.clip.window import Window
from mmrgbtdog.schema import JOINT_MIRROR


@pytest.mark.parametrize("seed", range(3))
def test_the_banded_solver_matches_a_dense_one(seed):
    rng, lengths, size, shared = np.random.default_rng(seed), (3, 7), 4, 2
    windows, dense, residuals, first = [], [], [], 0
    for length in lengths:
        windows.append(NormalEquations(length, size, shared))
        for reach in (1, 2, 3):
            count = length - reach + 1
            own, by_shared = rng.normal(size=(count, 5, reach * size)), rng.normal(size=(count, 5, shared))
            residuals.append(rng.normal(size=(count, 5)))
            windows[-1].add(residuals[-1], np.split(own, reach, 2), by_shared)
            for row in range(count):
                before, after = size * (first + row), size * (sum(lengths) - first - row - reach)
                dense.append(np.hstack([np.pad(own[row], ((0, 0), (before, after))), by_shared[row]]))
        first += length
    jacobian = np.vstack(dense)
    expected = np.linalg.solve(
        jacobian.T @ jacobian + 0.1 * np.eye(jacobian.shape[1]), jacobian.T @ np.vstack(residuals).ravel()
    )
    steps, shared_step = solve(windows, np.full(size, 0.1), np.full(shared, 0.1))
    assert np.allclose(np.append(np.vstack(steps), shared_step), expected)


@pytest.mark.parametrize(
    "part", [slice(3), slice(3, 6), slice(6, 10), slice(10, 74), slice(74, 75), slice(75, None)]
)
def test_the_gradient_is_the_slope_of_the_cost(part):
    """For the camera's angles and place, the dog's, its pose, the focal length and the shape."""
    rng, energy, count = np.random.default_rng(0), ClipEnergy(load_body_model(), load_motion_prior()), 6
    points, no = rng.uniform(-0.3, 0.3, (count, 8, 2)), np.zeros(count, bool)
    flow = Flow(points, points + rng.normal(0, 0.002, points.shape), points[..., 0] < 1, None, no, no, no)
    time_s = np.cumsum(rng.uniform(0.02, 0.05, count))
    window = Window(
        time_s, rng.normal(0, 0.1, (count, 48, 2)), rng.random((count, 48)), flow, rng.random((count, 4))
    )
    window.weights[:, 43:] = 0  # The landmarks' Jacobians are approximate.
    window.stride_poses, window.striding = rng.normal(0, 0.1, (count, 43, 3)), rng.random(count)
    window.zoom = np.full(count, 0.4)
    frames = np.r_[1.5, 0.2, 0, 0, -2.5, 1, 0, 0, 0.42, 0.2, np.zeros(64)] + rng.normal(0, 0.004, (count, 74))
    shared = np.r_[1.1, rng.normal(0, 0.5, 48)]
    move = np.zeros((count, 123))
    move[:, part] = rng.normal(
        0, 1e-2 if part.start == 75 else 1e-3 if part.start else 1e-5, move[:, part].shape
    )
    move[:, :10] /= 20

    @torch.inference_mode()
    def at(length):
        stage = ClipStage(1, sliding_m_s=0.2, shared=True)
        return energy(frames + length * move[:, :74], shared + length * move[0, 74:], window, stage, None)

    slope = 2 * ((at(0).gradient * move[:, :74]).sum() + at(0).shared_gradient @ move[0, 74:])
    assert (at(1).cost - at(-1).cost) / 2 == pytest.approx(slope, rel=0.02)


def test_the_prior_favours_neither_side():
    prior, rng = load_motion_prior(), np.random.default_rng(0)
    codes, signs = rng.normal(size=(5, len(prior.mirror_signs))), prior.mirror_signs
    assert np.allclose(prior.poses(codes * signs), mirror(prior.poses(codes)), atol=1e-5)
    assert not prior.rate_covariance[np.outer(*[np.tile(signs, 2)] * 2) < 0].any()
    time_s, joints = np.arange(9) / 30, rng.normal(0, 0.05, (9, 43, 3))
    mirrored = paw_features(time_s, joints[:, JOINT_MIRROR] * (1, -1, 1))
    features = paw_features(time_s, joints)
    assert np.allclose(prior.contacts(mirrored)[:, [1, 0, 3, 2]], prior.contacts(features))
    assert np.allclose(prior.stride_poses(mirrored), mirror(prior.stride_poses(features)))
    features[:, 0] += 1
    changed = ~np.isclose(prior.stride_poses(features), mirror(prior.stride_poses(mirrored))).all(0)
    assert changed[STRIDE_ANGLES[0]].all() and not changed[STRIDE_ANGLES[1:4].any(0)].any()
