"""Labelled clouds that `best` is trained on, and their files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mmrgbtdog.depth.best.clouds import Cloud
from mmrgbtdog.io.arrays import write_arrays
from mmrgbtdog.train.kennel.sets import read_set

FORMAT_VERSION = 2  # 1 also held `tips_m`, which is not used
_VERSION_KEY = "kennel_clouds_format"
_LABELS = ("kind", "joints_m", "seen", "posture", "view")


@dataclass(frozen=True, eq=False)
class Example:
    """`kind` and `posture` index `KINDS` and `POSTURES`. The (43, 3) joints are NaN unless it is a dog.

    `seen` says which of the seven parts are in view, and `view` names the side that the camera has.
    """

    cloud: Cloud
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
    examples: list[Example] = []
    for arrays in read_set(folder, "clouds", "a file of kennel clouds", _VERSION_KEY, FORMAT_VERSION):
        points = np.split(arrays["points_mm"] / np.float32(1000), np.cumsum(arrays["counts"])[:-1])
        clouds = map(Cloud, points, arrays["views_m"], arrays["projections"])
        examples += map(Example, clouds, *(arrays[name] for name in _LABELS))
    return examples
