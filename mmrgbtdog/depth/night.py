"""`mmrgbtdog kennel`: from recordings to `segments.csv`, an overlay video, the dog's track and the report.

Three threads share the work: one reads the next chunk, one detects, and one writes the chunk
before, as one of the `NightChunkStore`.
"""

import shutil
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tqdm import tqdm

from mmrgbtdog.depth.best.estimator import BestModel
from mmrgbtdog.depth.checkpoint import model_path
from mmrgbtdog.depth.chunk_store import NightChunkStore, cloud_name
from mmrgbtdog.depth.chunks import Position, open_recordings, read_night
from mmrgbtdog.depth.models import DEFAULT_MODEL, load_model, scene_model_path
from mmrgbtdog.depth.observation import KennelModel
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.depth.ssvm.estimator import SsvmModel
from mmrgbtdog.io.depth_recording import DepthRecording
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.open3d_files import import_open3d
from mmrgbtdog.io.segments import write_segments
from mmrgbtdog.io.video_writer import join_videos
from mmrgbtdog.jobs.digest import digest
from mmrgbtdog.jobs.job import Job
from mmrgbtdog.jobs.streaming import frame_by_frame
from mmrgbtdog.report.footage import overlay_footage
from mmrgbtdog.report.job import camera_jobs
from mmrgbtdog.report.request import ReportOptions, ReportRequest, read_request
from mmrgbtdog.report.writer import write_report
from mmrgbtdog.timeline.result import CameraTimeline, PlacedRecording
from mmrgbtdog.timeline.settle import settle_timeline
from mmrgbtdog.timeline.sources import depth_source
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.settings import Settings, read_settings
from mmrgbtdog.welfare.track import TRACK_NAME, read_track, write_track

if TYPE_CHECKING:
    from typing_extensions import Unpack

_SEGMENTS, _OVERLAY = "segments.csv", "overlay.mp4"


class NightResult(NamedTuple):
    """`skipped` says what could not be read. `floorless` are recordings in which no dog could be sought.

    The frames are those of all cameras, and `folders` hold each one's results.
    """

    frames: int
    frames_with_dog: int
    skipped: list[str]
    floorless: list[Path]
    folders: list[Path]


def analyse_night(
    recordings: Paths,
    out: str | Path,
    model: str | Path = DEFAULT_MODEL,
    camera: str | Path | None = None,
    overlay: bool = True,
    clouds: Collection[int] = (),
    overwrite: bool = False,
    settings: Settings | str | Path | None = None,
    request: ReportRequest | None = None,
    tell: Callable[[str], object] | None = None,
    **report_options: "Unpack[ReportOptions]",
) -> NightResult:
    """`mmrgbtdog kennel`: find a dog's body in depth recordings, and report how it spent the night.

    Args:
        recordings: `.bag`, `.db3` or `.mkv` files, folders of 16-bit PNGs, or a folder of those.
        out: The folder for `segments.csv`, `overlay.mp4`, `track.npz` and the report. Several cameras get a
            folder each in it.
        model: "best", "ssvm", or a file from training.
        camera: A `camera.json` to use in place of the recordings' own intrinsics and unit.
        overlay: Write the video, from which the report's clips are cut.
        clouds: Frames to write as point clouds too. This needs Open3D.
        overwrite: Replace earlier results, once the new ones are complete.
        settings, request, tell, report_options: As for `make_report`.

    Returns:
        How many frames there were, how many had a dog, what was skipped, and each camera's folder.

    Example:
        `mmrgbtdog.analyse_night("pen", "night", name="Rex", start="22:00")`
    """
    paths, request = as_paths(recordings), read_request(report_options, request)
    settings = read_settings(Path(settings)) if isinstance(settings, str | Path) else settings
    loaded = load_model(model)
    if clouds:
        import_open3d()
    opened, unread = open_recordings(paths, Path(camera) if camera else None)
    timeline = settle_timeline([*map(depth_source, opened)], request.hints, request.start, unread)
    by_path, nights = {recording.path: recording for recording in opened}, []
    options = {"weights": digest(model_path(model)), "overlay": overlay, "clouds": sorted(clouds)}
    if isinstance(loaded, BestModel):
        options["scene network"] = digest(scene_model_path())
    with camera_jobs(
        timeline,
        Path(out),
        request,
        settings,
        tell,
        results=[_SEGMENTS, *[_OVERLAY] * overlay, *map(cloud_name, clouds)],
        patterns=[_OVERLAY, "frame_*.ply"],
        job_settings=options,
        inputs=paths,
        overwrite=overwrite,
    ) as parts:
        for part in parts:
            own = [by_path[place.path] for place in part.camera.recordings]
            nights.append(_analyse(part.job, part.camera, own, loaded, overlay, clouds, timeline.skipped))
            track = read_track(part.job.folder / TRACK_NAME)
            footage = overlay_footage(part.job.folder / _OVERLAY, track.times_s())
            write_report(part.job.folder, measure(track, part.settings), part.request, footage)
    return NightResult(
        sum(night.frames for night in nights),
        sum(night.frames_with_dog for night in nights),
        [*timeline.skipped, *(line for night in nights for line in night.skipped)],
        [path for night in nights for path in night.floorless],
        [part.job.out for part in parts],
    )


