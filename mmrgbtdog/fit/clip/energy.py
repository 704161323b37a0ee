"""What a clip's fit minimises: keypoints, outlines, planted paws, the floor, and the motion prior."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.body.motion.motion_prior import STRIDE_ANGLES, MotionPrior, paw_features
from mmrgbtdog.body.motion.tail import TAIL
from mmrgbtdog.body.retarget import LEGS, leg_height_m
from mmrgbtdog.fit.clip import parameters as slots
from mmrgbtdog.fit.clip.banded import NormalEquations
from mmrgbtdog.fit.clip.camera_terms import add_camera_terms
from mmrgbtdog.fit.clip.window import Window, differences
from mmrgbtdog.fit.energy import ABOVE_FLOOR, PAWS
from mmrgbtdog.fit.evidence import Targets
from mmrgbtdog.fit.mixtures import Mixture, shape_mixture
from mmrgbtdog.fit.outline import OutlineTerm
from mmrgbtdog.fit.priors import POSE_RESIDUALS_RAD, cauchy
from mmrgbtdog.fit.skinning import TURNED_JOINTS, Skinned, Skinning
from mmrgbtdog.schema import KEYPOINTS

USUAL_FOCAL, _LOG_FOCAL_SPREAD, _LEAST_FOCAL = 0.95, 0.35, 0.01
# Lengths are on a dog of the model's size, which is 57 cm at the withers.
_KEYPOINT_SPREAD_M, _KEYPOINT_KNEE = 0.02, 2.0
_PAW_WEIGHT = 2.5  # or the priors would shorten the steps of the legs that are seen worst
_OUTLINE_SPREAD, _OUTLINE_WEIGHT = 0.025, 3.0
_POSE_SLACK, _POSE_WEIGHT = 0.7, 0.5
# The rates, in hertz, at which other dogs' angles depart from the captured dog's.
_SLACK_RATES, _RATES_WEIGHT, _RATES_KNEE = (10.0, 250.0), 0.35, 12.0
_STRIDE_SLACK, _STRIDE_WEIGHT, _STRIDE_KNEE = 0.7, 1.0, 4.0
_SIDEWAYS_SPREAD_M_S, _SIDEWAYS_KNEE = 0.2, 2.0
_FLOOR_SPREAD_M, _FLOOR_KNEE, _SWINGING_M_S, _SLIDING_KNEE = 0.008, 2.0, 2.0, 4.0
# A network errs in the same way in frame after frame, so the shared priors count again in each.
_SHAPE_WEIGHT, _FOCAL_WEIGHT = 0.15, 0.25
_SOLES = LEGS[:, 3]
_CLEAR_OF_FLOOR = [*PAWS, *ABOVE_FLOOR, *LEGS[:, 1]]
_NEAREST_M = 0.1


@dataclass(frozen=True)
class ClipStage:
    steps: int
    sliding_m_s: float | None  # the spread of a planted paw's speed. None: contacts are not known yet
    shared: bool  # whether the shape and the focal length may change
    outlines: bool = False
    tail_weight: float = 1


class Outlines(NamedTuple):
    """The silhouettes of some of a window's frames. Their `origin_px` and `unit_px` are in image units."""

    frames: np.ndarray
    targets: Targets


