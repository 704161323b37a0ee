"""A window's first parameters: each frame is looked up among views of the prior's poses."""

import numpy as np
import torch
from scipy.special import logsumexp, softmax

from mmrgbtdog.body.motion.motion_prior import MotionPrior
from mmrgbtdog.fit.clip import parameters as slots
from mmrgbtdog.fit.clip.banded import NormalEquations, minimise_windows
from mmrgbtdog.fit.clip.camera_terms import add_camera_terms
from mmrgbtdog.fit.clip.window import Window
from mmrgbtdog.fit.energy import PAWS
from mmrgbtdog.fit.initialisation import match_views
from mmrgbtdog.fit.skinning import Skinning
from mmrgbtdog.predict.tracking.viterbi import cheapest_states

_AZIMUTHS = (np.arange(16) + 0.5) * 2 * np.pi / 16
_ELEVATIONS = np.array([0.03, 0.2, 0.4, 0.65, 1.0, 1.35])
_MATCH_SPREAD_M, _ELEVATION_COST, _TURN_COST = 0.07, 4.0, 25.0
_USUAL_SPAN_M, _USUAL_DISTANCE_M, _SMOOTHING_S = 0.35, 3.0, 0.15
_CAMERA_STEPS, _CAMERA_SPREADS = 8, np.array([np.inf, 0.3, np.inf, np.inf, np.inf, 0.3])


class ClipInitialiser:
    def __init__(self, skinning: Skinning, prior: MotionPrior) -> None:
        shares, self._codes, _ = prior.clusters(0)
        poses = torch.tensor(prior.poses(self._codes), dtype=torch.float32)
        points = skinning(
            poses, torch.zeros(len(poses), skinning.shape_basis.shape[2]), skin=False
        ).world.numpy()
        self._heights_m = -points[:, PAWS, 2].min(1)
        angles = np.stack(np.broadcast_arrays(_AZIMUTHS[:, None], _ELEVATIONS, 0), -1)
        seen = points @ slots.camera_rotations(angles).swapaxes(-1, -2)[:, :, None]
        views = seen[..., :2] / (1 + seen[..., 2:] / _USUAL_DISTANCE_M)
        self._views = torch.tensor(views, dtype=torch.float32).flatten(0, 2)
        self._base_costs = _ELEVATION_COST * _ELEVATIONS[:, None] - 2 * np.log(shares)

    def __call__(self, window: Window, focal: float) -> np.ndarray:
        """(T, D) parameters. It also sets the window's `zoom`."""
        azimuth, elevation, window.zoom, middle, height_m, codes = self._look_up(window)
        frames = np.zeros((len(codes), slots.CODE.start + codes.shape[1]))
        offsets_m = np.insert(middle, 2, focal, axis=1) / window.zoom[:, None]
        frames[:, slots.ELEVATION] = elevation - np.arctan(middle[:, 1] / focal)
        rise_m = np.linalg.norm(offsets_m, axis=1) * np.sin(elevation)
        frames[:, slots.CAMERA_M.stop - 1] = np.median(height_m + rise_m)
        frames[:, slots.CAMERA] = _camera_path(window, frames[:, slots.CAMERA], focal)
        offsets_m = (offsets_m[:, None] @ slots.camera_rotations(frames))[:, 0]
        frames[:, slots.PLACE_M] = frames[:, slots.CAMERA_M] + offsets_m
        frames[:, slots.HEADING] = azimuth + np.unwrap(np.arctan2(-offsets_m[:, 1], -offsets_m[:, 0]))
        frames[:, slots.CODE] = codes
        return frames

    def _look_up(self, window: Window) -> list[np.ndarray]:
        """For each frame the view's azimuth, elevation, zoom and middle, and the dog's height and code."""
        rows = np.flatnonzero(window.weights.any(1))
        keypoints, weights = window.keypoints[rows], window.weights[rows]
        shares = weights[..., None] / weights.sum(1)[:, None, None]
        variances = (shares * (keypoints - (shares * keypoints).sum(1, keepdims=True)) ** 2).sum((1, 2))
        unit = np.sqrt(variances + 1e-8)[:, None] / _USUAL_SPAN_M
        given = (
            torch.tensor(values, dtype=torch.float32) for values in (keypoints / unit[..., None], weights)
        )
        squares, scales, shifts = (
            values.numpy().reshape(len(rows), len(_AZIMUTHS), self._base_costs.size, -1)
            for values in match_views(self._views, *given)
        )
        costs = squares[..., 0] / _MATCH_SPREAD_M**2 + self._base_costs.ravel()
        # One frame often suits a dog from the front and from behind. A dog cannot turn round at once.
        turns = _TURN_COST / window.share * np.angle(np.exp(1j * (_AZIMUTHS - _AZIMUTHS[:, None]))) ** 2
        sectors = cheapest_states(
            -2 * window.share * logsumexp(-costs / 2, 2), np.broadcast_to(turns, (len(rows), *turns.shape))
        )
        chosen = np.arange(len(rows)), sectors
        chances = softmax(-costs[chosen] / 2, 1)
        by_view, by_pose = (chances.reshape(len(rows), len(_ELEVATIONS), -1).sum(axis) for axis in (2, 1))

        def smooth(values: np.ndarray, seconds: float = _SMOOTHING_S) -> np.ndarray:
            filled = np.apply_along_axis(
                lambda v: np.interp(window.time_s, window.time_s[rows], v), 0, values
            )
            return window.smooth(filled, seconds)

        return [
            smooth(np.unwrap(_AZIMUTHS[sectors])),
            smooth(by_view @ _ELEVATIONS, 4 * _SMOOTHING_S),
            smooth((chances * scales[chosen][..., 0] * unit).sum(1)),
            smooth((chances[..., None] * shifts[chosen]).sum(1) * unit, _SMOOTHING_S / 3),
            smooth(by_pose @ self._heights_m),
            smooth(by_pose @ self._codes, _SMOOTHING_S / 3),
        ]


def _camera_path(window: Window, guesses: np.ndarray, focal: float) -> np.ndarray:
    """(T, 6) cameras that follow the background, at about the elevations and the height of `guesses`."""

    def energy(cameras: np.ndarray, _: np.ndarray) -> NormalEquations:
        equations, weights = (
            NormalEquations(len(cameras), cameras.shape[1], shared=0),
            window.share / _CAMERA_SPREADS**2,
        )
        add_camera_terms(equations, window, cameras, focal)
        equations.cost += (weights * (cameras - guesses) ** 2).sum()
        equations.add_separately(cameras - guesses, np.ones((len(cameras), 1)), weights)
        return equations

    start, none = np.tile(np.median(guesses, 0), (len(guesses), 1)), np.zeros(0)
    return minimise_windows([energy], [start], none, (np.full(6, 10.0), none), _CAMERA_STEPS)[0][0]
