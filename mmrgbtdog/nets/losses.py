"""Losses in which unlabelled points and pixels count for nothing."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from mmrgbtdog import schema


def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    return (losses * weights).sum() / weights.sum().clamp(min=1e-6)


def _at_resolution(part_maps: Tensor, logits: Tensor) -> Tensor:
    return functional.interpolate(part_maps[:, None], logits.shape[-2:], mode="nearest-exact")[:, 0].long()


def heatmap_mse(heatmaps: Tensor, bumps: Tensor, weights: Tensor) -> Tensor:
    """The paper's keypoint loss. Maps are (B, K, h, w) and `weights` (B, K)."""
    return weighted_mean((heatmaps - bumps).square().mean((-2, -1)), weights)


def heatmap_cross_entropy(logits: Tensor, bumps: Tensor, weights: Tensor) -> Tensor:
    """Cross entropy over the cells of each heatmap; it learns much faster than MSE."""
    target = functional.normalize(bumps.flatten(2), p=1, dim=-1)
    return weighted_mean(-(target * logits.flatten(2).log_softmax(-1)).sum(-1), weights)


def heatmap_peakedness(logits: Tensor, weights: Tensor) -> Tensor:
    """Cross entropy against flat heatmaps, less its least value."""
    cells = logits.flatten(2)
    return (weights * (cells.logsumexp(-1) - cells.mean(-1) - math.log(cells.shape[-1]))).mean()


def part_cross_entropy(logits: Tensor, part_maps: Tensor, unknown_weight: float) -> Tensor:
    """Mean loss a labelled pixel, of logits (B, parts, h, w) against (B, H, W) part maps of any size.

    A pixel of unknown part asks only that it is not background, at `unknown_weight`: 0 is the
    paper's choice, and anything more lets a silhouette alone teach.
    """
    labels = _at_resolution(part_maps, logits)
    known, unknown = labels < schema.UNKNOWN_PART, labels == schema.UNKNOWN_PART
    # With parts last, the softmax runs over contiguous memory.
    log_probabilities = logits.permute(0, 2, 3, 1).log_softmax(-1)
    own = log_probabilities.gather(-1, (labels * known)[..., None])[..., 0]
    not_background = (-own.clamp(max=-1e-7).expm1()).log()
    return weighted_mean(-torch.where(known, own, not_background), known + unknown * unknown_weight)


def silhouette_cross_entropy(logits: Tensor, part_maps: Tensor) -> Tensor:
    """Of (B, 1, h, w) logits against the share of each cell that is dog, which places edges between cells."""
    labelled = part_maps != schema.UNLABELLED
    planes = torch.stack([labelled & (part_maps != schema.BACKGROUND), labelled], 1).float()
    dog, weights = functional.adaptive_avg_pool2d(planes, (logits.shape[2], logits.shape[3])).split(1, 1)
    shares = dog / weights.clamp(min=1e-6)
    return weighted_mean(
        functional.binary_cross_entropy_with_logits(logits, shares, reduction="none"), weights
    )


def part_overlap(logits: Tensor, part_maps: Tensor) -> Tensor:
    """One minus the soft IoU over the batch's known pixels, averaged over the parts that it shows.

    Cross entropy counts pixels and so neglects ears, paws and the nose; this counts each part alike.
    """
    labels = _at_resolution(part_maps, logits)
    known = labels < schema.UNKNOWN_PART
    labels, probabilities = labels[known], logits.permute(0, 2, 3, 1)[known].softmax(-1)
    true = torch.bincount(labels, minlength=logits.shape[1])
    both = logits.new_zeros(len(true)).index_add(0, labels, probabilities.gather(1, labels[:, None])[:, 0])
    return weighted_mean(1 - both / (probabilities.sum(0) + true - both + 1e-6), true > 0)
