"""`mmrgbtdog predict` for videos: tracks, times, part masks and an overlay for each."""

import shutil
from pathlib import Path

from mmrgbtdog import __version__
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video import Video
from mmrgbtdog.io.video_masks import write_part_masks
from mmrgbtdog.io.video_tracks import tracks_files, write_info, write_keypoints, write_times
from mmrgbtdog.io.video_writer import join_videos
from mmrgbtdog.jobs.journal import protect_result
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking import passes
from mmrgbtdog.predict.tracking.chunk_store import VideoChunkStore
from mmrgbtdog.predict.tracking.identities import identify
from mmrgbtdog.predict.tracking.left_right import left_right_groups
from mmrgbtdog.predict.tracking.tracker import MAX_DOGS


def track_video(
    video: Path | str,
    csv_path: Path | str,
    predictor: Predictor | None = None,
    keypoints: str | None = None,
    overlay: bool = True,
    max_dogs: int | None = None,
    overwrite: bool = False,
    pen: bool = False,
) -> str | None:
    """Write one video's tracks to `csv_path` and its other files beside it, continuing an interrupted run.

    `overwrite` starts again. `pen` says that the camera is fixed on a dog's pen, as `report` assumes.
    Returns None or, for a video that is partly damaged, a line that says so.
    """
    work = work_folder(Path(csv_path))
    if overwrite:
        shutil.rmtree(work, ignore_errors=True)
    else:
        protect_tracks(Path(csv_path))
    damage = write_tracks(
        Video(video), Path(csv_path), predictor or Predictor(), keypoints, overlay, max_dogs, pen
    )
    shutil.rmtree(work)
    return damage


def work_folder(csv_path: Path) -> Path:
    return csv_path.with_name(f".{csv_path.name}.work")


def protect_tracks(csv_path: Path) -> None:
    """Refuse to write over a video's results, unless an interrupted run was already doing so."""
    for path in tracks_files(csv_path):
        protect_result(path, work_folder(csv_path).exists())


def check_max_dogs(max_dogs: int | None) -> None:
    if max_dogs is not None and not 1 <= max_dogs <= MAX_DOGS:
        raise InputError(f"--max-dogs is {max_dogs}. Give 1 to {MAX_DOGS}.")


def write_tracks(
    video: Video,
    csv_path: Path,
    predictor: Predictor,
    keypoints: str | None,
    overlay: bool,
    max_dogs: int | None,
    pen: bool,
) -> str | None:
    """`track_video` with no guard on earlier results. The caller removes `work_folder(csv_path)`."""
    check_max_dogs(max_dogs)
    network, files, stamp = predictor.network, tracks_files(csv_path), video.path.stat()
    keypoint_set = network.output_set(keypoints)
    settings = {
        "version": __version__,
        "weights": network.fingerprint,
        "keypoints": keypoints,
        "dogs": max_dogs,
        "pen": pen,
    }
    # A video that has changed since the interruption starts again.
    store = VideoChunkStore(work_folder(csv_path) / f"{stamp.st_size}-{stamp.st_mtime_ns}", settings)

    passes.predict_pass(video, predictor, store, pen)
    times_s = store.times_s()
    individuals = identify(store.tracklets(), times_s, max_dogs or MAX_DOGS)
    frames, dogs = len(times_s), max(len(individuals), 1)
    passes.postprocess_pass(store, times_s, individuals, left_right_groups(network.mirror))
    if overlay:
        passes.overlay_pass(video, store, frames, keypoint_set, named=dogs > 1)

    for stale in (files.info, files.parts, files.overlay):
        stale.unlink(missing_ok=True)
    write_times(files.times, times_s)
    write_keypoints(
        files.keypoints,
        keypoint_set.names,
        dogs,
        passes.keypoint_blocks(store, frames, dogs, keypoint_set.indices),
    )
    if network.recipe.trained_silhouette:
        write_part_masks(files.parts, frames, video.width, video.height, passes.masks(store, frames))
    if overlay:
        join_videos(files.overlay, ((store.path(i, "mp4"), times_s[span]) for i, span in store.spans(frames)))
    info = {
        "description": "model-labelled by mmrgbtdog predict",
        "video": str(video.path.resolve()),
        "created": video.created,
        "width": video.width,
        "height": video.height,
        "frames": frames,
        "dogs": len(individuals),
        "weights": network.fingerprint,
        "damage": store.damage,
    }
    write_info(files.info, info)
    return store.damage