class _Scene:
    """Some frames' dog, as it stands in the world and as the camera sees it."""

    def __init__(self, energy: "ClipEnergy", frames: np.ndarray, shared: np.ndarray, skin: bool) -> None:
        self._energy, self._frames, self.focal = energy, frames, shared[slots.FOCAL]
        self.dog = energy.skinned(frames, shared, skin)
        self._turn, self._view = about(2, frames[:, slots.HEADING]), slots.camera_rotations(frames)
        self._offsets = self.dog.world.numpy() @ self._turn.swapaxes(1, 2)
        self.world = self._offsets + frames[:, None, slots.PLACE_M]
        self.seen = (self.world - frames[:, None, slots.CAMERA_M]) @ self._view.swapaxes(1, 2)
        self.seen[..., 2] = np.maximum(self.seen[..., 2], _NEAREST_M)
        self.image = self.focal * self.seen[..., :2] / self.seen[..., 2:]

    def world_jacobians(self, points: np.ndarray, directions: np.ndarray, shared: bool) -> list[np.ndarray]:
        """Derivatives of (T, R) points along (T, R, 3) directions, by a frame's and the shared parameters."""
        skinning, offsets = self._energy.skinning, np.take_along_axis(self._offsets, points[..., None], 1)
        rows = self.dog, torch.tensor(points), torch.tensor(directions @ self._turn, dtype=torch.float32)
        own = np.zeros((*points.shape, self._frames.shape[1]))
        own[..., slots.PLACE_M] = directions
        own[..., slots.HEADING] = offsets[..., 0] * directions[..., 1] - offsets[..., 1] * directions[..., 0]
        own[..., slots.CODE] = (skinning.angle_jacobian(*rows) @ self._energy.angle_basis).numpy()
        by_shared = np.zeros((*points.shape, 1 + shared * skinning.shape_basis.shape[2]))
        if shared:
            by_shared[..., slots.SHAPE] = skinning.shape_jacobian(*rows).numpy()
        return [own, by_shared]

    def image_jacobians(self, points: np.ndarray, directions: np.ndarray, shared: bool) -> list[np.ndarray]:
        """The same along (T, R, 2) directions in the image."""
        seen, image = (np.take_along_axis(values, points[..., None], 1) for values in (self.seen, self.image))
        reach = (directions * image).sum(2)
        pull = np.dstack([self.focal * directions, -reach]) / seen[..., 2:]
        own, by_shared = self.world_jacobians(points, pull @ self._view, shared)
        rolled = about(2, self._frames[:, slots.ROLL])
        axes = np.stack([self._view[..., 2], rolled[..., 0], rolled[..., 2]], 2)
        own[..., slots.ANGLES], own[..., slots.CAMERA_M] = (
            np.cross(seen, pull) @ axes,
            -own[..., slots.PLACE_M],
        )
        by_shared[..., slots.FOCAL] = reach / self.focal
        return [own, by_shared]


