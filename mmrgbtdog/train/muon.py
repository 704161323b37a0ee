"""Muon (Jordan et al. 2024) for convolutions. torch's takes matrices alone, and needs bfloat16."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from mmrgbtdog.nets.device import mixed_precision

# The published quintic that drives every singular value towards 1.
_QUINTIC, _ITERATIONS = (3.4445, -4.7750, 2.0315), 5
_MIN_SIDE = 16


def orthogonalised(matrix: Tensor) -> Tensor:
    """The matrix with its singular vectors, and singular values near 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    with mixed_precision(matrix.device):
        for _ in range(_ITERATIONS):
            gram = matrix @ matrix.T
            matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix.float()


class Muon(torch.optim.Optimizer):
    """Orthogonalised momentum for weights that mix channels, and AdamW for the rest.

    Both take steps of about the same size, so one learning rate serves. A group can set
    `orthogonalise` to False, where that costs more than it gives.
    """

    def __init__(
        self, params: Iterable[Any], lr: float, weight_decay: float = 0.0, momentum: float = 0.9
    ) -> None:
        super().__init__(
            params, {"lr": lr, "weight_decay": weight_decay, "momentum": momentum, "orthogonalise": True}
        )

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is not None:
                    if weight.ndim > 1:
                        weight.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.sub_(self._direction(weight, weight.grad, group), alpha=group["lr"])

    def _direction(self, weight: Tensor, gradient: Tensor, group: dict[str, Any]) -> Tensor:
        state, momentum = self.state[weight], group["momentum"]
        if not state:
            state.update(steps=0, mean=torch.zeros_like(weight))
        state["steps"] += 1
        mean = state["mean"].lerp_(gradient, 1 - momentum)
        if group["orthogonalise"] and weight.ndim > 1 and min(weight.shape[:2]) >= _MIN_SIDE:
            matrix = gradient.lerp(mean, momentum).flatten(1)
            return orthogonalised(matrix).reshape(weight.shape) * (0.2 * max(matrix.shape) ** 0.5)
        square = state.setdefault("square", torch.zeros_like(weight)).lerp_(gradient.square(), 0.01)
        return (
            mean / (1 - momentum ** state["steps"]) / ((square / (1 - 0.99 ** state["steps"])).sqrt() + 1e-8)
        )
