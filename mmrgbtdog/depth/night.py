"""`mmrgbtdog kennel`: from recordings to `segments.csv`, an overlay video, the dog's track and the report.

Three threads share the work: one reads the next chunk, one detects, and one writes the chunk
before, as one of the `NightChunkStore`.
"""

import shutil
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from mmrgbtdog import __version__
from mmrgbtdog.depth.checkpoint import model_path
from mmrgbtdog.depth.chunk_store import NightChunkStore
from mmrgbtdog.depth.models import DEFAULT_MODEL, load_model
from mmrgbtdog.depth.observation import KennelModel
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.depth.ssvm.estimator import SsvmModel
from mmrgbtdog.depth.timeline import Position, open_night, read_night
from mmrgbtdog.io.depth_recording import DepthRecording
from mmrgbtdog.io.open3d_files import import_open3d
from mmrgbtdog.io.segments import write_segments
from mmrgbtdog.io.video_writer import join_videos
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.jobs.streaming import frame_by_frame
from mmrgbtdog.report.footage import overlay_footage
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.writer import REPORT_FILES, write_report
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.track import TRACK_NAME, read_track, write_track


class NightResult(NamedTuple):
    """`skipped` says what could not be read. `floorless` are recordings in which no dog could be sought."""

    frames: int
    frames_with_dog: int
    skipped: list[str]
    floorless: list[Path]


def analyse_night(
    recordings: Sequence[Path],
    out_dir: Path,
    model: str | Path = DEFAULT_MODEL,
    camera: Path | None = None,
    overlay: bool = True,
    clouds: Collection[int] = (),
    overwrite: bool = False,
    settings: Settings | None = None,
    request: ReportRequest | None = None,
) -> NightResult:
    """Write `segments.csv`, `overlay.mp4`, `track.npz`, the report and each of `clouds` into `out_dir`."""
    loaded = load_model(model)
    if clouds:
        import_open3d()
    opened, skipped = open_night(recordings, camera)
    job = {
        "version": __version__,
        "recordings": [
            (
                r.path.resolve(),
                r.frame_count or r.path.stat().st_size,
                r.camera.matrix.tolist(),
                r.metres_per_unit,
            )
            for r in opened
        ],
        "model": (model_path(model).resolve(), model_path(model).stat().st_mtime_ns),
        "overlay": overlay,
        "clouds": sorted(clouds),
    }
    results = [
        "segments.csv",
        "overlay.mp4",
        TRACK_NAME,
        *REPORT_FILES,
        *(f"frame_{number}.ply" for number in clouds),
    ]
    journal = Journal(out_dir, job, results, overwrite)
    store = NightChunkStore(out_dir, journal, WorkingView(opened[0]).camera if overlay else None, clouds)
    with frame_by_frame():
        _detect_all(opened, loaded, store)

    write_segments(journal.folder / "segments.csv", store.rows(opened))
    frames, with_dog = (sum(item[key] for item in journal) for key in ("frames", "with_dog"))
    if overlay and frames:
        join_videos(journal.folder / "overlay.mp4", store.clips())
    skipped += [problem for item in journal for problem in item["problems"]]
    written = {number for item in journal for number in item["clouds"]}
    skipped += [
        f"--cloud {number}: there is no such frame, or it has no readings."
        for number in clouds
        if number not in written
    ]
    floored = {item["after"]["recording"] for item in journal if item["has_floor"]}
    floorless = [recording.path for index, recording in enumerate(opened) if index not in floored]
    cautions = _cautions(loaded, opened, skipped, floorless)
    write_track(journal.folder / TRACK_NAME, store.track(opened[0].clock_s, cautions))
    track = read_track(journal.folder / TRACK_NAME)
    footage = overlay_footage(journal.folder / "overlay.mp4", track.times_s())
    write_report(journal.folder, measure(track, settings), request, footage)
    journal.finish()
    if not (overlay and frames):
        (out_dir / "overlay.mp4").unlink(missing_ok=True)
    shutil.rmtree(store.folder)
    return NightResult(frames, with_dog, skipped, floorless)


def _cautions(
    model: KennelModel, opened: Sequence[DepthRecording], skipped: Sequence[str], floorless: Sequence[Path]
) -> list[str]:
    """What the reader of the report, who has not seen the command's messages, needs to know."""
    cautions = [f"No floor was found in {path.name}, so no dog was looked for there." for path in floorless]
    if len(opened) > 1 and not all(recording.clock_s for recording in opened):
        cautions.append(
            f"The {len(opened)} recordings do not all tell the time, so they follow one another "
            "in the order given. Any breaks between them can be missing from the times."
        )
    if skipped:
        cautions.append(f"Something was left out: {skipped[0]}" + " There was more." * (len(skipped) > 1))
    if isinstance(model, SsvmModel):
        cautions.append(
            "The ssvm model does not tell people or other dogs from the dog, and its postures are rough."
        )
    return cautions


def _detect_all(recordings: Sequence[DepthRecording], model: KennelModel, store: NightChunkStore) -> None:
    done = list(store.journal)
    at = Position(**done[-1]["after"]) if done else Position()
    estimator = None
    if at.frame:
        with np.load(store.path(len(done) - 1, "estimator.npz")) as arrays:
            estimator = model.start(WorkingView(recordings[at.recording]).camera, dict(arrays))
    counts = [recording.frame_count or 0 for recording in recordings]
    chunks, index = read_night(recordings, at), len(done)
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
