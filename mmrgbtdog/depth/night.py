"""`mmrgbtdog kennel`: from recordings to `segments.csv`, an overlay video, the dog's track and the report.

Three threads share the work: one reads the next stretch, one detects, and one writes the stretch
before. Each finished stretch is kept as a piece on disk, so memory is flat and a killed run resumes.
"""

import shutil
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from mmrgbtdog import __version__
from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.checkpoint import model_path
from mmrgbtdog.depth.floor_track import body_length_m, camera_moved, track_arrays, with_cuts
from mmrgbtdog.depth.models import DEFAULT_MODEL, load_model
from mmrgbtdog.depth.observation import KennelModel, Observation
from mmrgbtdog.depth.overlay import draw_overlay
from mmrgbtdog.depth.pen import Pen
from mmrgbtdog.depth.ssvm_watcher import SsvmModel
from mmrgbtdog.depth.timeline import Position, Stretch, open_night, read_night
from mmrgbtdog.depth.view import WorkingView
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.depth_recording import DepthRecording
from mmrgbtdog.io.journal import Journal
from mmrgbtdog.io.open3d_files import import_open3d, write_point_cloud
from mmrgbtdog.io.segments import SegmentRow, write_segments
from mmrgbtdog.io.video_writer import join_videos, write_video
from mmrgbtdog.report.footage import overlay_footage
from mmrgbtdog.report.request import ReportRequest
from mmrgbtdog.report.writer import REPORT_FILES, write_report
from mmrgbtdog.welfare.analysis import measure
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.track import TRACK_NAME, Track, read_track, write_track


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
    pieces = _Pieces(out_dir, journal, WorkingView(opened[0]).camera if overlay else None, clouds)
    # BLAS threads would spin on the core that decoding needs.
    with threadpool_limits(1):
        _detect_all(opened, loaded, pieces)

    write_segments(journal.folder / "segments.csv", pieces.rows(opened))
    frames, with_dog = (sum(item[key] for item in journal) for key in ("frames", "with_dog"))
    if overlay and frames:
        join_videos(journal.folder / "overlay.mp4", pieces.clips())
    skipped += [problem for item in journal for problem in item["problems"]]
    written = {number for item in journal for number in item["clouds"]}
    skipped += [
        f"--cloud {number}: there is no such frame, or it has no readings."
        for number in clouds
        if number not in written
    ]
    floored = {item["after"]["recording"] for item in journal if item["has_floor"]}
    floorless = [recording.path for index, recording in enumerate(opened) if index not in floored]
    cautions = _cautions(loaded, skipped, floorless)
    write_track(journal.folder / TRACK_NAME, pieces.track(opened[0].clock_s, cautions))
    track = read_track(journal.folder / TRACK_NAME)
    footage = overlay_footage(journal.folder / "overlay.mp4", track.times_s())
    write_report(journal.folder, measure(track, settings), request, footage)
    journal.finish()
    if not (overlay and frames):
        (out_dir / "overlay.mp4").unlink(missing_ok=True)
    shutil.rmtree(pieces.folder)
    return NightResult(frames, with_dog, skipped, floorless)


def _cautions(model: KennelModel, skipped: Sequence[str], floorless: Sequence[Path]) -> list[str]:
    """What the reader of the report, who has not seen the command's messages, needs to know."""
    cautions = [f"No floor was found in {path.name}, so no dog was looked for there." for path in floorless]
    if skipped:
        cautions.append(f"Something was left out: {skipped[0]}" + " There was more." * (len(skipped) > 1))
    if isinstance(model, SsvmModel):
        cautions.append(
            "The ssvm model does not tell people or other dogs from the dog, and its postures are rough."
        )
    return cautions


def _detect_all(recordings: Sequence[DepthRecording], model: KennelModel, pieces: "_Pieces") -> None:
    done = list(pieces.journal)
    at = Position(**done[-1]["after"]) if done else Position()
    watcher = None
    if at.frame:
        with np.load(pieces.path(len(done) - 1, "watcher.npz")) as arrays:
            watcher = model.watch(WorkingView(recordings[at.recording]).camera, dict(arrays))
    counts = [recording.frame_count or 0 for recording in recordings]
    stretches, index = read_night(recordings, at), len(done)
    with (
        ThreadPoolExecutor(2) as pool,
        tqdm(
            total=sum(counts) if all(counts) else None,
            initial=at.frame_offset + at.frame,
            unit="frame",
            disable=None,
        ) as bar,
    ):
        reading, writing = pool.submit(lambda: next(stretches, None)), None
        while stretch := reading.result():
            reading = pool.submit(lambda: next(stretches, None))
            watcher = watcher if watcher and stretch.frames else model.watch(stretch.view.camera, {})
            seen = watcher.observe(stretch.frames) if stretch.frames else []
            if writing:
                writing.result()
            writing = pool.submit(pieces.add, index, stretch, seen, watcher.pen, watcher.arrays())
            watcher, index = watcher if stretch.frames else None, index + 1
            bar.update(len(stretch.frames))
        if writing:
            writing.result()


