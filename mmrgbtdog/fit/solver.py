"""Levenberg-Marquardt on a batch of independent problems."""

from collections.abc import Callable

import torch
from torch import Tensor

_FIRST_DAMPING, _LEAST_DAMPING = 8.0, 0.3


def minimise(
    energy: Callable[[Tensor], tuple[Tensor, Tensor, Tensor]], parameters: Tensor, spread: Tensor, steps: int
) -> tuple[Tensor, Tensor]:
    """The best (B, P) parameters found, and (B,) costs by which to compare minima.

    These add the Hessian's log determinant, so that a broad minimum beats a narrow one of the same depth.

    `energy` gives costs, and gradients and Hessians for the leading parameters, which alone move.
    Steps are damped in units of `spread` (P,).
    """
    cost, gradient, hessian = energy(parameters)
    free = gradient.shape[1]
    damping = torch.full_like(cost, _FIRST_DAMPING)
    for _ in range(steps):
        damped = hessian.clone()
        damped.diagonal(dim1=1, dim2=2).add_(damping[:, None] / spread[:free] ** 2)
        factor = torch.linalg.cholesky_ex(damped).L
        half = torch.linalg.solve_triangular(factor, gradient[..., None], upper=False)
        trial = parameters.clone()
        trial[:, :free] -= torch.linalg.solve_triangular(factor.mT, half, upper=True)[..., 0].nan_to_num()
        new_cost, new_gradient, new_hessian = energy(trial)
        better = new_cost < cost
        cost = new_cost.where(better, cost)
        parameters, gradient = (
            trial.where(better[:, None], parameters),
            new_gradient.where(better[:, None], gradient),
        )
        hessian = new_hessian.where(better[:, None, None], hessian)
        damping = torch.where(better, damping / 2.5, 6 * damping).clamp(min=_LEAST_DAMPING)
    return parameters, (cost + hessian.slogdet().logabsdet).nan_to_num(torch.inf)
