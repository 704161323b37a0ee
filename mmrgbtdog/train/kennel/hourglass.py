"""The kennel's hourglass: from a grid over the floor to a dog's joints, parts, posture and heading."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from mmrgbtdog.depth.best.grid import ACROSS, ALONG, CELL, CHANNELS, CONTEXT, HEADING_BINS, KINDS
from mmrgbtdog.nets.losses import weighted_mean
from mmrgbtdog.schema import POSTURES

_ENDS, _PARTS = 14, 7
_MAP = (ALONG // 2, ACROSS // 2)
_GLOBAL_OUTPUTS = (len(KINDS), len(POSTURES), _PARTS, HEADING_BINS, 2, 1)
_VOTE_UNIT = 0.2


class HourglassOutput(NamedTuple):
    """Logits, but for `votes`, `middle` and `log_size`, which are in the placement's frame.

    Each of the maps' C cells votes for each end's place, and `heatmaps` say whom to believe.
    """

    heatmaps: Tensor  # (B, 14, C)
    votes: Tensor  # (B, 14, 3, C)
    parts: Tensor  # (B, 7, C): whether the part passes over the cell
    kinds: Tensor
    postures: Tensor
    seen: Tensor
    headings: Tensor
    middle: Tensor  # (B, 2) of the torso
    log_size: Tensor  # (B, 1)


def conv_layer(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _dense(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU())


def _cells() -> Tensor:
    """(3, C) the middle of each cell of the maps, on the floor."""
    along, across = ((torch.arange(side) - (side - 1) / 2) * 2 * CELL for side in _MAP)
    return torch.cartesian_prod(along, across, torch.zeros(1)).T.contiguous()


class DepthHourglass(nn.Module):
    """Its bottleneck is fully connected: in the dog's own frame, a point's place says what it is.

    Checkpoints store the bottleneck as `waist`, and the global heads as `facts`.
    """

    cells: Tensor

    def __init__(self, fine: int = 64, middle: int = 96, coarse: int = 48, waist: int = 192) -> None:
        super().__init__()
        flat = coarse * _MAP[0] * _MAP[1] // 16
        self.register_buffer("cells", _cells(), persistent=False)
        self.stem = nn.Conv2d(CHANNELS, fine, 4, 2, 1, bias=False)
        self.place = nn.Parameter(torch.zeros(1, fine, *_MAP))
        self.context = nn.Sequential(nn.Linear(CONTEXT, 48), nn.ReLU(), nn.Linear(48, fine + waist))
        self.fine = nn.Sequential(nn.BatchNorm2d(fine), nn.ReLU(inplace=True), conv_layer(fine, fine))
        self.to_middle, self.middle = conv_layer(fine, middle, stride=2), conv_layer(middle, middle)
        self.to_waist = nn.Sequential(conv_layer(middle, coarse, stride=2), nn.Flatten(), _dense(flat, waist))
        self.waist = nn.Sequential(_dense(waist, waist), _dense(waist, waist))
        self.from_waist = nn.Sequential(
            _dense(waist, flat),
            nn.Unflatten(1, (coarse, _MAP[0] // 4, _MAP[1] // 4)),
            conv_layer(coarse, middle, 1),
        )
        self.up_middle = nn.Sequential(conv_layer(middle, middle), conv_layer(middle, fine, 1))
        self.up_fine = conv_layer(fine, fine)
        self.maps, self.facts = nn.Conv2d(fine, 4 * _ENDS + _PARTS, 1), nn.Linear(waist, sum(_GLOBAL_OUTPUTS))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, grids: Tensor) -> HourglassOutput:
        """Takes rows from `fill_grid`."""
        slices = grids[:, :-CONTEXT].reshape(-1, ALONG, ACROSS, CHANNELS).permute(0, 3, 1, 2)
        stem, told = self.stem(slices), self.context(grids[:, -CONTEXT:])
        width = self.stem.out_channels
        fine = self.fine(stem + 0.2 * (self.place + told[:, :width, None, None]))
        middle = self.to_middle(fine)
        middle = middle + self.middle(middle)
        waist = self.to_waist(middle) + told[:, width:]
        waist = waist + self.waist(waist)
        middle = self.up_middle(middle + functional.interpolate(self.from_waist(waist), scale_factor=2.0))
        maps = self.maps(self.up_fine(fine + functional.interpolate(middle, scale_factor=2.0)))
        heatmaps, offsets, parts = maps.flatten(2).contiguous().split([_ENDS, 3 * _ENDS, _PARTS], dim=1)
        votes = torch.add(self.cells, offsets.unflatten(1, (_ENDS, 3)), alpha=_VOTE_UNIT)
        kinds, postures, seen, headings, centre, size = self.facts(waist).split(_GLOBAL_OUTPUTS, dim=1)
        return HourglassOutput(
            heatmaps, votes, parts - 3, kinds, postures, seen, headings, 0.1 * centre, 0.2 * size
        )


def _across_view(vectors: Tensor, view: Tensor) -> Tensor:
    """The lengths of (B, 7, N, 3) vectors as a camera sees them from (B, 3) directions."""
    along = (vectors * view[:, None, None]).sum(-1)
    return (vectors.square().sum(-1) - along.square()).clamp(min=1e-6).sqrt()


def _part_cover(ends: Tensor, cells: Tensor) -> Tensor:
    """(B, 7, C) how nearly each of (B, 7, 2, 3) segments passes over each cell."""
    offsets, axes = cells[:2] - ends[:, :, 0, :2, None], (ends[:, :, 1] - ends[:, :, 0])[..., :2, None]
    shares = (offsets * axes).sum(2, keepdim=True) / (axes.square().sum(2, keepdim=True) + 1e-6)
    return (1 - (offsets - shares.clamp(0, 1) * axes).square().sum(2) / (3 * CELL) ** 2).clamp(min=0)


def depth_losses(
    prediction: HourglassOutput, sample: Mapping[str, Tensor], cells: Tensor
) -> dict[str, Tensor]:
    """For a batch of `make_sample`'s. Joints count most where the placement is near the dog's own."""
    dog, unaligned, heading = (sample["kind"] == 0).float(), sample["grid"][:, -1], sample["heading"]
    aligned = dog * torch.where(heading.cos() > 0.7, 1.0, 0.15)
    ends, seen, view = sample["ends"], sample["seen"], sample["grid"][:, -CONTEXT:][:, :3]
    weights = (aligned[:, None] * (0.3 + 0.7 * seen)).repeat_interleave(2, dim=1)
    flat_ends = ends.flatten(1, 2)

    squared = (cells[:2] - flat_ends[..., :2, None]).square().sum(2) / (2 * CELL) ** 2
    # The floors keep far cells out of the denormal range, which is slow on CPUs.
    squared = (squared - squared.amin(-1, keepdim=True)).clamp(max=16)
    bumps = (-1.6 * squared).softmax(-1)
    heatmap = -(bumps * prediction.heatmaps.log_softmax(-1)).sum(-1)
    # The truth must not weigh the mean vote: the votes would learn to spread, and let it do the work.
    belief = (
        (prediction.heatmaps - prediction.heatmaps.detach().amax(-1, keepdim=True)).clamp(min=-20).softmax(-1)
    )
    misses = (prediction.votes * belief[:, :, None]).sum(-1) - flat_ends
    lone_misses = (((prediction.votes - flat_ends[..., None]).square().sum(2) + 1e-5).sqrt() * bumps).sum(-1)
    lengths = _across_view(ends[:, :, 1:] - ends[:, :, :1], view).clamp(min=0.06)
    shares = _across_view(misses.view_as(ends), view) / lengths

    angles = torch.arange(HEADING_BINS, device=heading.device) * (2 * torch.pi / HEADING_BINS)
    heading_bumps = (12 * (angles - heading[:, None]).cos()).softmax(-1)
    placing = (prediction.middle - ends[:, 0, :, :2].mean(1)).abs().sum(1)
    placing = placing + (prediction.log_size[:, 0] - sample["log_size"]).abs()

    def entropy(logits: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(logits, targets, reduction="none")

    def either(logits: Tensor, targets: Tensor) -> Tensor:
        return (
            functional.binary_cross_entropy_with_logits(logits, targets, reduction="none").flatten(1).mean(1)
        )

    return {
        "loss_heatmaps": 0.5 * weighted_mean(heatmap, weights),
        "loss_votes": 8 * weighted_mean(lone_misses, weights),
        "loss_ends": 8 * weighted_mean((misses.square().sum(-1) + 1e-5).sqrt(), weights),
        "loss_pcp": 2.5 * weighted_mean((shares / 0.3).square().log1p().mean(-1), aligned[:, None] * seen),
        "loss_parts": 2 * weighted_mean(either(prediction.parts, _part_cover(ends, cells)), aligned),
        "loss_seen": 1.5 * weighted_mean(either(prediction.seen, seen), aligned),
        "loss_posture": 0.4 * weighted_mean(entropy(prediction.postures, sample["posture"]), dog),
        "loss_heading": 0.6 * weighted_mean(entropy(prediction.headings, heading_bumps), dog),
        "loss_placing": 2 * weighted_mean(placing, dog),
        "loss_kind": 0.5 * weighted_mean(entropy(prediction.kinds, sample["kind"]), unaligned),
    }
