"""All that is known of a rendered walk, and its file."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format

FORMAT_VERSION = 1
SUFFIX = ".truth.npz"
_KIND = "the truth of a rendered walk"


@dataclass(frozen=True)
class WalkTruth:
    """T frames. Legs come in the order front left, front right, rear left, rear right."""

    time_s: np.ndarray  # (T,)
    joints_m: np.ndarray  # (T, 43, 3) in the world: +Z up, the floor at 0
    keypoints: np.ndarray  # (T, 48, 2) pixels
    visible: np.ndarray  # (T, 48) bool
    boxes_xywh: np.ndarray  # (T, 4); zeros while the dog is out of the picture
    planted: np.ndarray  # (T, 4) bool
    touchdown_s: np.ndarray  # (4, K), some of them before the first frame or after the last
    lift_off_s: np.ndarray  # (4, K), each the end of that touchdown's stance
    stance_shares: np.ndarray  # (4,) all ones in a sound dog
    lens: np.ndarray  # width, height, fx, fy, cx, cy
    camera_rotations: np.ndarray  # (T, 3, 3)
    camera_translations_m: np.ndarray  # (T, 3)
    body_length_m: float
    withers_m: float
    breed: str
    gait: str
    camera_kind: str
    near_side: str  # the dog's side that faces the camera

    def camera(self, frame: int) -> Camera:
        width, height, fx, fy, cx, cy = self.lens.tolist()
        rotation, translation_m = self.camera_rotations[frame], self.camera_translations_m[frame]
        return Camera(int(width), int(height), fx, fy, cx, cy, rotation, translation_m)

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        write_arrays(path, format_version=FORMAT_VERSION, **arrays)


def read_truth(video: Path) -> WalkTruth:
    """The truth that lies beside a rendered clip."""
    path = video.with_suffix(SUFFIX)
    arrays = read_arrays(path, _KIND)
    check_format(path, _KIND, arrays.pop("format_version", None), FORMAT_VERSION)
    values = [arrays[field.name] for field in fields(WalkTruth)]
    return WalkTruth(*(value if value.ndim else value.item() for value in values))  # type: ignore[arg-type]
