"""A temporal network that tells, of two unnamed legs in two frames, whether their order is the same.

It is equivariant by construction: exchanging a joint's two points in one frame negates just the outputs
that involve them. So it can neither learn a side nor be misled by the pose model's.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

_JOINTS, _CHANNELS, _RANK = 6, 64, 4
_SOFT_SPAN = 0.15  # two points much closer than this have no direction


class LegCouplings(nn.Module):
    """From legs (B, T, 6, 2, 2) in the body's frame to log odds (B, T, 6, len(lags) + 1).

    They are the odds that a joint's first point is on the same side of the dog as its first point so many
    frames later and, last, as the first point of the joint's entry in `partners` in the same frame.
    """

    def __init__(self, lags: Sequence[int], partners: Sequence[int]) -> None:
        super().__init__()
        self._lags, self._partners = list(lags), list(partners)
        self.stem = nn.Conv1d(7 * _JOINTS, _CHANNELS, 3, padding=1)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Conv1d(_CHANNELS, _CHANNELS, 3, 1, step, step), nn.BatchNorm1d(_CHANNELS))
            for step in (1, 2, 4, 8, 1)
        )
        self.gates = nn.Conv1d(_CHANNELS, 2 * _JOINTS * (len(lags) + 2) * _RANK, 1)
        # It starts by trusting continuity alone.
        start = torch.eye(2, _RANK)[:, None, None].expand(2, _JOINTS, len(lags) + 2, _RANK)
        self.gates.bias = nn.Parameter(start.flatten().clone())
        nn.init.normal_(self.gates.weight, std=0.01)

    def forward(self, legs: Tensor) -> Tensor:
        first, second = legs.permute(3, 4, 0, 2, 1)  # each (xy, B, joints, T)
        middle, span = (first + second) / 2, first - second
        length = span.square().sum(0).sqrt()
        x, y = span / (length + _SOFT_SPAN)
        even = [middle[0], middle[1], 3 * length, 3 * x * x, 3 * y * y, 6 * x * y, 6 * length * x * y]
        features = self.stem(torch.cat(even, 1)).relu()
        for block in self.blocks:
            features = features + 0.5 * block(features).relu()
        across, down = self.gates(features).unflatten(1, (2, _JOINTS, len(self._lags) + 2, _RANK)).unbind(1)
        key, *queries = (across * x[:, :, None, None] + down * y[:, :, None, None]).unbind(2)
        keys = [functional.pad(key, (0, lag))[..., lag:] for lag in self._lags] + [key[:, self._partners]]
        odds = [(query * other).sum(2) for query, other in zip(queries, keys, strict=True)]
        return torch.stack(odds, 3).transpose(1, 2)
