"""The blobs in a frame that could be a dog or a person, and what the two networks make of each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.depth.best.grid import DOG, PERSON, TWO_DOGS
from mmrgbtdog.depth.best.hourglass import CloudPredictions, Network, predict_clouds
from mmrgbtdog.depth.best.scene_network import ANIMAL, SceneNetwork
from mmrgbtdog.depth.scene.blob import Blob, find_blobs
from mmrgbtdog.depth.scene.detections import stands_clear
from mmrgbtdog.depth.scene.pen import Pen

_MAX_CANDIDATES = 3
_MAX_AREA_M2 = 3.0  # a person beside a large dog
_LEAST_EXTENT_M, _LEAST_RADIUS_M, _LEAST_HEIGHT_M = 0.18, 0.028, 0.08  # a toy breed, curled up
_CLOSE_UP_EVERY, _DOUBTED_EVERY = 30, 3  # frames
_AGREED = 0.3
_SAME_BLOB_M = 0.5


@dataclass(frozen=True, eq=False)
class CandidateBlob:
    """`prediction` is a single row, from the hourglass's unaligned pass.

    `classes` are from the scene network's close-up, which was taken `age` frames ago.
    A blob has `arrived` if the background behind it is known.
    """

    blob: Blob
    cloud: Cloud
    prediction: CloudPredictions
    arrived: bool
    classes: np.ndarray
    age: int = 0

    @property
    def place_m(self) -> np.ndarray:
        return self.prediction.middles_m[0]

    @property
    def kinds(self) -> np.ndarray:
        return self.prediction.kinds[0]

    @property
    def clearance(self) -> float:
        """The height of its lowest point, in its own lengths."""
        return float(self.cloud.points_m[:, 2].min() / self.prediction.placements[0, 3])


def find_candidate_blobs(depth_m: np.ndarray, pen: Pen) -> Iterator[Blob]:
    """Largest first. A loose part that has joined one candidate is not given again."""
    claimed = np.zeros(depth_m.shape, bool)
    # The background holds the true walls, and planes that were fitted to flying pixels would cut the dog.
    for blob in find_blobs(
        depth_m, replace(pen, walls=pen.walls[:0]), _MAX_AREA_M2, claimed, across_rails=True
    ):
        if _is_large_enough(blob) and stands_clear(blob, pen):
            claimed[tuple(blob.pixels.T[::-1])] = True
            yield blob


def _is_large_enough(blob: Blob) -> bool:
    axes_m = blob.points_m[:: len(blob.points_m) // 300 + 1].T.copy()  # numpy is quick along rows only
    return bool(
        np.linalg.norm(np.ptp(axes_m, axis=1)) > _LEAST_EXTENT_M
        and axes_m[2].max() > _LEAST_HEIGHT_M
        and blob.distance_m.max() > _LEAST_RADIUS_M
    )


def examine_candidates(
    network: Network, scene: SceneNetwork, frames_m: Sequence[np.ndarray] | np.ndarray, pen: Pen
) -> list[list[CandidateBlob]]:
    """The largest few candidates in each of a run of depth images.

    A close-up costs about as much as all else in a frame, so a blob that is followed keeps its last one.
    """
    found = [
        (index, blob, Cloud.of(blob, depth_m, pen))
        for index, depth_m in enumerate(frames_m)
        for blob in islice(find_candidate_blobs(depth_m, pen), _MAX_CANDIDATES)
    ]
    candidates: list[list[CandidateBlob]] = [[] for _ in frames_m]
    if not found:
        return candidates
    predictions = predict_clouds(network, [cloud for _, _, cloud in found])
    counts = Counter(index for index, _, _ in found)
    for row, (index, blob, cloud) in enumerate(found):
        prediction, (x, y) = predictions.rows(slice(row, row + 1)), blob.pixels[::7].T
        arrived = bool(np.count_nonzero(pen.background_m[y, x]) > 0.3 * len(x))
        if earlier := _same_blob(prediction, candidates[index - 1] if index else (), counts[index] == 1):
            classes, age = earlier.classes, earlier.age + 1
        else:
            classes, age = scene.close_up(blob, frames_m[index], flip_test=not arrived), 0
        candidates[index].append(CandidateBlob(blob, cloud, prediction, arrived, classes, age))
    return candidates


def _same_blob(
    prediction: CloudPredictions, before: Sequence[CandidateBlob], alone: bool
) -> CandidateBlob | None:
    """The nearest blob of the frame before, if its close-up is fresh and the hourglass bears that out.

    A blob that is `alone` in both frames may have moved any distance.
    """
    gaps_m = {one: np.linalg.norm(one.place_m - prediction.middles_m[0]) for one in before}
    nearest = min(gaps_m, key=gaps_m.__getitem__, default=None)
    if not nearest:
        return None
    agreed = np.abs(living_chances(prediction.kinds[0]) - nearest.classes[ANIMAL:]).max() < _AGREED
    same = gaps_m[nearest] < _SAME_BLOB_M or (agreed and alone and len(before) == 1)
    return nearest if same and nearest.age + 1 < (_CLOSE_UP_EVERY if agreed else _DOUBTED_EVERY) else None


def living_chances(kinds: np.ndarray) -> np.ndarray:
    """(2,) of an animal and of a person, from the hourglass's `KINDS`."""
    return np.array([kinds[DOG] + kinds[TWO_DOGS], kinds[PERSON]])
