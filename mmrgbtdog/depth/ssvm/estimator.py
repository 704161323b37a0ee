"""The SSVM detector as a kennel model. It sees no visitors, and tells postures by the torso alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.depth.scene.detections import Detection, DogSegmenter, WorkingFrame
from mmrgbtdog.depth.scene.pen import Pen
from mmrgbtdog.depth.ssvm.detector import SegmentDetector
from mmrgbtdog.schema import POSTURES


def lift_segments(blob: Blob, segments: np.ndarray) -> np.ndarray:
    """(7, 2, 3) each end inside the blob: behind its nearest pixel by the blob's thickness there."""
    _, nearest = KDTree(blob.pixels, balanced_tree=False).query(np.nan_to_num(segments))
    depth_m = (blob.depth_m + 0.7 * blob.distance_m)[blob.depth_m > 0][nearest]
    return blob.camera.unproject(segments, depth_m)


def torso_posture(torso_m: np.ndarray) -> str:
    """From the heights of a (2, 3) torso's ends, in its own lengths."""
    hips, shoulders = torso_m[:, 2] / (np.linalg.norm(torso_m[1] - torso_m[0]) + 1e-6)
    if shoulders - hips > 0.35:
        return "rearing" if hips > 0.8 else "sitting"
    return "standing" if max(hips, shoulders) > 0.8 else "lying"


@dataclass(frozen=True, eq=False)
class SsvmEstimator:
    detector: SegmentDetector
    segmenter: DogSegmenter

    @property
    def pen(self) -> Pen | None:
        return self.segmenter.pen

    def observe(self, chunk: Sequence[WorkingFrame]) -> list[Observation]:
        return [self._read(seen) if seen else Observation() for seen in self.segmenter.find(chunk)]

    def arrays(self) -> dict[str, np.ndarray]:
        return self.segmenter.arrays()

    def _read(self, detection: Detection) -> Observation:
        segments = self.detector.detect(detection)
        segments_m = lift_segments(detection.blob, segments)
        postures = np.array(POSTURES) == torso_posture(segments_m[0])
        return Observation(detection.blob, segments, segments_m, postures.astype(float))


@dataclass(frozen=True, eq=False)
class SsvmModel:
    detector: SegmentDetector

    def start(self, camera: Camera, arrays: Mapping[str, np.ndarray]) -> SsvmEstimator:
        return SsvmEstimator(self.detector, DogSegmenter.from_arrays(camera, arrays))
