"""The dog's blob in every frame of a recording, against a background model that is learnt along the way.

Frames are taken a chunk at a time. Each chunk updates what is known of the pen, so that no empty
frame is needed, and a moved bed or a knocked camera is followed.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.scene.animal import has_animal_shape, has_animal_size, lift_off_bed
from mmrgbtdog.depth.scene.blob import Blob, find_blobs
from mmrgbtdog.depth.scene.pen import Pen, find_pen
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.io.depth_recording import DepthRecording

CHUNK_FRAMES = 150
MAX_MOTION_GAP_S = 0.6
_SAMPLES = 11


class WorkingFrame(NamedTuple):
    number: int
    time_s: float
    depth_m: np.ndarray


class Barycentre(NamedTuple):
    time_s: float
    pixel: np.ndarray
    position_m: np.ndarray


@dataclass(frozen=True, eq=False)
class Detection:
    """The dog in one frame, and its barycentre's velocity: 0 when it was not seen just before."""

    blob: Blob
    velocity_px_s: np.ndarray
    velocity_m_s: np.ndarray


def read_chunks(
    recording: DepthRecording, view: WorkingView, wanted: Container[int]
) -> Iterator[list[WorkingFrame]]:
    frames = (
        WorkingFrame(number, time_s, view.depth_m(depth))
        for number, time_s, depth in recording.frames(wanted)
    )
    while chunk := list(islice(frames, CHUNK_FRAMES)):
        yield chunk


@dataclass
class DogSegmenter:
    """Follows one recording. `pen` and `last` are all that it carries from chunk to chunk."""

    camera: Camera
    pen: Pen | None = None
    last: Barycentre | None = None

    def find(self, chunk: Sequence[WorkingFrame]) -> Iterator[Detection | None]:
        """One result a frame, None where there is no dog."""
        for run in steady_runs(chunk):
            pen = learn_pen(sample_frames(run), self.camera, self.pen)
            self.pen = pen or self.pen
            for frame in run:
                blob = find_dog(frame.depth_m, pen) if pen else None
                yield self._follow(blob, frame.time_s) if blob else None

    def arrays(self) -> dict[str, np.ndarray]:
        """What `from_arrays` needs to carry on from here."""
        arrays = {"last": np.hstack(self.last)} if self.last else {}
        return arrays | (self.pen.arrays() if self.pen else {})

    @classmethod
    def from_arrays(cls, camera: Camera, arrays: Mapping[str, np.ndarray]) -> "DogSegmenter":
        segmenter = cls(camera, Pen.from_arrays(camera, arrays))
        if "last" in arrays:
            segmenter.last = Barycentre(arrays["last"][0], arrays["last"][1:3], arrays["last"][3:])
        return segmenter

    def _follow(self, blob: Blob, time_s: float) -> Detection:
        before, self.last = (
            self.last,
            Barycentre(time_s, blob.barycentre_px, np.einsum("ij->j", blob.points_m) / len(blob.points_m)),
        )
        if before is None or not 0 < (gap_s := time_s - before.time_s) < MAX_MOTION_GAP_S:
            return Detection(blob, np.zeros(2), np.zeros(3))
        return Detection(
            blob, (self.last.pixel - before.pixel) / gap_s, (self.last.position_m - before.position_m) / gap_s
        )


def find_dog(depth_m: np.ndarray, pen: Pen) -> Blob | None:
    """The largest blob of an animal's size that is not part of a learnt pen."""
    blobs = find_blobs(depth_m, pen)
    return next((blob for blob in blobs if has_animal_size(blob) and stands_clear(blob, pen)), None)


def stands_clear(blob: Blob, pen: Pen) -> bool:
    """False for a ripple of noise on a wall, and for a patch of background that something else uncovered."""
    x, y = blob.pixels[::7].T
    depth_m, behind_m = blob.pixel_depths_m[::7], pen.background_m[y, x]
    return bool(np.mean((behind_m == 0) | (behind_m - depth_m > 0.03 + 2 * pen.tolerance_m(depth_m))) > 0.3)


def sample_frames(run: Sequence[WorkingFrame]) -> np.ndarray:
    """(N, H, W) a few of the frames, evenly spread."""
    picks = np.unique(np.linspace(0, len(run) - 1, _SAMPLES).round().astype(int))
    return np.stack([run[pick].depth_m for pick in picks])


def farthest(samples_m: np.ndarray) -> np.ndarray:
    """What lies behind all that moves."""
    return np.sort(samples_m, axis=0)[-2 if len(samples_m) > 4 else -1]


