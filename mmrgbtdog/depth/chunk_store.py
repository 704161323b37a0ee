"""The finished chunks of a night, kept on disk so that memory is flat and a killed run resumes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.chunks import Chunk, Position
from mmrgbtdog.depth.floor_track import body_length_m, camera_moved, track_arrays, with_cuts
from mmrgbtdog.depth.observation import Observation
from mmrgbtdog.depth.overlay import draw_overlay
from mmrgbtdog.depth.scene.pen import Pen
from mmrgbtdog.io.arrays import read_arrays, write_arrays
from mmrgbtdog.io.depth_recording import DepthRecording
from mmrgbtdog.io.open3d_files import write_point_cloud
from mmrgbtdog.io.segments import SegmentRow
from mmrgbtdog.io.video_writer import write_video
from mmrgbtdog.jobs.journal import Journal
from mmrgbtdog.welfare.track import Track


def cloud_name(frame: int) -> str:
    return f"frame_{frame}.ply"


class NightChunkStore:
    """In `folder`. `video_camera` gives the overlay's size, or is None for no overlay."""

    def __init__(self, folder: Path, video_camera: Camera | None, clouds: Collection[int]) -> None:
        self.folder, self.video_camera, self.clouds = folder, video_camera, clouds
        self.journal = Journal(folder / "chunks.jsonl")

    def path(self, index: int, kind: str) -> Path:
        return self.folder / f"{index}.{kind}"

    def add(
        self,
        index: int,
        chunk: Chunk,
        seen: Sequence[Observation],
        pen: Pen | None,
        carried: dict[str, np.ndarray],
    ) -> None:
        at, frames = chunk.after, chunk.frames
        numbers = np.array([frame.number for frame in frames]) + at.frame_offset
        times_s = np.array([frame.time_s for frame in frames]) + at.time_offset_s

        def picture(i: int, caption: str) -> np.ndarray:
            return draw_overlay(frames[i].depth_m, seen[i], caption)

        if frames:
            write_arrays(
                self.path(index, "rows.npz"),
                numbers=numbers,
                times_s=times_s,
                segments=chunk.view.to_recording(np.array([one.segments for one in seen])),
                segments_m=np.array([one.segments_m for one in seen]),
                statuses=np.array([one.status for one in seen]),
                **track_arrays(times_s, seen, [frame.depth_m for frame in frames]),
            )
            write_arrays(self.path(index, "estimator.npz"), **carried)
            if self.video_camera:
                pictures = (picture(i, f"frame {numbers[i]}  {times_s[i]:.1f} s") for i in range(len(frames)))
                write_video(self.path(index, "mp4"), zip(times_s, pictures, strict=True))
        exported = [i for i, frame in enumerate(frames) if numbers[i] in self.clouds and frame.depth_m.any()]
        for i in exported:
            posed = (seen[i].blob or pen or chunk.view).camera
            write_point_cloud(self.folder / cloud_name(numbers[i]), frames[i].depth_m, picture(i, ""), posed)
        self.journal.append(
            {
                "after": asdict(at),
                "frames": len(frames),
                "with_dog": sum(one.blob is not None for one in seen),
                "has_floor": pen is not None,
                "problems": chunk.problems,
                "clouds": numbers[exported].tolist(),
            }
        )
        self.path(index - 1, "estimator.npz").unlink(missing_ok=True)

    def arrays(self, index: int, kind: str) -> dict[str, np.ndarray]:
        return read_arrays(self.path(index, kind), f"unfinished work (to start again, delete {self.folder})")

    def _stored(self) -> Iterator[tuple[int, Position, Mapping[str, np.ndarray]]]:
        for index, item in enumerate(self.journal):
            if item["frames"]:
                yield index, Position(**item["after"]), self.arrays(index, "rows.npz")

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
