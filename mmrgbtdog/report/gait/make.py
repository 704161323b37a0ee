"""Tracks, fits and measures each clip as a step of one job, then reports them together."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmrgbtdog.errors import InputError
from mmrgbtdog.fit.clip.excerpt import Excerpt, check_range
from mmrgbtdog.fit.clip.steps import VideoFitting
from mmrgbtdog.fit.motion import SUFFIX, Motion, write_motion
from mmrgbtdog.gait.measures import measure_gait
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.video import UnreadableVideoError
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.step import Step
from mmrgbtdog.predict.inputs import name_files
from mmrgbtdog.predict.predictor import Predictor
from mmrgbtdog.predict.videos import by_csv_name
from mmrgbtdog.report.gait.filmstrip import draw_filmstrip
from mmrgbtdog.report.gait.page import write_page
from mmrgbtdog.report.gait.summary import PAGE_NAME, SUMMARY_NAME, write_summary
from mmrgbtdog.report.gait.tables import TABLE_FILES, write_tables

MAX_FRAMES = 20_000
_CLIPS = "gait_clips"

TimeRange = tuple[float, float | None, float]


def analyse_gait(
    videos: Paths,
    out: str | Path,
    *,
    start_s: float | Sequence[float] = 0,
    end_s: float | Sequence[float | None] | None = None,
    slow_motion: float | Sequence[float] = 1,
    known_length: str | None = None,
    model: str | Path | Predictor = "fast",
    device: str | None = None,
    overwrite: bool = False,
) -> list[str]:
    """`mmrgbtdog gait`: measure the strides of a dog that is filmed from the side.

    Args:
        videos: One or more videos or folders. The page sets them side by side in this order.
        out: The folder for `gait.html`, `gait.json` and the tables.
        start_s, end_s: The part to measure, in seconds as the file plays: one value, or one for each video.
        slow_motion: How many times slower than life the video plays: one value, or one for each video.
        known_length: The height at the withers, such as "57cm", or another length as for `fit_videos`.
            Without it, lengths are given in withers heights alone.
        model: It tracks the dog: "fast", "accurate", a `.pth` or `.onnx` file, or a `Predictor`.
        device: Where to track: "cpu", "cuda" or "cuda:N". By default, CUDA when it is there.
        overwrite: Replace earlier results, once the new ones are complete.

    Returns:
        A line for each video that was skipped, in whole or in part.

    Example:
        `mmrgbtdog.analyse_gait(["before.mp4", "after.mp4"], "gait", known_length="57cm")`
    """
    paths, out = as_paths(videos), Path(out)
    photos, found = name_files(paths, out)
    skipped = [
        f"{path}: not a video. Gait is measured on a clip."
        for path in paths
        if path.absolute() in photos.values()
    ]
    if not (named := by_csv_name(found)):
        raise InputError(skipped[0] if skipped else f"{paths[0]}: no video there. Give a clip of a walk.")
    ranges = _time_ranges(len(named), start_s=start_s, end_s=end_s, slow_motion=slow_motion)
    excerpts = _open(named, ranges, skipped)
    fitting = VideoFitting.of(known_length=known_length, model=model, device=device)

    scope = {"results": [PAGE_NAME, SUMMARY_NAME, *TABLE_FILES.values()], "patterns": [f"{_CLIPS}/**/*"]}
    settings = fitting.settings | {"time range": ranges}
    with Job(out, "gait", settings=settings, inputs=paths, overwrite=overwrite, **scope) as job:  # type: ignore[arg-type]
        dogs = []
        for name, (excerpt, time_range) in excerpts.items():
            its_fitting = replace(fitting, time_range=time_range)
            try:
                tracks = its_fitting.track(job, excerpt, f"{_CLIPS}/{name}")
            except UnreadableVideoError as error:
                skipped.append(str(error))
                continue
            if not (step := job.step(name.removesuffix(".csv"), tracks.key)).done:
                step.finish(
                    _measure(excerpt, _walkers(its_fitting.fit(excerpt, tracks, step), fitting), step)
                )
                shutil.rmtree(step.scratch)
            skipped += [f"part of {tracks.value}"] if tracks.value else []
            dogs += step.value
        if not dogs:
            raise InputError(skipped[-1])
        clips, filmstrips = zip(*dogs, strict=True)
        _shorten_names(clips)
        write_tables(job.folder, clips)
        write_page(job.folder, clips, filmstrips, skipped)
        write_summary(job.folder, clips)
        job.finish()
    return skipped


def _time_ranges(count: int, **options: Any) -> list[TimeRange]:
    columns = []
    for name, given in options.items():
        values = list(given) if isinstance(given, Sequence) else [given]
        if len(values) not in (1, count):
            videos = "1 video" if count == 1 else f"{count} videos"
            raise InputError(f"`{name}` has {len(values)} values for {videos}. Give one, or one for each.")
        columns.append(values * (count // len(values)))
    ranges = list(zip(*columns, strict=True))
    for time_range in ranges:
        check_range(*time_range)
    return ranges


def _open(
    videos: dict[str, Path], ranges: Sequence[TimeRange], skipped: list[str]
) -> dict[str, tuple[Excerpt, TimeRange]]:
    """Every video is opened before any is tracked, so that a mistake is told at once."""
    excerpts = {}
    for (name, path), time_range in zip(videos.items(), ranges, strict=True):
        try:
            excerpt = Excerpt(path, *time_range)
        except InputError as error:
            skipped.append(str(error))
            continue
        if (excerpt.expected_frames or 0) > MAX_FRAMES:
            raise InputError(
                f"{path}: over {MAX_FRAMES:,} frames. Choose the walk with `start_s` and `end_s`."
            )
        excerpts[name] = excerpt, time_range
    if not excerpts:
        raise InputError(skipped[-1])
    return excerpts


def _walkers(motions: Sequence[Motion], fitting: VideoFitting) -> list[Motion]:
    """The dogs that can be measured or, failing that, the most seen. The known length is the first one's."""
    if len(motions) < 2:
        return list(motions)
    walkers = [motion for motion in motions if not measure_gait(motion)["reason"]] or motions[:1]
    return [fitting.sized(walkers[0]), *walkers[1:]]


def _measure(video: Excerpt, motions: Sequence[Motion], step: Step) -> list[tuple[dict[str, Any], list]]:
    """The entry and the filmstrip of each dog, or one entry that says that there is none."""
    dogs = [(motion, measure_gait(motion)) for motion in list[Motion | None](motions) or [None]]
    entries = []
    for motion, gait in dogs:
        if motion:
            write_motion(step.folder / _CLIPS / f"{step.name}.{motion.name}{SUFFIX}", motion)
        about = {
            "name": f"{step.name}, {gait['dog']}" if len(dogs) > 1 else step.name,
            "video": str(video.path.resolve()),
            "start_s": video.start_s,
            "end_s": video.end_s if video.end_s < float("inf") else None,
        }
        clip = about | gait | {"slow_motion": video.slow_motion}
        entries.append((clip, draw_filmstrip(video, motion, clip) if motion else []))
    return entries


def _shorten_names(clips: Sequence[dict[str, Any]]) -> None:
    """Folders stay in the names only if they tell the clips apart."""
    names = [clip["name"].rpartition("/")[2] for clip in clips]
    if len(set(names)) == len(names):
        for clip, name in zip(clips, names, strict=True):
            clip["name"] = name
