"""Blobs as the clouds that `best` works on, and files of labelled ones to train it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from mmrgbtdog.depth.best.fringe import find_fringe
from mmrgbtdog.depth.best.frustum import view_of
from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.depth.scene.cloud import even_cloud
from mmrgbtdog.depth.scene.pen import Pen
from mmrgbtdog.depth.ssvm.heuristic import search_segments
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.io.formats import check_format

FORMAT_VERSION = 1
_VERSION_KEY = "kennel_clouds_format"
_POINTS_PER_SIZE = 10
_LABELS = ("tips_m", "kind", "joints_m", "seen", "posture", "view")


class Cloud(NamedTuple):
    """(N, 3) points in the floor frame, the camera's `view_of`, and its (3, 4) projection."""

    points_m: np.ndarray
    view_m: np.ndarray
    projection: np.ndarray

    @classmethod
    def of(cls, blob: Blob, depth_m: np.ndarray, pen: Pen) -> "Cloud":
        """The blob and its fringe, in the frame `depth_m`."""
        points_m = np.vstack([blob.points_m, find_fringe(blob, depth_m, pen)])
        points_m = even_cloud(points_m, _POINTS_PER_SIZE).astype(np.float32)
        return cls(points_m, view_of(blob.camera), blob.camera.projection)

    def project(self, points_m: np.ndarray) -> np.ndarray:
        scaled = points_m @ self.projection[:, :3].T + self.projection[:, 3]
        return scaled[..., :2] / np.maximum(scaled[..., 2:], 0.05)


def heuristic_tips(blob: Blob) -> np.ndarray:
    """(6, 3) the ends of the head, tail and paws that the paper's heuristic finds, on the blob's surface."""
    tips = search_segments(blob, 1)[0, 1:, 1]
    step = len(blob.pixels) // 500 + 1
    pixels, depth_m = blob.pixels[::step], blob.pixel_depths_m[::step]
    nearest = cdist(tips, pixels, "cityblock").argmin(axis=1)
    return blob.camera.unproject(tips, depth_m[nearest])


@dataclass(frozen=True, eq=False)
class Example:
    """`kind` and `posture` index `KINDS` and `POSTURES`. The (43, 3) joints are NaN unless it is a dog.

    `seen` says which of the seven parts are in view, and `view` names the side that the camera has.
    """

    cloud: Cloud
    tips_m: np.ndarray
    kind: int
    joints_m: np.ndarray
    seen: np.ndarray
    posture: int
    view: str


def write_examples(path: Path, examples: Sequence[Example]) -> None:
    points, views, projections = zip(*(example.cloud for example in examples), strict=True)
    write_arrays(
        path,
        **{_VERSION_KEY: FORMAT_VERSION},
        points_mm=np.rint(1000 * np.vstack(points)).astype(np.int16),
        counts=list(map(len, points)),
        views_m=views,
        projections=projections,
        **{name: [getattr(example, name) for example in examples] for name in _LABELS},
    )


def read_examples(folder: Path) -> list[Example]:
    """Every example of the folder's files, in order."""
    paths = sorted(folder.glob("[!.]*.npz"))
    if not paths:
        raise InputError(f"{folder}: no clouds are in it. Make them with tools/make_best_clouds.py.")
    examples: list[Example] = []
    for path in paths:
        arrays = read_arrays(path, "a file of kennel clouds")
        check_format(path, "a file of kennel clouds", arrays.get(_VERSION_KEY), FORMAT_VERSION)
        points = np.split(arrays["points_mm"] / np.float32(1000), np.cumsum(arrays["counts"])[:-1])
        clouds = map(Cloud, points, arrays["views_m"], arrays["projections"])
        examples += map(Example, clouds, *(arrays[name] for name in _LABELS))
    return examples
