"""Keypoints to heatmaps. Positions are fractions of the crop, 0 and 1 at its outer edges."""

import torch
from torch import Tensor

from mmrgbtdog.decoding import sigma_cells


def gaussians(positions: Tensor, height: int, width: int, sigma: float) -> Tensor:
    """(B, K, 2) positions to (B, K, height, width) bumps of height 1. `sigma` is a fraction of the width."""

    def along(axis: int, cells: int) -> Tensor:
        offsets = torch.arange(cells, device=positions.device) + 0.5 - positions[..., axis, None] * cells
        # The floor keeps products of far tails out of the denormal range, which is slow on CPUs.
        return (-0.5 * (offsets / sigma_cells(sigma, width)) ** 2).clamp(min=-20).exp()

    return along(1, height)[..., :, None] * along(0, width)[..., None, :]
