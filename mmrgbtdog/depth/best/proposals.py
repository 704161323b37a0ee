"""The aligned passes: two bodies for each cloud for the SSVM to choose between, then a flip test."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.grid import skeleton_heading
from mmrgbtdog.depth.best.hourglass import HEADINGS, CloudPredictions, Network, predict_clouds
from mmrgbtdog.depth.scene.cloud import segment_distances

NEAR_HEADINGS = np.cos(HEADINGS[:, None] - HEADINGS) > 0.7


class Bodies(NamedTuple):
    """The predictions of N clouds' two headings, 2 N rows in all, and their (N, 2, D) features."""

    predictions: CloudPredictions
    features: np.ndarray

    @property
    def skeletons_m(self) -> np.ndarray:
        return self.predictions.skeletons_m.reshape(-1, 2, 7, 2, 3)

    def chosen(self, picks: np.ndarray) -> CloudPredictions:
        return self.predictions.rows(2 * np.arange(len(picks)) + picks)


def propose_placements(unaligned: CloudPredictions, sizes_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(N, 2, 4) along the likeliest heading and the likeliest that points the other way; (N, 2) chances."""
    support = unaligned.headings @ NEAR_HEADINGS
    first = support.argmax(axis=1)
    second = np.where(np.cos(HEADINGS - HEADINGS[first, None]) < -0.1, support, -1).argmax(axis=1)
    weights = unaligned.headings[:, None] * NEAR_HEADINGS[np.column_stack([first, second])] + 1e-30
    turns = np.angle(weights @ np.exp(1j * HEADINGS))
    placements = np.column_stack([unaligned.middles_m, unaligned.placements[:, 2], sizes_m]).repeat(2, axis=0)
    placements[:, 2] += turns.ravel()
    return placements.reshape(-1, 2, 4), weights.sum(axis=-1)


def propose_bodies(
    network: Network, clouds: Sequence[Cloud], unaligned: CloudPredictions, sizes_m: np.ndarray
) -> Bodies:
    """Predict each cloud in both of its `propose_placements`."""
    pairs, chances = propose_placements(unaligned, sizes_m)
    placements = pairs.reshape(-1, 4)
    twice = [cloud for cloud in clouds for _ in range(2)]
    predictions = predict_clouds(network, twice, placements)

    gaps = [
        segment_distances(cloud.points_m[::4], skeleton_m).min(axis=0).mean()
        for cloud, skeleton_m in zip(twice, predictions.skeletons_m, strict=True)
    ]
    own = np.column_stack(
        [
            np.log(chances.ravel() + 1e-3),
            np.log(predictions.headings @ NEAR_HEADINGS[0] + 1e-3),
            np.log(predictions.headings @ NEAR_HEADINGS[len(HEADINGS) // 2] + 1e-3),
            predictions.masses[:, :3].mean(axis=(1, 2)),
            predictions.masses[:, 3:].mean(axis=(1, 2)),
            predictions.cover.mean(axis=1),
            np.cos(skeleton_heading(predictions.skeletons_m) - placements[:, 2]),
            np.minimum(gaps / placements[:, 3], 0.3),
        ]
    ).reshape(len(clouds), 2, -1)
    return Bodies(predictions, np.concatenate([own, own - own[:, ::-1]], axis=-1))


class Skeletons(NamedTuple):
    """(N, 7, 2, 3) ends, the (N, 7) probabilities that the parts are in view, and (N, 4) of the postures."""

    ends_m: np.ndarray
    seen: np.ndarray
    postures: np.ndarray


def flip_test(network: Network, clouds: Sequence[Cloud], first: CloudPredictions) -> Skeletons:
    """`first` averaged with a mirrored pass, which is placed on the skeleton found."""
    middles_m = first.skeletons_m[:, 0, :, :2].mean(axis=1)
    second = predict_clouds(
        network, clouds, np.column_stack([middles_m, skeleton_heading(first.skeletons_m), -first.sizes_m])
    )
    # The mirrored pass is better placed, and so counts for more.
    trust = np.stack([first.masses, 1.5 * second.masses])[..., None] ** 2 + 1e-9
    ends_m = np.average([first.skeletons_m, second.skeletons_m], 0, trust.repeat(3, axis=-1))
    return Skeletons(ends_m, (first.seen + second.seen) / 2, (first.postures + second.postures) / 2)
