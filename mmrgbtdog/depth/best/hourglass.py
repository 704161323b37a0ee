"""Running the hourglass on clouds, and decoding its maps into places in the floor frame."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.special import expit, softmax

from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.grid import (
    ACROSS,
    ALONG,
    CELL,
    HEADING_BINS,
    MIRRORED_PARTS,
    fill_grid,
    to_floor,
    unaligned_placement,
)
from mmrgbtdog.jobs.streaming import in_two_threads

Network = Callable[[np.ndarray], Sequence[np.ndarray]]

HEADINGS = np.arange(HEADING_BINS) * (2 * np.pi / HEADING_BINS)
_BATCH = 16  # more spills the processor's cache
_MODE_RADIUS = 0.09


class CloudPredictions(NamedTuple):
    """A row for each cloud. Each end is the mode of its votes, whose share of them is in `masses`.

    `cover` is how well the part map bears out each segment.
    `headings` are the probabilities that the dog is turned by each of `HEADINGS` from its placement.
    """

    placements: np.ndarray  # (B, 4)
    skeletons_m: np.ndarray  # (B, 7, 2, 3)
    masses: np.ndarray  # (B, 7, 2)
    cover: np.ndarray  # (B, 7)
    kinds: np.ndarray
    postures: np.ndarray
    seen: np.ndarray
    headings: np.ndarray
    middles_m: np.ndarray  # (B, 2)
    sizes_m: np.ndarray

    def rows(self, chosen: np.ndarray | slice) -> "CloudPredictions":
        return CloudPredictions(*(column[chosen] for column in self))

    @classmethod
    def joined(cls, parts: Sequence["CloudPredictions"]) -> "CloudPredictions":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _find_modes(logits: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 3) mean shift from the likeliest of (N, 3, C) votes under (N, C) logits, and the (N,) masses."""
    modes, masses = np.empty((len(logits), 3)), np.empty(len(logits))
    _shift_means(
        logits,
        logits.argmax(1),
        votes,
        np.empty(logits.shape[1], np.intp),
        np.empty_like(logits[0]),
        modes,
        masses,
    )
    return modes, masses


@njit(cache=True, nogil=True, fastmath=True)
def _shift_means(
    logits: np.ndarray,
    tops: np.ndarray,
    votes: np.ndarray,
    near: np.ndarray,
    shares: np.ndarray,
    modes: np.ndarray,
    masses: np.ndarray,
) -> None:
    for n in range(len(logits)):
        top, count = logits[n, tops[n]], 0
        for cell in range(logits.shape[1]):
            if logits[n, cell] > top - 6:
                near[count], shares[count], count = cell, np.exp(logits[n, cell] - top), count + 1
        cells, weights = near[:count], shares[:count]
        whole = weights.sum()
        for i in range(count):
            weights[i] /= whole
        x, y, z = votes[n, 0, tops[n]], votes[n, 1, tops[n]], votes[n, 2, tops[n]]
        for _ in range(3):
            total = sum_x = sum_y = sum_z = 1e-12
            for i, cell in enumerate(cells):
                a, b, c = votes[n, 0, cell], votes[n, 1, cell], votes[n, 2, cell]
                share = max(0.0, 1 - ((a - x) ** 2 + (b - y) ** 2 + (c - z) ** 2) / (2 * _MODE_RADIUS) ** 2)
                weight = weights[i] * share
                total += weight
                sum_x, sum_y, sum_z = sum_x + weight * a, sum_y + weight * b, sum_z + weight * c
            if total > 1e-9:
                x, y, z = sum_x / total, sum_y / total, sum_z / total
        modes[n, 0], modes[n, 1], modes[n, 2], masses[n] = x, y, z, total


def _cover(part_logits: np.ndarray, modes: np.ndarray) -> np.ndarray:
    roots, tips = modes[:, :, :1, :2], modes[:, :, 1:, :2]
    along = roots + np.array([[0.5], [0.75], [1.0]]) * (tips - roots)
    sides = np.array([ALONG, ACROSS]) // 2
    cells = np.clip(along / (2 * CELL) + sides / 2, 0, sides - 1).astype(int) @ (sides[1], 1)
    return expit(np.take_along_axis(part_logits, cells, axis=-1)).mean(axis=-1)


def predict_clouds(
    network: Network, clouds: Sequence[Cloud], placements: np.ndarray | None = None
) -> CloudPredictions:
    """With no `placements`, each cloud is placed along its long axis: the unaligned pass."""
    unaligned = placements is None
    if placements is None:
        placements = np.array([unaligned_placement(cloud.points_m, cloud.view_m[0]) for cloud in clouds])

    def predict_batch(start: int) -> tuple[np.ndarray, ...]:
        some = zip(clouds[start : start + _BATCH], placements[start:], strict=False)
        grids = np.array([fill_grid(cloud.points_m, cloud.view_m, place, unaligned) for cloud, place in some])
        heatmaps, votes, parts, *global_outputs = network(grids)
        modes, masses = _find_modes(np.concatenate(heatmaps), np.concatenate(votes))
        modes = modes.reshape(-1, 7, 2, 3)
        return (modes, masses.reshape(-1, 7, 2), _cover(parts, modes), *global_outputs)

    batches = in_two_threads(predict_batch, range(0, len(clouds), _BATCH))
    modes, masses, cover, kinds, postures, seen, headings, middles, log_sizes = map(
        np.concatenate, zip(*batches, strict=True)
    )
    mirrored = placements[:, 3] < 0
    for by_part in modes, masses, cover, seen:
        by_part[mirrored] = by_part[mirrored][:, MIRRORED_PARTS]
    headings[mirrored] = headings[mirrored][:, -np.arange(HEADING_BINS)]
    return CloudPredictions(
        placements,
        to_floor(modes, placements),
        masses,
        cover,
        softmax(kinds, axis=1),
        softmax(postures, axis=1),
        expit(seen),
        softmax(headings, axis=1),
        to_floor(np.pad(middles, ((0, 0), (0, 1))), placements)[:, :2],
        np.abs(placements[:, 3]) * np.exp(log_sizes[:, 0]),
    )
