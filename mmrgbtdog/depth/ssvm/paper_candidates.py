"""The paper's heuristic with the paper's features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmrgbtdog.depth.scene.detections import Detection
from mmrgbtdog.depth.ssvm.candidates import WHOLE_BODY, Choice
from mmrgbtdog.depth.ssvm.heuristic import permute_labels, search_segments

_SAMPLES_ALONG = np.linspace(0, 1, 16)[:, None]


def paper_features(detection: Detection, solutions: np.ndarray) -> np.ndarray:
    """(M, 30) for (M, 7, 2, 2) solutions.

    The mean and variance of depth and of the distance transform along each segment, then the
    barycentre's motion. Depth is taken from the blob's median and distance over its largest, so that
    neither depends on where the dog stands.
    """
    blob = detection.blob
    starts, ends = solutions[..., :1, :], solutions[..., 1:, :]
    along = (starts + _SAMPLES_ALONG * (ends - starts) - blob.corner).round().astype(int)
    x, y = np.moveaxis(np.clip(along, 0, np.array(blob.depth_m.shape[::-1]) - 1), -1, 0)
    on_blob = blob.depth_m[y, x] > 0
    depth_m = on_blob * (blob.depth_m[y, x] - np.median(blob.depth_m[blob.depth_m > 0]))
    distance = blob.distance_px[y, x] / blob.distance_px.max()
    motion = np.tile(detection.velocity_px_s, (len(solutions), 1))
    return np.hstack([depth_m.mean(-1), depth_m.var(-1), distance.mean(-1), distance.var(-1), motion])


@dataclass(frozen=True, eq=False)
class WholeBodies:
    bodies: Choice

    def part_choices(self, body: int) -> Sequence[Choice]:
        return ()


@dataclass(frozen=True)
class PaperCandidates:
    """`rounds` searches, each under eight labellings."""

    rounds: int = 6

    def propose(self, detection: Detection) -> WholeBodies:
        solutions = permute_labels(search_segments(detection.blob, self.rounds))
        return WholeBodies(Choice(WHOLE_BODY, range(7), solutions, paper_features(detection, solutions)))

    def arrays(self) -> dict[str, np.ndarray]:
        return {"rounds": np.array(self.rounds)}