class ClipEnergy:
    def __init__(self, model: BodyModel, prior: MotionPrior) -> None:
        self.model, self.prior, self.skinning = model, prior, Skinning(model)
        self.angle_basis = torch.tensor(prior.pose_basis[:, TURNED_JOINTS], dtype=torch.float32).flatten(1).T
        self._outline, self._shapes = OutlineTerm(model), shape_mixture(model)
        self._poses = Mixture(*prior.clusters(_POSE_SLACK))
        slack = np.kron(np.diag(np.square(_SLACK_RATES)), prior.slack_covariance)
        self._rate_precision = np.linalg.inv(prior.rate_covariance + slack)
        slack = np.zeros_like(prior.mean_pose)
        slack[TURNED_JOINTS] = _STRIDE_SLACK * POSE_RESIDUALS_RAD
        covariance = prior.stride_covariance + np.diag(slack.ravel() ** 2)
        self._stride_precisions = [
            np.linalg.inv(covariance[np.ix_(*[own.ravel()] * 2)]) for own in STRIDE_ANGLES
        ]
        level, upward, turning = prior.travel_spreads
        self._travel_stiffness = np.r_[
            np.zeros(slots.CAMERA.stop), np.array([level, level, upward, turning]) ** -2
        ]

    def skinned(self, frames: np.ndarray, shared: np.ndarray, skin: bool = False) -> Skinned:
        """The dog on the spot, heading along +X."""
        pose = torch.tensor(self.prior.poses(frames[:, slots.CODE]), dtype=torch.float32)
        shape = torch.tensor(shared[None, slots.SHAPE], dtype=torch.float32)
        return self.skinning(pose, shape.expand(len(pose), -1), skin)

    def rest_joints(self, shared: np.ndarray) -> np.ndarray:
        return self.model.rest_joints(self.model.rest_vertices(shared[slots.SHAPE]))

    def paw_features(self, time_s: np.ndarray, frames: np.ndarray, shared: np.ndarray) -> np.ndarray:
        joints = self.skinned(frames, shared).world.numpy() / leg_height_m(self.rest_joints(shared))
        return paw_features(time_s, joints)

    def soles_m(self, frames: np.ndarray, shared: np.ndarray) -> np.ndarray:
        """(T, 4, 3) the paws in the world."""
        return _Scene(self, frames, shared, skin=False).world[:, _SOLES]

    def __call__(
        self,
        frames: np.ndarray,
        shared: np.ndarray,
        window: Window,
        stage: ClipStage,
        outlines: Outlines | None,
    ) -> NormalEquations:
        equations = NormalEquations(len(frames), frames.shape[1], shared=stage.shared * len(shared))
        scene = _Scene(self, frames, shared, skin=False)
        self._add_keypoints(equations, scene, window, stage)
        self._add_floor(equations, scene, window, stage, self.rest_joints(shared)[_SOLES, 2])
        self._add_pose_prior(equations, frames[:, slots.CODE], window)
        self._add_stride_prior(equations, frames[:, slots.CODE], window)
        self._add_travel_prior(equations, frames, window)
        add_camera_terms(equations, window, frames, shared[slots.FOCAL])
        if stage.outlines and outlines:
            self._add_outlines(equations, frames, shared, outlines)
        if stage.shared:
            self._add_shared_priors(equations, shared, len(frames) * window.share)
        return equations

    def _add_keypoints(
        self, equations: NormalEquations, scene: _Scene, window: Window, stage: ClipStage
    ) -> None:
        spread = _KEYPOINT_SPREAD_M * window.zoom[:, None, None]
        errors, weights = (scene.image - window.keypoints) / spread, window.share * window.weights
        weights[:, list(TAIL[1:])] *= stage.tail_weight
        weights[:, LEGS[:, 3:]] *= _PAW_WEIGHT
        costs, trust = cauchy((errors**2).sum(2), _KEYPOINT_KNEE)
        gain, count = np.sqrt(weights * trust)[..., None], len(errors)
        points = np.tile(np.arange(len(KEYPOINTS)).repeat(2), (count, 1))
        directions = ((gain / spread)[..., None] * np.eye(2)).reshape(count, -1, 2)
        own, by_shared = scene.image_jacobians(points, directions, stage.shared)
        equations.cost += (weights * costs).sum()
        equations.add((gain * errors).reshape(count, -1), [own], by_shared)

    def _add_floor(
        self,
        equations: NormalEquations,
        scene: _Scene,
        window: Window,
        stage: ClipStage,
        standing_m: np.ndarray,
    ) -> None:
        """Nothing is under the floor. A planted paw is on it, and stays where it is."""
        count, paws = len(scene.world), len(_SOLES)
        points = np.tile(np.r_[_SOLES.repeat(3), _CLEAR_OF_FLOOR], (count, 1))
        directions = np.eye(3)[np.r_[np.tile(range(3), paws), [2] * len(_CLEAR_OF_FLOOR)]]
        jacobians = scene.world_jacobians(points, np.tile(directions, (count, 1, 1)), stage.shared)

        upward = np.flatnonzero(directions[:, 2])
        heights = scene.world[:, points[0, upward], 2] / _FLOOR_SPREAD_M
        heights[:, :paws] -= standing_m / _FLOOR_SPREAD_M
        own, by_shared = (jacobian[:, upward] / _FLOOR_SPREAD_M for jacobian in jacobians)
        if stage.shared:
            by_shared[:, :paws, slots.SHAPE] -= self.skinning.shape_basis[_SOLES, 2].numpy() / _FLOOR_SPREAD_M
        weights = 1.0 * (heights < 0)
        weights[:, :paws] = np.maximum(
            weights[:, :paws], 0.3 if window.contacts is None else window.contacts**2
        )
        costs, trust = cauchy(heights**2, _FLOOR_KNEE)
        if stage.sliding_m_s is None:  # A first guess may be far off the floor.
            weights, (costs, trust) = weights / 10, cauchy(heights**2, 5 * _FLOOR_KNEE)
        gain = np.sqrt(window.share * weights * trust)
        equations.cost += window.share * (weights * costs).sum()
        equations.add(gain * heights, [gain[..., None] * own], gain[..., None] * by_shared)

        if stage.sliding_m_s is None:
            return
        planted = window.planted
        spread_m = (stage.sliding_m_s + _SWINGING_M_S * (1 - planted) ** 2) / window.slopes[:, 1:]
        moves = np.diff(scene.world[:, _SOLES], axis=0) / spread_m[..., None]
        costs, trust = cauchy((moves**2).sum(2), _SLIDING_KNEE)
        weights = window.share * np.clip(3 * planted - 0.5, 0, 1)
        gain = np.sqrt(weights * trust).repeat(3, 1)
        own, by_shared = (jacobian[:, : 3 * paws] for jacobian in jacobians)
        per_m = (gain / spread_m.repeat(3, 1))[..., None]
        equations.cost += (weights * costs).sum()
        equations.add(
            gain * moves.reshape(gain.shape),
            [-per_m * own[:-1], per_m * own[1:]],
            per_m * np.diff(by_shared, axis=0),
        )

    def _add_pose_prior(self, equations: NormalEquations, codes: np.ndarray, window: Window) -> None:
        """Each pose is near a cluster, and changes as the captured poses do."""
        weight, size = window.share * _POSE_WEIGHT, codes.shape[1]
        costs, gradient, hessian = self._poses(torch.tensor(codes, dtype=torch.float32))
        equations.cost += weight * float(costs.double().sum())
        equations.gradient[:, slots.CODE] += weight * gradient.numpy()
        equations.bands[0, :, slots.CODE, slots.CODE] += weight * hessian.numpy()

        rates = np.hstack([differences(stencils, codes) for stencils in window.rates])
        pulls = rates @ self._rate_precision
        costs, trust = cauchy((rates * pulls).sum(1), _RATES_KNEE)
        equations.cost += window.share * _RATES_WEIGHT * costs.sum()
        weighted = window.rates * (window.share * _RATES_WEIGHT * trust)[:, None]
        # Each block is a mix of the precision's four quarters.
        mixes = np.zeros((3, len(codes), 2, 2))
        for later in range(3):
            rows = slice(later, later + len(rates))
            gains = weighted[..., later].T[..., None]
            equations.gradient[rows, slots.CODE] += (gains * pulls.reshape(-1, 2, size)).sum(1)
            for earlier in range(later + 1):
                mixes[later - earlier, rows] += gains * window.rates[..., earlier].T[:, None]
        quarters = self._rate_precision.reshape(2, size, 2, size).swapaxes(1, 2)
        equations.bands[..., slots.CODE, slots.CODE] += np.tensordot(mixes, quarters, 2)

    def _add_stride_prior(self, equations: NormalEquations, codes: np.ndarray, window: Window) -> None:
        """A leg bends as the captured one does on the same path, and the body sways with the legs."""
        if window.stride_poses is None:
            return
        offsets, weights = (
            self.prior.poses(codes) - window.stride_poses,
            _STRIDE_WEIGHT * window.share * window.striding,
        )
        gains, hessians = [], []
        for angles, precision in zip(STRIDE_ANGLES, self._stride_precisions, strict=True):
            pulls, basis = offsets[:, angles] @ precision, self.prior.pose_basis[:, angles]
            costs, trust = cauchy((pulls * offsets[:, angles]).sum(1), _STRIDE_KNEE)
            equations.cost += weights @ costs
            equations.gradient[:, slots.CODE] += (weights * trust)[:, None] * pulls @ basis.T
            gains.append(weights * trust)
            hessians.append(basis @ precision @ basis.T)
        equations.bands[0, :, slots.CODE, slots.CODE] += np.tensordot(np.transpose(gains), hessians, 1)

    def _add_travel_prior(self, equations: NormalEquations, frames: np.ndarray, window: Window) -> None:
        """The dog speeds up and turns no faster than the captured one, and seldom goes sideways."""
        rigid, weights = frames[:, slots.RIGID], window.share * self._travel_stiffness
        accelerations = differences(window.rates[1], rigid)
        equations.cost += (weights * accelerations**2).sum()
        equations.add_separately(accelerations, window.rates[1], weights)

        axes = about(2, (frames[1:, slots.HEADING] + frames[:-1, slots.HEADING]) / 2) / _SIDEWAYS_SPREAD_M_S
        ahead, aside, _ = (differences(window.slopes, frames[:, slots.PLACE_M])[:, None] @ axes)[:, 0].T
        costs, trust = cauchy(aside**2, _SIDEWAYS_KNEE)
        gain, jacobians = np.sqrt(window.share * trust)[:, None], np.zeros((2, len(aside), 1, rigid.shape[1]))
        jacobians[:, :, 0, slots.PLACE_M] = window.slopes.T[..., None] * axes[..., 1]
        jacobians[:, :, 0, slots.HEADING] = -ahead / 2
        equations.cost += window.share * costs.sum()
        equations.add(gain * aside[:, None], list(gain[..., None] * jacobians))

    def _add_outlines(
        self, equations: NormalEquations, frames: np.ndarray, shared: np.ndarray, outlines: Outlines
    ) -> None:
        scene, targets = _Scene(self, frames[outlines.frames], shared, skin=True), outlines.targets
        unit = targets.unit_px.numpy()[:, None, None]
        image = (scene.image - targets.origin_px.numpy()[:, None]) / unit
        # After the perspective divide every line of sight runs along Z.
        distance_m = scene.seen[:, :1, 2]
        depth = scene.focal / unit[..., 0] * (1 - distance_m / scene.seen[..., 2])
        given = (torch.tensor(values, dtype=torch.float32) for values in (image, depth))
        terms = self._outline(*given, targets, _OUTLINE_SPREAD)
        points, directions, residuals = (torch.cat([term[i] for term in terms], 1).numpy() for i in range(3))
        gain = np.sqrt(_OUTLINE_WEIGHT)
        own, by_shared = scene.image_jacobians(points, gain * directions / unit, shared=True)
        equations.cost += _OUTLINE_WEIGHT * sum(float(term.cost.sum()) for term in terms)
        equations.add(gain * residuals, [own], by_shared, outlines.frames)

    def _add_shared_priors(self, equations: NormalEquations, shared: np.ndarray, frames: float) -> None:
        weight = _SHAPE_WEIGHT * frames
        cost, gradient, hessian = self._shapes(torch.tensor(shared[None, slots.SHAPE], dtype=torch.float32))
        equations.shared_gradient[slots.SHAPE] += weight * gradient[0].numpy()
        equations.corner[slots.SHAPE, slots.SHAPE] += weight * hessian[0].numpy()
        stiffness, focal = (
            _FOCAL_WEIGHT * frames / _LOG_FOCAL_SPREAD**2,
            max(shared[slots.FOCAL], _LEAST_FOCAL),
        )
        offset = np.log(focal / USUAL_FOCAL)
        equations.shared_gradient[slots.FOCAL] += stiffness * offset / focal
        equations.corner[slots.FOCAL, slots.FOCAL] += stiffness / focal**2
        equations.cost += weight * float(cost) + stiffness * offset**2
