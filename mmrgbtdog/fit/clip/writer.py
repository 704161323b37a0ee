"""The files of one fitted video."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmrgbtdog.body.export import coloured_mesh, rig
from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.fit.clip.excerpt import Excerpt
from mmrgbtdog.fit.clip.overlay import MotionOverlay
from mmrgbtdog.fit.coat import CoatReader
from mmrgbtdog.fit.evidence import Evidence, UnfittableError
from mmrgbtdog.fit.measurements import measure
from mmrgbtdog.fit.motion import SUFFIX, Motion, write_motion
from mmrgbtdog.fit.result import Fit, Projection
from mmrgbtdog.io.bvh_writer import write_bvh
from mmrgbtdog.io.gltf import Animation, write_gltf
from mmrgbtdog.io.tables import write_table
from mmrgbtdog.io.video_masks import PartMasks
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.jobs.prefetch import prefetch
from mmrgbtdog.jobs.streaming import frame_by_frame
from mmrgbtdog.metrics.masks import on_dog

# What follows a video's name.
DOG_ENDINGS = (SUFFIX, ".glb", ".bvh", ".measurements.csv")
OVERLAY_ENDING = ".fit.overlay.mp4"
_COAT_VIEWS = 8


def write_results(
    stem: Path,
    video: Excerpt,
    parts: Path,
    motions: Sequence[Motion],
    model: BodyModel,
    meshes: bool,
    overlay: bool,
) -> None:
    """Write the files whose names start with `stem`. `parts` holds the video's part masks, if any."""
    reader = CoatReader(model) if meshes or overlay else None
    coats = []
    for motion in motions:
        arrays, glb, bvh, table = (Path(f"{stem}.{motion.name}{ending}") for ending in DOG_ENDINGS)
        write_motion(arrays, motion)
        if motion.true_scale:
            write_table(table, ("measure", "length_m"), measure(model, motion.rest_vertices).items())
        if reader:
            coats.append(reader.of_views(_coat_views(video, parts, motion, model)).texels)
        if meshes:
            animation, first = (
                Animation(motion.time_s, motion.joints_m[:, 0], motion.pose),
                motion.present.argmax(),
            )
            skeleton = rig(
                model, motion.rest_vertices, motion.pose[first], motion.joints_m[first, 0], fine=True
            )
            write_gltf(
                glb, coloured_mesh(model, motion.rest_vertices, coats[-1], fine=True), skeleton, animation
            )
            write_bvh(bvh, skeleton, animation)
    if overlay:
        draw, count = MotionOverlay(model, motions, coats), len(motions[0].frames)

        def pictures() -> Generator[tuple[float, np.ndarray], None, None]:
            for frame in tqdm(
                islice(video.frames(), count), "overlay", count, unit="frame", leave=False, disable=None
            ):
                yield frame.time_s * video.slow_motion, draw(frame.index, frame.rgb)

        with frame_by_frame(), prefetch(pictures()) as timed:
            write_video(Path(f"{stem}{OVERLAY_ENDING}"), timed)


def _coat_views(
    video: Excerpt, parts: Path, motion: Motion, model: BodyModel
) -> Iterator[tuple[np.ndarray, Fit, Projection]]:
    """The clearest frame of each part of the clip, as the fit of a photo."""
    quality, present = np.nansum(motion.keypoint_scores, 1), np.flatnonzero(motion.present)
    chosen = {rows[quality[rows].argmax()] for rows in np.array_split(present, _COAT_VIEWS) if rows.size}
    for frame in islice(video.frames(), max(chosen) + 1):
        if (row := frame.index) in chosen and parts.exists():
            with PartMasks(parts) as masks:
                silhouette = on_dog(masks.frame(row, motion.column))
            with suppress(UnfittableError):
                evidence = Evidence(motion.keypoints[row], motion.keypoint_scores[row], silhouette)
                translation_m = motion.joints_m[row, 0] - model.rest_joints(motion.rest_vertices)[0]
                placing = motion.pose[row], np.zeros(3), translation_m
                fit = Fit(motion.shape, motion.rest_vertices, *placing, 0, motion.camera(row), evidence)
                yield frame.rgb, fit, fit.project(model)
