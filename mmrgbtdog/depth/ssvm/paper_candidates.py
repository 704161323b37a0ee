"""The paper's heuristic with the paper's features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mmrgbtdog.depth.scene.detections import Detection
from mmrgbtdog.depth.ssvm.candidates import MIRRORED_PARTS, WHOLE_BODY, Choice
from mmrgbtdog.depth.ssvm.heuristic import HeuristicConstants, permute_labels, search_segments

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


def faces_right(solutions: np.ndarray) -> np.ndarray:
    """(M, 1, 1, 1) whether the torso of each of (M, 7, 2, 2) solutions points to the picture's right."""
    return (solutions[:, 0, 1, 0] > solutions[:, 0, 0, 0])[:, None, None, None]


def offset_units_px(detection: Detection, solutions: np.ndarray) -> np.ndarray:
    """(M, 1, 1, 2) the x of one radius forwards and the y of one radius down, for each solution."""
    return np.where(faces_right(solutions), (1, 1), (-1, 1)) * detection.blob.distance_px.max()


@dataclass(frozen=True, eq=False)
class WholeBodies:
    bodies: Choice

    def part_choices(self, body: int) -> Sequence[Choice]:
        return ()


@dataclass(frozen=True, eq=False)
class PaperCandidates:
    """`rounds` searches, each under eight labellings.

    With `near_paws_first` the features list each pair's paws as near and far, not left and right. A
    dog and its mirror image have the same means and variances, so depth could not tell left from right.
    The (7, 2, 2) `label_offsets`, in radii forwards and down, move the ends from the ridges of the
    distance transform to where the labels put them.
    """

    rounds: int = 4
    constants: HeuristicConstants = field(default_factory=HeuristicConstants)
    near_paws_first: bool = True
    label_offsets: np.ndarray = field(default_factory=lambda: np.zeros((7, 2, 2)))

    def search(self, detection: Detection) -> np.ndarray:
        """(M, 7, 2, 2) working pixels, round by round, as the heuristic finds them."""
        return permute_labels(search_segments(detection.blob, self.rounds, self.constants))

    def features(self, detection: Detection, solutions: np.ndarray) -> np.ndarray:
        """(M, 30) for (M, 7, 2, 2) solutions."""
        if self.near_paws_first:
            solutions = np.where(faces_right(solutions), solutions[:, MIRRORED_PARTS], solutions)
        return paper_features(detection, solutions)

    def propose(self, detection: Detection) -> WholeBodies:
        solutions = self.search(detection)
        solutions += self.label_offsets * offset_units_px(detection, solutions)
        return WholeBodies(Choice(WHOLE_BODY, range(7), solutions, self.features(detection, solutions)))

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "rounds": np.array(self.rounds),
            "constants": np.array(self.constants),
            "near_paws_first": np.array(self.near_paws_first),
            "label_offsets": self.label_offsets,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "PaperCandidates":
        constants = HeuristicConstants(*arrays["constants"].astype(float).tolist())
        return cls(int(arrays["rounds"]), constants, bool(arrays["near_paws_first"]), arrays["label_offsets"])