@dataclass
class _Pieces:
    """The finished stretches. `video_camera` gives the overlay's size, or is None for no overlay."""

    out_dir: Path
    journal: Journal
    video_camera: Camera | None
    clouds: Collection[int]

    @property
    def folder(self) -> Path:
        return self.out_dir / ".pieces"

    def path(self, index: int, kind: str) -> Path:
        return self.folder / f"{index}.{kind}"

    def add(
        self,
        index: int,
        stretch: Stretch,
        seen: Sequence[Observation],
        pen: Pen | None,
        carried: dict[str, np.ndarray],
    ) -> None:
        at, frames = stretch.after, stretch.frames
        numbers = np.array([frame.number for frame in frames]) + at.frame_offset
        times_s = np.array([frame.time_s for frame in frames]) + at.time_offset_s

        def picture(i: int, caption: str) -> np.ndarray:
            return draw_overlay(frames[i].depth_m, seen[i], caption)

        self.folder.mkdir(exist_ok=True)
        if frames:
            with atomic_path(self.path(index, "rows.npz")) as partial:
                np.savez(
                    partial,
                    numbers=numbers,
                    times_s=times_s,
                    segments=stretch.view.to_recording(np.array([one.segments for one in seen])),
                    segments_m=np.array([one.segments_m for one in seen]),
                    statuses=np.array([one.status for one in seen]),
                    **track_arrays(times_s, seen),
                )
            with atomic_path(self.path(index, "watcher.npz")) as partial:
                np.savez(partial, **carried)
            if self.video_camera:
                pictures = (picture(i, f"frame {numbers[i]}  {times_s[i]:.1f} s") for i in range(len(frames)))
                write_video(self.path(index, "mp4"), zip(times_s, pictures, strict=True))
        exported = [i for i, frame in enumerate(frames) if numbers[i] in self.clouds and frame.depth_m.any()]
        for i in exported:
            posed = (seen[i].blob or pen or stretch.view).camera
            write_point_cloud(
                self.journal.folder / f"frame_{numbers[i]}.ply", frames[i].depth_m, picture(i, ""), posed
            )
        self.journal.append(
            {
                "after": asdict(at),
                "frames": len(frames),
                "with_dog": sum(one.blob is not None for one in seen),
                "has_floor": pen is not None,
                "problems": stretch.problems,
                "clouds": numbers[exported].tolist(),
            }
        )
        self.path(index - 1, "watcher.npz").unlink(missing_ok=True)

    def _stored(self) -> Iterator[tuple[int, Position, dict[str, np.ndarray]]]:
        for index, item in enumerate(self.journal):
            if item["frames"]:
                with np.load(self.path(index, "rows.npz")) as arrays:
                    yield index, Position(**item["after"]), dict(arrays)

    def rows(self, recordings: Sequence[DepthRecording]) -> Iterator[SegmentRow]:
        for _, at, arrays in self._stored():
            columns = (arrays[name] for name in ("numbers", "times_s", "segments", "segments_m", "statuses"))
            for number, time_s, segments, segments_m, status in zip(*columns, strict=True):
                origin = {
                    "recording": recordings[at.recording].path,
                    "recording_frame": number - at.frame_offset,
                }
                tags = (origin if len(recordings) > 1 else {}) | {"status": status}
                seen_m = np.where(np.isnan(segments[..., :1]), np.nan, segments_m)
                yield SegmentRow(number, time_s, segments, tags, seen_m)

    def track(self, clock_s: float | None, cautions: list[str]) -> Track:
        if camera_moved(arrays for *_, arrays in self._stored()):
            cautions = [*cautions, "The camera was moved, so the map of the floor mixes different views."]
        return Track(
            lambda: with_cuts((at.recording, arrays) for _, at, arrays in self._stored()),
            "m",
            body_length_m(arrays for *_, arrays in self._stored()),
            clock_s,
            tuple(cautions),
        )

    def clips(self) -> Iterator[tuple[Path, np.ndarray]]:
        return ((self.path(index, "mp4"), arrays["times_s"]) for index, _, arrays in self._stored())
