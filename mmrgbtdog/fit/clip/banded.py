"""Levenberg-Marquardt over windows of frames, in which a frame meets only its next two neighbours.

The normal equations are block-banded, with a border for the parameters that all frames share. A block
Cholesky factorisation solves them in time and memory that are linear in the frames.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

_FIRST_DAMPING, _LEAST_DAMPING = 1.0, 0.02
_SETTLED = 0.001  # a step that gains less than this share of the cost is the last


class NormalEquations:
    """A cost, with half its gradient and half its Gauss-Newton Hessian, for T frames of D parameters.

    Only the first `shared` of the shared parameters are free.
    """

    def __init__(self, frames: int, size: int, shared: int) -> None:
        self.cost = 0.0
        self.gradient, self.shared_gradient = np.zeros((frames, size)), np.zeros(shared)
        self.bands = np.zeros((3, frames, size, size))  # [lag, t] is frame t against frame t - lag
        self.border, self.corner = np.zeros((frames, size, shared)), np.zeros((shared, shared))

    def add(
        self,
        residuals: np.ndarray,
        jacobians: Sequence[np.ndarray],
        by_shared: np.ndarray | None = None,
        frames: np.ndarray | None = None,
    ) -> None:
        """Add (N, R) weighted residuals, but not their cost. Each row spans as many frames as `jacobians`.

        The Jacobians, (N, R, ...), cover the leading parameters. Row n starts at frame n, or at `frames[n]`.
        """
        size, column = jacobians[0].shape[2], residuals[..., None]
        free = 0 if by_shared is None else min(by_shared.shape[2], len(self.corner))
        for later, jacobian in enumerate(jacobians):
            rows = slice(later, later + len(residuals)) if frames is None else frames + later
            transposed = jacobian.swapaxes(1, 2)
            self.gradient[rows, :size] += (transposed @ column)[..., 0]
            for earlier in range(later + 1):
                self.bands[later - earlier, rows, :size, :size] += transposed @ jacobians[earlier]
            if by_shared is not None and free:
                self.border[rows, :size, :free] += transposed @ by_shared[..., :free]
        if by_shared is not None and free:
            flat = by_shared[..., :free].reshape(-1, free)
            self.shared_gradient[:free] += residuals.ravel() @ flat
            self.corner[:free, :free] += flat.T @ flat

    def add_separately(self, values: np.ndarray, stencils: np.ndarray, stiffness: np.ndarray) -> None:
        """Add, without their cost, squares of finite differences of each leading parameter by itself.

        `values` (N, P) are the differences, `stencils` (N, L) their coefficients, and `stiffness` (N, P).
        """
        columns = np.arange(values.shape[1])
        for later in range(stencils.shape[1]):
            rows, gain = slice(later, later + len(values)), stencils[:, later, None] * stiffness
            self.gradient[rows, columns] += gain * values
            for earlier in range(later + 1):
                self.bands[later - earlier][rows, columns, columns] += gain * stencils[:, earlier, None]


class _Factorised:
    """One window's frames, eliminated. `reduced` is what they take from the corner and its gradient."""

    def __init__(self, equations: NormalEquations, damping: np.ndarray) -> None:
        # Band 0 becomes the inverses of the factor's diagonal blocks.
        self._factor = inverse, near, far = equations.bands.copy()
        self._solved = solved = np.concatenate([equations.gradient[..., None], equations.border], 2)
        inverse.reshape(len(inverse), -1)[:, :: len(damping) + 1] += damping
        for t in range(len(inverse)):
            if t > 1:
                far[t] = far[t] @ inverse[t - 2].T
                near[t] -= far[t] @ near[t - 1].T
                inverse[t] -= far[t] @ far[t].T
                solved[t] -= far[t] @ solved[t - 2]
            if t > 0:
                near[t] = near[t] @ inverse[t - 1].T
                inverse[t] -= near[t] @ near[t].T
                solved[t] -= near[t] @ solved[t - 1]
            lower, failed = dpotrf(inverse[t], lower=1)
            if failed:
                raise np.linalg.LinAlgError
            inverse[t] = dtrtri(lower, lower=1, overwrite_c=1)[0]
            solved[t] = inverse[t] @ solved[t]
        flat = solved.reshape(-1, solved.shape[2])
        self.reduced = flat[:, 1:].T @ flat

    def step(self, shared_step: np.ndarray) -> np.ndarray:
        (inverse, *beside), step = self._factor, self._solved @ np.append(1, -shared_step)
        for t in reversed(range(len(step))):
            step[t] = step[t] @ inverse[t]
            for lag, band in enumerate(beside[:t], 1):
                step[t - lag] -= step[t] @ band[t]
        return step


def solve(
    windows: Sequence[NormalEquations], damping: np.ndarray, shared_damping: np.ndarray
) -> tuple[list[np.ndarray], np.ndarray]:
    """The damped Newton steps, to be subtracted: each window's (T, D), and the free shared parameters'."""
    factors = [_Factorised(window, damping) for window in windows]
    left = sum(
        np.column_stack([window.shared_gradient, window.corner]) - factor.reduced
        for window, factor in zip(windows, factors, strict=True)
    ) + np.column_stack([0 * shared_damping, np.diag(shared_damping)])
    shared_step = np.linalg.solve(left[:, 1:], left[:, 0])
    return [factor.step(shared_step) for factor in factors], shared_step


def minimise_windows(
    energies: Sequence[Callable[[np.ndarray, np.ndarray], NormalEquations]],
    frames: Sequence[np.ndarray],
    shared: np.ndarray,
    spreads: tuple[np.ndarray, np.ndarray],
    steps: int,
) -> tuple[list[np.ndarray], np.ndarray]:
    """The best parameters found for each window's frames, and the best shared ones.

    Steps are damped in units of `spreads`: those of a frame's parameters, and of the shared ones.
    """
    frames, damping = list(frames), _FIRST_DAMPING
    current = [energy(own, shared) for energy, own in zip(energies, frames, strict=True)]
    free = len(current[0].corner)
    for _ in range(steps):
        try:
            moves, shared_move = solve(current, damping / spreads[0] ** 2, damping / spreads[1][:free] ** 2)
        except np.linalg.LinAlgError:
            damping *= 10
            continue
        cost = sum(window.cost for window in current)
        # A shorter step in the same direction is cheaper to try than a more damped one.
        for length in (1, 0.35):
            trial = [own - length * move for own, move in zip(frames, moves, strict=True)]
            trial_shared = shared - length * np.pad(shared_move, (0, len(shared) - free))
            tried = [energy(own, trial_shared) for energy, own in zip(energies, trial, strict=True)]
            if (gain := cost - sum(window.cost for window in tried)) > 0:
                frames, shared, current = trial, trial_shared, tried
                break
        if 0 < gain < _SETTLED * abs(cost):
            break
        damping = max(damping * (10 if not gain > 0 else 0.3 if length == 1 else 2), _LEAST_DAMPING)
    return frames, shared
