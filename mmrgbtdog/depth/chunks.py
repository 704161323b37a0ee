"""One camera's recordings read in chunks, with frames numbered through and times from its timeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from mmrgbtdog.depth.scene.detections import WorkingFrame, read_chunks
from mmrgbtdog.depth.scene.view import WorkingView
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.depth import find_recordings, open_recording
from mmrgbtdog.io.depth_recording import EVERY_FRAME, DepthRecording
from mmrgbtdog.timeline.entry import SLACK_S
from mmrgbtdog.timeline.result import PlacedRecording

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


def open_recordings(
    paths: Sequence[Path], camera_file: Path | None
) -> tuple[list[DepthRecording], list[str]]:
    """The recordings that open, and why the others do not. One that is named twice counts once."""
    recordings, errors = [], []
    for path in {one.resolve(): one for given in paths for one in find_recordings(given)}.values():
        try:
            recordings.append(open_recording(path, camera_file))
        except InputError as error:
            errors.append(str(error))
    return recordings, errors


def read_night(
    recordings: Sequence[DepthRecording], places: Sequence[PlacedRecording], at: Position
) -> Iterator[Chunk]:
    """Every chunk from `at` on. The first recording keeps its own times, and an overlap is read once."""
    for recording, place in zip(recordings[at.recording :], places[at.recording :], strict=True):
        view = WorkingView(recording)
        for frames in chain(read_chunks(recording, view, EVERY_FRAME[at.frame :]), [[]]):
            if frames and at.frame == 0 and (end_s := at.end_s) is not None:
                offset_s = recordings[0].first_s + place.start_s - recording.first_s
                early_s = end_s - recording.first_s - offset_s
                if place.follows:
                    offset_s = end_s + _GAP_S - frames[0].time_s
                elif 0 <= early_s < SLACK_S:  # Clocks round.
                    offset_s += early_s + _GAP_S / 100
                at = replace(at, time_offset_s=offset_s)
                if not (frames := [frame for frame in frames if frame.time_s + offset_s > end_s]):
                    continue
            if frames:
                at = replace(at, frame=frames[-1].number + 1, end_s=frames[-1].time_s + at.time_offset_s)
            else:
                length = recording.frame_count or at.frame
                at = Position(at.recording + 1, 0, at.frame_offset + length, 0.0, at.end_s)
            problems, recording.problems = recording.problems, []
            yield Chunk(frames, view, problems, at)
