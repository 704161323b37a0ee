"""The trained model: from the clouds of a dog to its skeletons. One ONNX file holds all of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.grid import skeleton_heading, to_floor, to_grid
from mmrgbtdog.depth.best.hourglass import CloudPredictions, Network, predict_clouds
from mmrgbtdog.depth.best.linking import average, likeness, link_headings, nearest_sound, outlines_m
from mmrgbtdog.depth.best.proposals import (
    NEAR_HEADINGS,
    Skeletons,
    flip_test,
    propose_bodies,
    propose_placements,
)
from mmrgbtdog.depth.checkpoint import check_model_shapes, ranker_arrays, rankers_from_arrays
from mmrgbtdog.depth.ssvm.candidates import WHOLE_BODY
from mmrgbtdog.depth.ssvm.detector import Ranker
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.formats import check_format
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.schema import POSTURES

FORMAT_VERSION = 2  # 1 also held an SSVM for the tips, which is not used
_VERSION_KEY, _RANKERS_KEY = "kennel_best_format", "kennel_best_rankers"
MIN_SEEN = 0.1  # a part is called hidden below this probability of being in view
_CLEAR = 0.01  # the chance of the opposite heading, below which the SSVM is not asked
_CLEAR_LEAD = 1.3  # the median lead that it gives in such frames


class LastPose(NamedTuple):
    """The last frame in which the dog was seen."""

    time_s: float
    heading: float
    lying: float
    place_m: np.ndarray

    @classmethod
    def from_array(cls, values: np.ndarray) -> "LastPose":
        """Undoes `np.hstack`."""
        return cls(values[0], values[1], values[2], values[3:])


@dataclass(frozen=True, eq=False)
class SkeletonPredictor:
    """The hourglass, and the SSVM that scores a body for each of two headings."""

    network: Network
    ranker: Ranker

    def follow(
        self,
        clouds: Sequence[Cloud],
        unaligned: CloudPredictions,
        times_s: np.ndarray,
        last_pose: LastPose | None,
    ) -> tuple[Skeletons, LastPose]:
        """For one dog's frames, in order, that come after `last_pose`."""
        sizes_m = np.exp(
            average(np.log(unaligned.sizes_m), np.exp(-np.abs(times_s[:, None] - times_s).clip(0, 50)))
        )
        lying = unaligned.postures[:, POSTURES.index("lying")]
        first = self._linked_bodies(clouds, unaligned, sizes_m, times_s, lying, last_pose)
        alike = likeness(times_s, outlines_m(clouds) / np.median(sizes_m))
        found = Skeletons(*(average(values, alike) for values in flip_test(self.network, clouds, first)))
        lenders = nearest_sound(first.headings @ NEAR_HEADINGS[0] > 0.5, times_s)
        for frame in np.flatnonzero(lenders != np.arange(len(lenders))):
            pose = to_grid(found.ends_m[lenders[frame]].reshape(-1, 3), first.placements[lenders[frame]])
            found.ends_m[frame] = to_floor(pose.reshape(1, 7, 2, 3), first.placements[[frame]])[0]
            found.seen[frame] = found.seen[lenders[frame]]
        return found, LastPose(
            times_s[-1], float(skeleton_heading(found.ends_m[-1])), lying[-1], unaligned.middles_m[-1]
        )

    def _linked_bodies(
        self,
        clouds: Sequence[Cloud],
        unaligned: CloudPredictions,
        sizes_m: np.ndarray,
        times_s: np.ndarray,
        lying: np.ndarray,
        last_pose: LastPose | None,
    ) -> CloudPredictions:
        """One of two bodies for each frame. Where the heading is clear, only the chosen one is predicted."""
        placements, chances = propose_placements(unaligned, sizes_m)
        doubtful, clear = np.flatnonzero(chances[:, 1] > _CLEAR), np.flatnonzero(chances[:, 1] <= _CLEAR)
        scores = np.tile([_CLEAR_LEAD, 0], (len(clouds), 1))
        if doubtful.size:
            some = [clouds[frame] for frame in doubtful]
            bodies = propose_bodies(self.network, some, unaligned.rows(doubtful), sizes_m[doubtful])
            scores[doubtful] = self.ranker.scores(bodies.features)
        last_pose = last_pose or LastPose(-np.inf, 0.0, 0.0, np.zeros(2))
        # Not the skeletons' own headings: both passes can agree on the wrong one, and leave time no choice.
        picks = link_headings(
            np.vstack([np.zeros(2), scores]),
            np.vstack([np.full(2, last_pose.heading), placements[..., 2]]),
            np.append(last_pose.time_s, times_s),
            np.append(last_pose.lying, lying),
        )[1:]
        found = [bodies.chosen(picks[doubtful])] if doubtful.size else []
        if clear.size:
            some = [clouds[frame] for frame in clear]
            found.append(predict_clouds(self.network, some, placements[clear, picks[clear]]))
        return CloudPredictions.joined(found).rows(np.argsort(np.append(doubtful, clear)))


def onnx_metadata(ranker: Ranker) -> dict[str, str]:
    """What the hourglass's ONNX file must carry to be a whole model."""
    arrays = {
        name: array.astype(float).round(5).tolist()
        for name, array in ranker_arrays({WHOLE_BODY: ranker}).items()
    }
    return {_VERSION_KEY: str(FORMAT_VERSION), _RANKERS_KEY: json.dumps(arrays, separators=(",", ":"))}


def load_skeleton_predictor(path: Path) -> SkeletonPredictor:
    # The other core decodes and encodes the frames.
    network = OnnxNetwork(path, threads=1)
    if _VERSION_KEY not in network.metadata:
        raise InputError(f"{path}: not a kennel model. Train one with configs/kennel/best.py.")
    check_format(path, "a kennel model", network.metadata[_VERSION_KEY], FORMAT_VERSION)
    try:
        stored = json.loads(network.metadata[_RANKERS_KEY])
        arrays = {name: np.array(rows, np.float32) for name, rows in stored.items()}
        check_model_shapes(arrays, path)
        return SkeletonPredictor(network, rankers_from_arrays(arrays)[WHOLE_BODY])
    except (KeyError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: its SSVM is damaged. Copy the file again.") from error
