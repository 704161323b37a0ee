"""What a kennel model says of each frame, and how it is led through a recording."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.depth.scene.detections import WorkingFrame
from mmrgbtdog.depth.scene.pen import Pen
from mmrgbtdog.schema import POSTURES


@dataclass(frozen=True, eq=False)
class Observation:
    """One frame. With no `blob` no dog was seen, and the arrays are NaN.

    `segments` is (7, 2, 2) working pixels, NaN for a hidden part. `segments_m` is (7, 2, 3) in the floor
    frame of `blob.camera`, with a best guess for hidden parts. `postures` are the probabilities of
    `POSTURES`. With a `second_dog` in view, the segments may be of either dog.
    """

    blob: Blob | None = None
    segments: np.ndarray = field(default_factory=lambda: np.full((7, 2, 2), np.nan))
    segments_m: np.ndarray = field(default_factory=lambda: np.full((7, 2, 3), np.nan))
    postures: np.ndarray = field(default_factory=lambda: np.full(len(POSTURES), np.nan))
    person: bool = False
    second_dog: bool = False

    @property
    def status(self) -> str:
        """`person`, `second_dog`, `dog` or `not_visible`: the first that holds."""
        if self.person or self.second_dog:
            return "person" if self.person else "second_dog"
        return "dog" if self.blob else "not_visible"

    @property
    def position_m(self) -> np.ndarray:
        """(2,) the floor beneath the middle of the torso."""
        return self.segments_m[0, :, :2].mean(axis=0)


class StreamingEstimator(Protocol):
    """Follows one recording, a chunk of frames at a time."""

    @property
    def pen(self) -> Pen | None:
        """As last learnt. `pen.camera` is the same object for as long as the floor frame stays put."""

    def observe(self, chunk: Sequence[WorkingFrame]) -> list[Observation]: ...

    def arrays(self) -> dict[str, np.ndarray]:
        """All that is carried from one chunk to the next."""


class KennelModel(Protocol):
    def start(self, camera: Camera, arrays: Mapping[str, np.ndarray]) -> StreamingEstimator:
        """An estimator that goes on from another's `arrays`, or starts afresh if they are empty."""
