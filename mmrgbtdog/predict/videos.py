"""`mmrgbtdog predict` for videos: tracks, times, part masks and overlays for each."""

import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.io.video import UnreadableVideoError, Video
from mmrgbtdog.io.video_masks import write_part_masks
from mmrgbtdog.io.video_tracks import tracks_files, write_info, write_keypoints, write_times
from mmrgbtdog.io.video_writer import join_videos
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.step import Step
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.tracking import passes
from mmrgbtdog.predict.tracking.chunk_store import VideoChunkStore
from mmrgbtdog.predict.tracking.identities import identify
from mmrgbtdog.predict.tracking.left_right import left_right_groups
from mmrgbtdog.predict.tracking.tracker import MAX_DOGS
from mmrgbtdog.shard import share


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
    """Write one video's tracks, under a name of your choice.

    Args:
        video: The video.
        csv_path: The CSV to write. The times, the part masks and the overlays go beside it.
        predictor: By default, one with the "fast" model.
        keypoints, max_dogs, overwrite: As for `predict_files`.
        overlay: Draw the overlay videos: one with the parts, and one of the skeleton alone.
        pen: The camera is fixed, so no network need run while the dog's part of the picture is still.

    Returns:
        None or, for a partly damaged video, a line that says so.

    Example:
        `mmrgbtdog.track_video("walk.mp4", "walk.csv", max_dogs=1)`
    """
    opened, out, name = Video(video), Path(csv_path).parent, Path(csv_path).name
    tracking = VideoTracking(predictor or Predictor(), keypoints, overlay, max_dogs, pen)
    results, settings = result_names([name]), tracking.settings
    with Job(out, name, results=results, settings=settings, inputs=[opened.path], overwrite=overwrite) as job:
        if not (step := _video_step(job, name, opened.path)).done:
            tracking.track(opened, step)
        damage = step.value
        job.finish()
    return damage


def by_csv_name(videos: Mapping[str, Path]) -> dict[str, Path]:
    """Videos by their CSVs' names. The video's suffix stays only where results would collide."""

    def files(csv_name: str) -> list[str]:
        return [name.casefold() for name in result_names([csv_name])]  # Many file systems ignore case.

    names = {video: PurePosixPath(video).with_suffix(".csv").as_posix() for video in videos}
    for rename in ("{video}.csv", "{video}.{place}.csv"):
        uses = Counter(file for name in names.values() for file in files(name))
        for place, video in enumerate(videos, 1):
            if any(uses[file] > 1 for file in files(names[video])):
                names[video] = rename.format(video=video, place=place)
    return {names[video]: path for video, path in videos.items()}


def result_names(csv_names: Iterable[str]) -> list[str]:
    """All the files that go with these CSVs."""
    return [file.as_posix() for name in csv_names for file in tracks_files(Path(name))]


def _video_step(job: Job, csv_name: str, video: Path) -> Step:
    return job.step(csv_name, video, str(video.resolve()))  # The tracks record where their video is.


@dataclass(frozen=True)
class VideoTracking:
    """How videos are tracked. Each is a step of a job, named by its CSV, whose value is its `damage`."""

    predictor: Predictor
    keypoints: str | None = None
    overlay: bool = False
    max_dogs: int | None = None
    pen: bool = False

    def __post_init__(self) -> None:
        if self.max_dogs is not None and not 1 <= self.max_dogs <= MAX_DOGS:
            raise InputError(f"`max_dogs` is {self.max_dogs}. Give 1 to {MAX_DOGS}.")

    @property
    def settings(self) -> dict[str, Any]:
        network = self.predictor.network
        return {
            "weights": self.predictor.fingerprint,
            "keypoints": network.output_set(self.keypoints).title,
            "overlays": self.overlay,
            "max_dogs": self.max_dogs,
            "pen": self.pen or None,
        }

    def track_all(self, job: Job, videos: Mapping[str, Path]) -> tuple[Sequence[Step], list[str]]:
        """The steps of the job's share of `by_csv_name`, and a line for each video lost, even in part."""
        steps, skipped = [], []
        for name in share(list(videos), job.shard):
            steps.append(step := _video_step(job, name, videos[name]))
            if not step.done:
                try:
                    video = Video(videos[name])
                except InputError as error:
                    skipped.append(str(error))
                    continue
                try:
                    self.track(video, step)
                except UnreadableVideoError as error:
                    skipped.append(str(error))
        return steps, skipped + [f"part of {step.value}" for step in steps if step.done and step.value]

    def track(self, video: Video, step: Step) -> None:
        network, files = self.predictor.network, tracks_files(step.folder / step.name)
        keypoint_set, store = network.output_set(self.keypoints), VideoChunkStore(step.scratch)

        passes.predict_pass(video, self.predictor, store, self.pen)
        times_s = store.times_s()
        individuals = identify(store.tracklets(), times_s, self.max_dogs or MAX_DOGS)
        frames, dogs = len(times_s), max(len(individuals), 1)
        passes.postprocess_pass(store, times_s, individuals, left_right_groups(network.mirror))
        if self.overlay:
            passes.overlay_pass(video, store, frames, keypoint_set, named=dogs > 1)

        write_times(files.times, times_s)
        blocks = passes.keypoint_blocks(store, frames, dogs, keypoint_set.indices)
        write_keypoints(files.keypoints, keypoint_set.names, dogs, blocks)
        if network.recipe.trained_silhouette:
            write_part_masks(files.parts, frames, video.width, video.height, passes.masks(store, frames))
        for path, kind in ((files.overlay, "mp4"), (files.skeleton, "skeleton.mp4")) if self.overlay else ():
            join_videos(path, ((store.path(i, kind), times_s[span]) for i, span in store.spans(frames)))
        info = {
            "description": "model-labelled by mmrgbtdog predict",
            "video": str(video.path.resolve()),
            "created": video.created,
            "width": video.width,
            "height": video.height,
            "frames": frames,
            "dogs": len(individuals),
            "unclear_sides": passes.unclear_sides(store, times_s, len(individuals)),
            "weights": network.fingerprint,
            "damage": store.damage,
        }
        write_info(files.info, info)
        step.finish(store.damage)
        shutil.rmtree(step.scratch)