def _analyse(
    job: Job,
    camera: CameraTimeline,
    opened: Sequence[DepthRecording],
    model: KennelModel,
    overlay: bool,
    clouds: Collection[int],
    unread: Sequence[str],
) -> NightResult:
    """Write one camera's segments, overlay, clouds and track."""
    sources = [(each.files, each.camera.matrix, each.metres_per_unit) for each in opened]
    scratch = job.step("night", sources, [place.start_s for place in camera.recordings]).scratch
    store = NightChunkStore(scratch, WorkingView(opened[0]).camera if overlay else None, clouds)
    with frame_by_frame():
        _detect_all(opened, camera.recordings, model, store)

    folder, chunks = job.folder, list(store.journal)
    write_segments(folder / _SEGMENTS, store.rows(opened))
    frames, with_dog = (sum(chunk[key] for chunk in chunks) for key in ("frames", "with_dog"))
    if overlay and frames:
        join_videos(folder / _OVERLAY, store.clips())
    skipped = [problem for chunk in chunks for problem in chunk["problems"]]
    for number in clouds:
        if any(number in chunk["clouds"] for chunk in chunks):
            shutil.copyfile(scratch / cloud_name(number), folder / cloud_name(number))
        else:
            skipped.append(f"the cloud of frame {number}: there is no such frame, or it has no readings.")
    floored = {chunk["after"]["recording"] for chunk in chunks if chunk["has_floor"]}
    floorless = [recording.path for index, recording in enumerate(opened) if index not in floored]
    cautions = [*camera.cautions, *_cautions(model, [*unread, *skipped], floorless)]
    clock_s = camera.clock_s and camera.clock_s - opened[0].first_s
    write_track(folder / TRACK_NAME, store.track(clock_s, cautions))
    return NightResult(frames, with_dog, skipped, floorless, [job.out])


def _cautions(model: KennelModel, skipped: Sequence[str], floorless: Sequence[Path]) -> list[str]:
    """What the reader of the report, who has not seen the command's messages, needs to know."""
    cautions = [
        f"No floor, and so no dog, was found in {path.name}. From overhead, the pen may have been empty, "
        "or the dog may have lain still throughout."
        for path in floorless
    ]
    if skipped:
        cautions.append(f"Something was left out: {skipped[0]}" + " There was more." * (len(skipped) > 1))
    if isinstance(model, SsvmModel):
        cautions.append(
            "The ssvm model does not tell people or other dogs from the dog, and its postures are rough."
        )
    return cautions


def _detect_all(
    recordings: Sequence[DepthRecording],
    places: Sequence[PlacedRecording],
    model: KennelModel,
    store: NightChunkStore,
) -> None:
    done = list(store.journal)
    at = Position(**done[-1]["after"]) if done else Position()
    estimator = None
    if at.frame:
        carried = store.arrays(len(done) - 1, "estimator.npz")
        estimator = model.start(WorkingView(recordings[at.recording]).camera, carried)
    counts = [recording.frame_count or 0 for recording in recordings]
    chunks, index = read_night(recordings, places, at), len(done)
    with (
        ThreadPoolExecutor(2) as pool,
        tqdm(
            total=sum(counts) if all(counts) else None,
            initial=at.frame_offset + at.frame,
            unit="frame",
            disable=None,
        ) as bar,
    ):
        reading, writing = pool.submit(lambda: next(chunks, None)), None
        while chunk := reading.result():
            reading = pool.submit(lambda: next(chunks, None))
            estimator = estimator if estimator and chunk.frames else model.start(chunk.view.camera, {})
            seen = estimator.observe(chunk.frames) if chunk.frames else []
            if writing:
                writing.result()
            writing = pool.submit(store.add, index, chunk, seen, estimator.pen, estimator.arrays())
            estimator, index = estimator if chunk.frames else None, index + 1
            bar.update(len(chunk.frames))
        if writing:
            writing.result()
