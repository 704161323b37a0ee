"""From a video and its tracks to each dog's motion."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import maximum_filter1d
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from mmrgbtdog.body.kinematics import forward_kinematics
from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.fit.clip import parameters as slots
from mmrgbtdog.fit.clip.background import Flow, background_flow
from mmrgbtdog.fit.clip.excerpt import Excerpt
from mmrgbtdog.fit.clip.fitter import ClipFitter
from mmrgbtdog.fit.clip.windows import DogEvidence, fit_spans
from mmrgbtdog.fit.clip.world import World
from mmrgbtdog.fit.measurements import KnownLength
from mmrgbtdog.fit.motion import Motion
from mmrgbtdog.fit.skinning import ROOT_M
from mmrgbtdog.io.video_masks import PartMasks
from mmrgbtdog.io.video_tracks import Tracks, read_tracks, tracks_files
from mmrgbtdog.jobs.streaming import frame_by_frame
from mmrgbtdog.metrics.masks import on_dog

_FASTEST_HZ = 65  # of a faster video, some frames are fitted and the rest interpolated
_FOLLOWED_FRAMES = 90  # the camera is followed for this long after a dog has left, and before it comes
_BLOCK_FRAMES = 500


def fit_tracks(
    video: Excerpt, csv_path: Path, model: BodyModel, scratch: Path, known: KnownLength | None = None
) -> list[Motion]:
    """The motion of each dog that can be fitted, the most seen first. `known` is a length of that one.

    `csv_path` holds the excerpt's tracks, in the `rgbt` set. `scratch` keeps work for an interrupted run.
    """
    tracks, parts = read_tracks(csv_path), tracks_files(csv_path).parts
    if len(tracks.times_s) < 3 or np.isnan(tracks.scores).all():
        return []
    step = int(np.ceil(1 / np.median(np.diff(tracks.times_s)) / _FASTEST_HZ))
    motions: list[Motion] = []
    with frame_by_frame(), ExitStack() as stack:
        masks = stack.enter_context(PartMasks(parts)) if parts.exists() else None
        flow, fitter = _flow(video, tracks, step), ClipFitter(model)
        world = World(flow)
        for dog in np.argsort(-np.nansum(tracks.scores, (0, 2)), kind="stable").tolist():
            evidence = DogEvidence(
                tracks.times_s[::step],
                tracks.keypoints[::step, dog],
                tracks.scores[::step, dog],
                flow,
                (tracks.width, tracks.height),
                partial(_silhouette, masks, dog, step) if masks else None,
            )
            if not (spans := evidence.spans()):
                continue
            fitted, shared = fit_spans(fitter, evidence, spans, scratch / tracks.individuals[dog])
            placed = list(zip(spans, fitted, strict=True))
            motion = _absent(tracks, dog, video, model, shared)
            size = (
                known.scale(model, motion.rest_vertices) if known and not motions else world.size_of(placed)
            )
            motion.rest_vertices[:] *= size
            for number, (rows, frames) in enumerate(placed):
                frames[:, slots.CAMERA_M.start : slots.PLACE_M.stop] *= size
                frames = world.place(rows, frames, shared[slots.FOCAL])
                own = np.arange(rows.start * step, (rows.stop - 1) * step + 1)
                motion.spans[own] = np.where(np.isfinite(motion.keypoints[own]).any((1, 2)), number, -1)
                _fill(motion, own, CubicSpline(evidence.time_s[rows], frames), fitter, shared, size)
            motions.append(replace(motion, true_scale=known is not None and not motions))
    return motions


def _silhouette(masks: PartMasks, dog: int, step: int, row: int) -> np.ndarray:
    return on_dog(masks.frame(row * step, dog))


def _flow(video: Excerpt, tracks: Tracks, step: int) -> Flow:
    keypoints = tracks.keypoints[::step]
    wanted = maximum_filter1d(np.isfinite(keypoints).any((1, 2, 3)), 2 * _FOLLOWED_FRAMES + 1)

    def pictures() -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        for frame in tqdm(
            video.frames(), "camera", len(tracks.times_s), unit="frame", leave=False, disable=None
        ):
            row, skipped = divmod(frame.index, step)
            if not skipped and row < len(wanted) and wanted[row]:
                dogs = keypoints[row][np.isfinite(keypoints[row]).any((1, 2))]
                yield row, frame.rgb, np.hstack([np.nanmin(dogs, 1), np.nanmax(dogs, 1)])

    return background_flow(pictures(), len(keypoints))


def _absent(tracks: Tracks, dog: int, video: Excerpt, model: BodyModel, shared: np.ndarray) -> Motion:
    count = len(tracks.times_s)

    def unknown(*shape: int) -> np.ndarray:
        return np.full((count, *shape), np.nan, np.float32)

    return Motion(
        column=dog,
        frames=video.first_frame + np.arange(count),
        time_s=tracks.times_s,
        spans=np.full(count, -1),
        joints_m=unknown(43, 3),
        pose=unknown(43, 3),
        contacts=unknown(4),
        keypoints=tracks.keypoints[:, dog],
        keypoint_scores=tracks.scores[:, dog],
        camera_rotations=unknown(3, 3),
        camera_positions_m=unknown(3),
        focal_px=float(shared[slots.FOCAL] * max(tracks.width, tracks.height)),
        width=tracks.width,
        height=tracks.height,
        shape=shared[slots.SHAPE],
        rest_vertices=model.rest_vertices(shared[slots.SHAPE]),
        slow_motion=video.slow_motion,
        sides_clear=tracks.individuals[dog] not in tracks.unclear_sides,
    )


def _fill(
    motion: Motion, span: np.ndarray, curve: CubicSpline, fitter: ClipFitter, shared: np.ndarray, size: float
) -> None:
    """Write a span's frames into `motion`, a block at a time. Contacts need the frames around a block."""
    rest = fitter.energy.model.rest_joints(motion.rest_vertices)
    for start in range(0, len(span), _BLOCK_FRAMES):
        around = span[max(start - _BLOCK_FRAMES // 10, 0) : start + _BLOCK_FRAMES + _BLOCK_FRAMES // 10]
        frames = curve(motion.time_s[around])
        kept = (motion.spans[around] >= 0) & np.isin(around, span[start : start + _BLOCK_FRAMES])
        if not kept.any():
            continue
        features = fitter.energy.paw_features(motion.time_s[around], frames, shared)
        motion.contacts[around[kept]] = fitter.energy.prior.contacts(features[kept])
        rows, frames = around[kept], frames[kept]
        pose, turn = fitter.energy.prior.poses(frames[:, slots.CODE]), about(2, frames[:, slots.HEADING])
        pose[:, 0] = (Rotation.from_matrix(turn) * Rotation.from_rotvec(pose[:, 0])).as_rotvec()
        root_m = frames[:, slots.PLACE_M] + size * turn @ ROOT_M
        motion.joints_m[rows] = forward_kinematics(rest, pose, translation=root_m - rest[0])[0]
        motion.pose[rows], motion.camera_positions_m[rows] = pose, frames[:, slots.CAMERA_M]
        motion.camera_rotations[rows] = slots.camera_rotations(frames)
