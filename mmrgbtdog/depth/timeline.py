"""Several recordings read as one night: frames numbered through, and times on one clock."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from mmrgbtdog.depth.scene.detections import WorkingFrame, read_chunks
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth import open_recording
from mmrgbtdog.io.depth_recording import EVERY_FRAME, DepthRecording

_GAP_S = 0.1  # between recordings that do not tell the time of day


@dataclass(frozen=True)
class Position:
    """Where reading goes on, and what to add to that recording's frame numbers and times."""

    recording: int = 0
    frame: int = 0
    frame_offset: int = 0
    time_offset_s: float = 0.0
    end_s: float | None = None


@dataclass(frozen=True, eq=False)
class Chunk:
    """Frames of one recording, perhaps none, with the problems met in reading them."""

    frames: Sequence[WorkingFrame]
    view: WorkingView
    problems: Sequence[str]
    after: Position


def open_night(paths: Sequence[Path], camera_file: Path | None) -> tuple[list[DepthRecording], list[str]]:
    """The recordings that open, in clock order if all tell the time, and why the others do not."""
    resolved = [path.resolve() for path in paths]
    recordings, errors = [], []
    for index, path in enumerate(paths):
        if resolved[index] in resolved[:index]:
            raise InputError(f"{path} is named twice. Name each recording once.")
        try:
            recordings.append(open_recording(path, camera_file))
        except InputError as error:
            errors.append(error)
    if not recordings:
        raise errors[0]
    if all(recording.clock_s for recording in recordings):
        recordings.sort(key=lambda recording: recording.clock_s or 0)
    return recordings, [str(error) for error in errors]


def read_night(recordings: Sequence[DepthRecording], at: Position) -> Iterator[Chunk]:
    """Every chunk from `at` on. The first recording keeps its own times."""
    for recording in recordings[at.recording :]:
        view = WorkingView(recording)
        for frames in chain(read_chunks(recording, view, EVERY_FRAME[at.frame :]), [[]]):
            if frames and at.frame == 0 and at.end_s is not None:
                offset_s = at.end_s + _GAP_S - frames[0].time_s
                if recording.clock_s and recordings[0].clock_s:
                    offset_s = max(recording.clock_s - recordings[0].clock_s, offset_s - 0.99 * _GAP_S)
                at = replace(at, time_offset_s=offset_s)
            if frames:
                at = replace(at, frame=frames[-1].number + 1, end_s=frames[-1].time_s + at.time_offset_s)
            else:
                length = recording.frame_count or at.frame
                at = Position(at.recording + 1, 0, at.frame_offset + length, 0.0, at.end_s)
            problems, recording.problems = recording.problems, []
            yield Chunk(frames, view, problems, at)
