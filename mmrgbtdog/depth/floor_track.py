"""A kennel model's observations as the track that the welfare measures read."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.depth.scene.blob import Blob
from mmrgbtdog.welfare.measures import FLAGS
from mmrgbtdog.welfare.rest import MOTION_STEP_S
from mmrgbtdog.welfare.track import empty_frames

_BODY_PER_TORSO_AND_HEAD = 1.21  # over the body model's breeds, within 2%
_MOTION_CELLS, _STILL_M, _NOISE_PER_M2 = 100, 0.008, 0.002
_MOVED = 0.08  # metres of height, or radians of tilt


def track_arrays(
    times_s: np.ndarray, seen: Sequence[Observation], depths_m: Sequence[np.ndarray] = ()
) -> dict[str, np.ndarray]:
    """A chunk's `track` frames, and for each frame with a dog the `floors` plane in the camera's frame."""
    frames, floors = empty_frames(times_s), np.full((len(seen), 4), np.nan)
    torsos_m = np.array([one.segments_m[0] for one in seen])
    along_m = torsos_m[:, 1] - torsos_m[:, 0]
    frames["position"] = torsos_m[..., :2].mean(axis=1)
    frames["facing"] = along_m[:, :2] / (np.linalg.norm(along_m, axis=1, keepdims=True) + 1e-6)
    frames["shapes"] = [one.postures for one in seen]
    frames["flag"] = [FLAGS.index(one.status) + 1 if one.status in FLAGS else 0 for one in seen]
    for floor, one in zip(floors, seen, strict=True):
        if one.blob:
            floor[:] = *one.blob.camera.rotation[:, 2], one.blob.camera.position_m[2]
    for index, one in enumerate(seen if len(depths_m) > 1 else ()):
        if one.blob:
            # A chunk's first frames look ahead instead.
            steps_s = np.abs(times_s - times_s[index])
            costs = np.abs(steps_s - MOTION_STEP_S) + 0.05 * (times_s > times_s[index]) + 1e9 * (steps_s == 0)
            frames["motion"][index] = depth_motion(one.blob, depths_m[index], depths_m[costs.argmin()])
    return {"track": frames, "floors": floors}


def depth_motion(blob: Blob, depth_m: np.ndarray, other_m: np.ndarray) -> float:
    """The share of the blob whose depth differs in another frame. Cells of its pixels average out noise."""
    x, y = blob.pixels.T
    now_m, then_m = depth_m[y, x], other_m[y, x]
    read = (now_m > 0) & (then_m > 0)
    if not read.any():
        return np.nan
    side = max(2, round(np.sqrt(len(x) / _MOTION_CELLS)))
    cells = np.unique((y // side * depth_m.shape[1] + x // side)[read], return_inverse=True)[1]
    tolerance_m = _STILL_M + _NOISE_PER_M2 * np.median(now_m[read]) ** 2
    changes = ((now_m - then_m)[read] / tolerance_m).clip(-2, 2)  # An edge's pixels flicker by far more.
    counts = np.bincount(cells)
    return float(counts[np.abs(np.bincount(cells, changes)) > counts + 1].sum() / counts.sum())


def with_cuts(chunks: Iterable[tuple[int, Mapping[str, np.ndarray]]]) -> Iterator[np.ndarray]:
    """The frames of (recording, `track_arrays`), cut wherever the recording or the floor frame changes."""
    last = np.full((1, 5), np.nan)
    for recording, arrays in chunks:
        frames, floors = arrays["track"], arrays["floors"]
        seen = np.flatnonzero(np.isfinite(floors[:, 0]))
        views = np.vstack([last, np.column_stack([floors[seen], np.full(len(seen), recording)])])
        frames["cut"][seen] = (np.abs(np.diff(views, axis=0)) > 1e-9).any(axis=1)
        last = views[-1:]
        yield frames


def body_length_m(chunks: Iterable[Mapping[str, np.ndarray]]) -> float:
    """The median over chunks, from their `segments_m`; NaN if the dog was never seen alone."""
    lengths_m = []
    for arrays in chunks:
        parts_m = arrays["segments_m"][arrays["track"]["flag"] == 0, :2]
        torsos_m, heads_m = np.linalg.norm(parts_m[:, :, 1] - parts_m[:, :, 0], axis=-1).T
        # The SSVM gives no head that is outside the picture. It is about as long as the torso.
        sums_m = torsos_m + np.where(np.isnan(heads_m), torsos_m, heads_m)
        if (sums_m > 0).any():
            lengths_m.append(np.median(sums_m[sums_m > 0]))
    return _BODY_PER_TORSO_AND_HEAD * float(np.median(lengths_m)) if lengths_m else np.nan


def camera_moved(chunks: Iterable[Mapping[str, np.ndarray]]) -> bool:
    """Whether the camera's height or tilt changed by more than a new fit of the floor explains."""
    low = high = np.full(4, np.nan)
    for arrays in chunks:
        floors = np.vstack([low, high, arrays["floors"]])
        low, high = np.fmin.reduce(floors), np.fmax.reduce(floors)
    return bool((high - low > _MOVED).any())
