"""What the SSVMs choose among: two bodies for each cloud, then several tips for each part."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.grid import MIRRORED_PARTS, skeleton_heading
from mmrgbtdog.depth.best.hourglass import HEADINGS, CloudPredictions, Network, predict_clouds
from mmrgbtdog.depth.scene.cloud import segment_distances

TIP_SOURCES = ("both looks", "first look", "second look", "second mode", "heuristic")
NEAR_HEADINGS = np.cos(HEADINGS[:, None] - HEADINGS) > 0.7
_PART_KINDS = np.eye(4)[[0, 1, 2, 2, 3, 3]]


class Bodies(NamedTuple):
    """The predictions of N clouds' two headings, 2 N rows in all, and their (N, 2, D) features."""

    predictions: CloudPredictions
    features: np.ndarray

    @property
    def skeletons_m(self) -> np.ndarray:
        return self.predictions.skeletons_m.reshape(-1, 2, 7, 2, 3)

    def chosen(self, picks: np.ndarray) -> CloudPredictions:
        return self.predictions.rows(2 * np.arange(len(picks)) + picks)


def propose_bodies(
    network: Network, clouds: Sequence[Cloud], unaligned: CloudPredictions, sizes_m: np.ndarray
) -> Bodies:
    """Look at each cloud from its likeliest heading, and from the likeliest that points the other way."""
    support = unaligned.headings @ NEAR_HEADINGS
    first = support.argmax(axis=1)
    second = np.where(np.cos(HEADINGS - HEADINGS[first, None]) < -0.1, support, -1).argmax(axis=1)
    weights = unaligned.headings[:, None] * NEAR_HEADINGS[np.column_stack([first, second])] + 1e-30
    turns = np.angle(weights @ np.exp(1j * HEADINGS))
    placements = np.column_stack([unaligned.middles_m, unaligned.placements[:, 2], sizes_m]).repeat(2, axis=0)
    placements[:, 2] += turns.ravel()
    twice = [cloud for cloud in clouds for _ in range(2)]
    predictions = predict_clouds(network, twice, placements)

    gaps = [
        segment_distances(cloud.points_m[::4], skeleton_m).min(axis=0).mean()
        for cloud, skeleton_m in zip(twice, predictions.skeletons_m, strict=True)
    ]
    own = np.column_stack(
        [
            np.log(weights.sum(axis=-1).ravel() + 1e-3),
            np.log(predictions.headings @ NEAR_HEADINGS[0] + 1e-3),
            np.log(predictions.headings @ NEAR_HEADINGS[len(HEADINGS) // 2] + 1e-3),
            predictions.masses[:, :3, :, 0].mean(axis=(1, 2)),
            predictions.masses[:, 3:, :, 0].mean(axis=(1, 2)),
            predictions.cover[..., 0].mean(axis=1),
            np.cos(skeleton_heading(predictions.skeletons_m) - placements[:, 2]),
            np.minimum(gaps / placements[:, 3], 0.3),
        ]
    ).reshape(len(clouds), 2, -1)
    return Bodies(predictions, np.concatenate([own, own - own[:, ::-1]], axis=-1))


class Parts(NamedTuple):
    """(N, 7, 2, 3) skeletons, with (N, 6, M, 3) tips for all parts but the torso and their features.

    The tips are those of `TIP_SOURCES`, so the first is the skeleton's own.
    """

    skeletons_m: np.ndarray
    tips_m: np.ndarray
    features: np.ndarray
    seen: np.ndarray
    postures: np.ndarray

    def with_tips(self, picks: np.ndarray) -> np.ndarray:
        """The skeletons with the tips that (N, 6) `picks` name."""
        skeletons_m = self.skeletons_m.copy()
        skeletons_m[:, 1:, 1] = np.take_along_axis(self.tips_m, picks[..., None, None], axis=2)[:, :, 0]
        return skeletons_m


def propose_parts(
    network: Network, clouds: Sequence[Cloud], first: CloudPredictions, heuristic_m: np.ndarray
) -> Parts:
    """Look again, in a mirror and from the skeleton found. `heuristic_m` is (N, 6, 3) unlabelled tips."""
    middles_m = first.skeletons_m[:, 0, :, :2].mean(axis=1)
    second = predict_clouds(
        network, clouds, np.column_stack([middles_m, skeleton_heading(first.skeletons_m), -first.sizes_m])
    )
    sizes_m = first.sizes_m[:, None, None]
    # The second look is better placed, and so counts for more.
    trust = np.stack([first.masses[..., :1], 1.5 * second.masses[..., :1]]) ** 2 + 1e-9
    skeletons_m = np.average(
        [first.skeletons_m, second.skeletons_m], 0, np.broadcast_to(trust, (2, *first.skeletons_m.shape))
    )
    roots_m, own_m = skeletons_m[:, 1:, :1], skeletons_m[:, 1:, 1:]

    def lengths(vectors_m: np.ndarray) -> np.ndarray:
        return np.linalg.norm(vectors_m, axis=-1) / sizes_m

    nearest = lengths(heuristic_m[:, None] - own_m).argmin(axis=-1)
    offered_m = np.take_along_axis(heuristic_m, nearest[..., None], axis=1)[:, :, None]
    tips_m = np.concatenate([own_m, first.modes_m[:, 1:, 1, :1], second.modes_m[:, 1:, 1], offered_m], axis=2)

    def borne_out(look: CloudPredictions, values: np.ndarray) -> np.ndarray:
        gaps = (
            np.linalg.norm(tips_m[..., None, :] - look.modes_m[:, 1:, 1, None], axis=-1) / sizes_m[..., None]
        )
        return (values[:, 1:, None] * np.exp(-((gaps / 0.1) ** 2))).sum(axis=-1)

    to_cloud_m = [
        segment_distances(cloud.points_m[::2], tips.reshape(-1, 1, 3).repeat(2, axis=1)).min(axis=1)
        for cloud, tips in zip(clouds, tips_m, strict=True)
    ]
    seen = (first.seen + second.seen) / 2
    columns = [
        *(borne_out(look, look.masses[:, :, 1]) for look in (first, second)),
        borne_out(second, second.cover),
        np.minimum(np.reshape(to_cloud_m, tips_m.shape[:3]) / sizes_m, 0.2),
        np.minimum(lengths(tips_m - own_m), 0.4),
        np.minimum(lengths(tips_m - skeletons_m[:, MIRRORED_PARTS[1:], 1:]), 0.3),
        np.minimum(lengths(tips_m - offered_m), 0.3),
        lengths(tips_m - roots_m),
        seen[:, 1:, None],
        np.arange(len(TIP_SOURCES)) == 0,
        *_PART_KINDS.T[:2, :, None],
    ]
    features = np.stack(np.broadcast_arrays(*columns), axis=-1)
    return Parts(skeletons_m, tips_m, features, seen, (first.postures + second.postures) / 2)
