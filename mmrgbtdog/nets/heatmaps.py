"""Keypoints to heatmaps and back. Positions are fractions of the crop, 0 and 1 at its outer edges."""

import torch
from torch import Tensor
from torch.nn import functional

# Narrower than this, a Gaussian's centre can no longer be read between cells.
_MIN_SIGMA_CELLS = 0.55


def _sigma_cells(sigma: float, width: int) -> float:
    return max(sigma * width, _MIN_SIGMA_CELLS)


def gaussians(positions: Tensor, height: int, width: int, sigma: float) -> Tensor:
    """(B, K, 2) positions to (B, K, height, width) bumps of height 1. `sigma` is a fraction of the width."""

    def along(axis: int, cells: int) -> Tensor:
        offsets = torch.arange(cells, device=positions.device) + 0.5 - positions[..., axis, None] * cells
        # The floor keeps products of far tails out of the denormal range, which is slow on CPUs.
        return (-0.5 * (offsets / _sigma_cells(sigma, width)) ** 2).clamp(min=-20).exp()

    return along(1, height)[..., :, None] * along(0, width)[..., None, :]


def bump_mass(sigma: float, width: int) -> float:
    """The sum of one of `gaussians`' bumps."""
    return 2 * torch.pi * _sigma_cells(sigma, width) ** 2


def decode(heatmaps: Tensor, sigma: float) -> tuple[Tensor, Tensor]:
    """(B, K, h, w) bumps to positions (B, K, 2) and scores (B, K).

    The position is the centroid of the heaviest window, and the score is that window's share of a
    whole bump.
    """
    height, width = heatmaps.shape[-2:]
    radius = round(3 * _sigma_cells(sigma, width))
    side = 2 * radius + 1
    heatmaps = heatmaps.clamp(min=0)
    # Smoothing first lets a broad mode outweigh a narrow spike.
    smooth = functional.avg_pool2d(functional.avg_pool2d(heatmaps, 3, 1, 1), 3, 1, 1)
    peak = smooth.flatten(2).argmax(-1)
    row, column = peak // width, peak % width
    steps = torch.arange(side, device=heatmaps.device)
    cells = (row[..., None, None] + steps[:, None]) * (width + 2 * radius) + column[..., None, None] + steps
    window = functional.pad(heatmaps, [radius] * 4).flatten(2).gather(2, cells.flatten(2)).view(cells.shape)
    mass = window.sum((-2, -1))
    shift = torch.stack([window.sum(-2), window.sum(-1)], -2).mul(steps - radius).sum(-1)
    centre = torch.stack([column, row], -1) + 0.5 + shift / mass.clamp(min=1e-12)[..., None]
    return centre / centre.new_tensor([width, height]), (mass / bump_mass(sigma, width)).clamp(max=1)
