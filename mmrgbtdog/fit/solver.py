"""Levenberg-Marquardt on a batch of independent problems."""

from collections.abc import Callable

import torch
from torch import Tensor

_FIRST_DAMPING, _LEAST_DAMPING = 8.0, 0.3


def minimise(
    energy: Callable[[Tensor], tuple[Tensor, Tensor, Tensor]], unknowns: Tensor, spread: Tensor, steps: int
) -> tuple[Tensor, Tensor]:
    """The best (B, P) unknowns found, and their (B,) costs. No problem's cost ever rises.

    `energy` gives costs, and gradients and Hessians for the leading unknowns, which alone move.
    Steps are damped in units of `spread` (P,).
    """
    cost, gradient, hessian = energy(unknowns)
    free = gradient.shape[1]
    damping = torch.full_like(cost, _FIRST_DAMPING)
    for _ in range(steps):
        damped = hessian.clone()
        damped.diagonal(dim1=1, dim2=2).add_(damping[:, None] / spread[:free] ** 2)
        factor = torch.linalg.cholesky_ex(damped).L
        half = torch.linalg.solve_triangular(factor, gradient[..., None], upper=False)
        trial = unknowns.clone()
        trial[:, :free] -= torch.linalg.solve_triangular(factor.mT, half, upper=True)[..., 0].nan_to_num()
        new_cost, new_gradient, new_hessian = energy(trial)
        worse = ~(new_cost < cost)
        for new, old in zip(
            (trial, new_cost, new_gradient, new_hessian), (unknowns, cost, gradient, hessian), strict=True
        ):
            new[worse] = old[worse]
        unknowns, cost, gradient, hessian = trial, new_cost, new_gradient, new_hessian
        damping = torch.where(worse, 6 * damping, damping / 2.5).clamp(min=_LEAST_DAMPING)
    return unknowns, cost