def learn_pen(samples_m: np.ndarray, camera: Camera, earlier: Pen | None = None) -> Pen | None:
    """The pen and its background from (N, H, W) frames of a steady camera, whether or not the dog moves."""
    farthest_m = farthest(samples_m)
    if earlier and still_stands(earlier, farthest_m):
        pen, dogs = earlier, [find_dog(depth_m, earlier) for depth_m in samples_m]
    elif found := find_pen(farthest_m, camera):
        pen, dogs = found, _first_dogs(samples_m, farthest_m, found)
    else:
        return None
    return update_background(
        pen, samples_m, np.array([cover([dog] if dog else [], farthest_m.shape) for dog in dogs])
    )


def update_background(pen: Pen, samples_m: np.ndarray, covered: np.ndarray) -> Pen:
    """The pen with the median of the samples for its background, each without its `covered` pixels."""
    uncovered = ~covered
    looks, readings = uncovered.sum(axis=0), np.count_nonzero(samples_m * uncovered, axis=0)
    middle = len(samples_m) - np.maximum((readings + 1) // 2, 1)
    median_m = np.take_along_axis(np.sort(samples_m * uncovered, axis=0), middle[None], axis=0)[0]
    known = readings > len(samples_m) // 4
    answers = np.where(known, readings >= 0.7 * looks, pen.answers)
    return replace(pen, background_m=np.where(known, median_m, pen.background_m), answers=answers)


def _first_dogs(samples_m: np.ndarray, farthest_m: np.ndarray, pen: Pen) -> list[Blob | None]:
    """The dog in each sample before the background is known: what moves, or else an animal's shape."""
    sized = [
        list(map(lift_off_bed, filter(has_animal_size, find_blobs(depth_m, pen)))) for depth_m in samples_m
    ]

    def mover(depth_m: np.ndarray, blobs: Sequence[Blob]) -> Blob | None:
        """The blob that is much of the frame's change. When the camera turns, the change is everywhere."""
        nearer = (depth_m > 0) & (farthest_m - depth_m > 3 * pen.tolerance_m(depth_m))
        broad = cv2.erode(nearer.view(np.uint8), np.ones((3, 3)))
        for blob in blobs:
            x, y = blob.pixels.T
            if nearer[y, x].mean() > 0.3 and broad[y, x].sum() > 0.5 * broad.sum():
                return blob
        return None

    moving = list(map(mover, samples_m, sized))
    if sum(map(bool, moving)) > len(samples_m) / 2:
        return moving
    # A still dog that one sample misses must not become background.
    dogs = [
        moved or next(filter(has_animal_shape, blobs), None)
        for moved, blobs in zip(moving, sized, strict=True)
    ]
    found = list(filter(None, dogs))
    return [dog or found[0] for dog in dogs] if len(found) >= len(dogs) / 3 else moving


def cover(blobs: Sequence[Blob], shape: tuple[int, ...], margin_px: int = 2) -> np.ndarray:
    """The blobs' pixels, and a margin round them."""
    mask = np.zeros(shape, np.uint8)
    for blob in blobs:
        mask[tuple(blob.pixels.T[::-1])] = 1
    return cv2.dilate(mask, np.ones((2 * margin_px + 1,) * 2)) > 0


def _differences(depth_m: np.ndarray, reference_m: np.ndarray) -> tuple[float, float]:
    """Of the pixels that both have read, the shares that are clearly nearer and clearly farther."""
    depth_m, reference_m = depth_m[::6, ::6], reference_m[::6, ::6]
    both = (depth_m > 0) & (reference_m > 0)
    changes = (depth_m - reference_m)[both] / (0.03 + 0.012 * reference_m[both] ** 2)
    count = max(changes.size, 1)
    return np.count_nonzero(changes < -1) / count, np.count_nonzero(changes > 1) / count


def still_stands(pen: Pen, depth_m: np.ndarray) -> bool:
    nearer, farther = _differences(depth_m, pen.background_m)
    return nearer < 0.4 and farther < 0.08


def steady_runs(chunk: Sequence[WorkingFrame]) -> Iterator[Sequence[WorkingFrame]]:
    """Split where a third of the picture has changed: the camera has moved."""
    start = 0
    for index, frame in enumerate(chunk):
        if sum(_differences(frame.depth_m, chunk[start].depth_m)) > 1 / 3:
            yield chunk[start:index]
            start = index
    yield chunk[start:]
