"""The camera's part of a clip's energy: the background's flow, and how people hold cameras."""

import numpy as np

from mmrgbtdog.fit.clip import parameters as slots
from mmrgbtdog.fit.clip.banded import NormalEquations
from mmrgbtdog.fit.clip.window import Window, differences
from mmrgbtdog.fit.priors import cauchy

# Spreads of the three angles and the three coordinates, in radians, metres and seconds.
_USUAL, _USUAL_SPREADS = np.array([0, 0.15, 0, 0, 0, 0]), np.array([np.inf, 0.7, 0.2, np.inf, np.inf, np.inf])
_MOUNTING_SPREADS = np.array([np.inf, 0.003, 0.003, np.inf, np.inf, 0.01])
_VELOCITY_SPREADS = np.array([1.0, 0.5, 0.3, 0.1, 0.1, 0.05])
_ACCELERATION_SPREADS = np.array([6, 4, 3, 1.5, 1.5, 1.0])
_STILL_SPREAD, _TRAVEL_COST = 0.001, 1.5
_FLOW_SPREAD, _FLOW_KNEE, _FLOW_WEIGHT = 0.001, 1.5, 0.4
_LOWEST_M, _NUDGE = 0.05, 1e-6


def add_camera_terms(equations: NormalEquations, window: Window, frames: np.ndarray, focal: float) -> None:
    camera = frames[:, slots.CAMERA]
    usual, spreads = (
        (_USUAL, _USUAL_SPREADS) if window.mounting is None else (window.mounting, _MOUNTING_SPREADS)
    )
    offsets, weights = camera - usual, window.share / spreads**2
    equations.cost += (weights * offsets**2).sum()
    equations.add_separately(offsets, np.ones((len(frames), 1)), weights)

    # Most cameras stay in one place, but one that travels may go at any speed.
    velocities, still = differences(window.slopes, camera), window.flow.still[1:, None]
    squares = (velocities / _VELOCITY_SPREADS) ** 2
    nearness = 1 / (1 + squares[:, 3:5].sum(1) / _TRAVEL_COST)  # Geman-McClure
    costs, trust = _TRAVEL_COST * (1 - nearness), nearness**2
    weights = np.tile(_VELOCITY_SPREADS**-2, (len(squares), 1))
    weights[:, 3:5] *= trust[:, None]
    held = still * np.array([1, 1, 1, *[not window.on_treadmill] * 2, 1]) / _STILL_SPREAD**2
    equations.cost += window.share * (
        costs.sum() + squares[:, [0, 1, 2, 5]].sum() + (held * velocities**2).sum()
    )
    equations.add_separately(velocities, window.slopes, window.share * (weights + held))

    accelerations = differences(window.rates[1], camera)
    weights = window.share / _ACCELERATION_SPREADS**2
    equations.cost += (weights * accelerations**2).sum()
    equations.add_separately(accelerations, window.rates[1], weights)
    if (moving := np.flatnonzero(window.flow.found[1:, 0] & ~still[:, 0])).size:
        _add_flow(equations, window, camera, focal, moving)


def _add_flow(
    equations: NormalEquations, window: Window, camera: np.ndarray, focal: float, rows: np.ndarray
) -> None:
    """Jacobians are by finite differences: there are only 13 parameters to a pair of frames."""
    pairs = np.column_stack([camera[rows], camera[rows + 1], np.full(len(rows), focal)])
    nudged = pairs + _NUDGE * np.eye(pairs.shape[1] + 1)[:, None, 1:]
    errors = _carried(nudged, window.flow.before[rows + 1], window.on_treadmill)
    errors = (errors - window.flow.after[rows + 1].swapaxes(1, 2)) / _FLOW_SPREAD
    costs, trust = cauchy((errors[0] ** 2).sum(1), _FLOW_KNEE)
    weights = _FLOW_WEIGHT * window.flow.found[rows + 1]
    equations.cost += (weights * costs).sum()
    errors = (errors * np.sqrt(weights * trust)[:, None]).reshape(len(errors), len(rows), -1)
    jacobian = np.ascontiguousarray(np.moveaxis(errors[1:] - errors[0], 0, 2)) / _NUDGE
    before, after, by_focal = np.split(jacobian, [6, 12], 2)
    equations.add(errors[0], [before, after], by_focal, rows)


def _carried(pairs: np.ndarray, points: np.ndarray, far: bool) -> np.ndarray:
    """(..., N, 2, M) where the second camera of (..., N, 13) `pairs` sees the first one's (N, M, 2) points.

    A point below the horizon is taken to be on the floor, and any other to be far away. If the camera only
    turns, its distance does not matter.
    """
    first, second, focal = pairs[..., :6], pairs[..., 6:12], pairs[..., 12, None, None]
    across = np.broadcast_to(points.swapaxes(1, 2), (*focal.shape[:-2], *points.shape[:0:-1])) / focal
    rays = slots.camera_rotations(first).swapaxes(-1, -2) @ np.insert(across, 2, 1, axis=-2)
    if not far:
        nearness = np.maximum(-rays[..., 2:, :], 0) / np.maximum(first[..., 5, None, None], _LOWEST_M)
        rays += nearness * (first - second)[..., slots.CAMERA_M, None]
    seen = slots.camera_rotations(second) @ rays
    return focal * seen[..., :2, :] / np.maximum(seen[..., 2:, :], 0.05)
