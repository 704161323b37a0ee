"""A settled timeline: the cameras, each with its recordings in order."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from mmrgbtdog.timeline.entry import SLACK_S


class PlacedRecording(NamedTuple):
    """`start_s` counts from the camera's first frame. Where two overlap, the earlier one holds the moment.

    `duration_s` is the container's word, or None if it has none, as a RealSense file has not. One that
    `follows` has no time of its own: it starts when the one before it is found to end.
    """

    path: Path
    start_s: float
    duration_s: float | None
    follows: bool


@dataclass(frozen=True)
class CameraTimeline:
    """One camera's recordings.

    Args:
        name: fit for a folder, and unlike the other cameras'. A lone camera's may be empty.
        start: of the first frame: with its date and this computer's offset, or a time of day, or None.
        size: of a video's pictures.
        notes: what was decided, in sentences. `cautions` are those that limit what the times can tell.
    """

    name: str
    recordings: tuple[PlacedRecording, ...]
    start: datetime | time | None
    size: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()

    @property
    def clock_s(self) -> float | None:
        """The Unix time of the first frame."""
        return self.start.timestamp() if isinstance(self.start, datetime) else None

    @property
    def ends_s(self) -> list[float]:
        """How far the recordings reach, after each. One of unknown length ends where it starts."""
        return list(accumulate((one.start_s + (one.duration_s or 0) for one in self.recordings), max))

    @property
    def gaps_s(self) -> list[tuple[float, float]]:
        """The start and end of each known break between two recordings."""
        return [
            (end_s, after.start_s)
            for end_s, (before, after) in zip(self.ends_s, pairwise(self.recordings), strict=False)
            if before.duration_s and after.start_s > end_s + SLACK_S
        ]

    def at(self, time_s: float) -> datetime | None:
        """The date and time of a recording's `start_s`, or of any other moment, if the date is known."""
        if not isinstance(self.start, datetime):
            return None
        return (self.start + timedelta(seconds=time_s)).astimezone()


@dataclass(frozen=True)
class Timeline:
    """`skipped` has a line for each recording that could not be read or placed."""

    cameras: tuple[CameraTimeline, ...]
    skipped: tuple[str, ...] = ()

    def folder(self, camera: CameraTimeline, out: Path) -> Path:
        """Where a camera's results go."""
        return out / camera.name if len(self.cameras) > 1 else out

    def __str__(self) -> str:
        if len(self.cameras) == 1:
            return "\n".join(self.cameras[0].notes)
        lines = [f"These are {len(self.cameras)} cameras, and each gets a folder of its own."]
        for camera in self.cameras:
            lines += [f"{camera.name}:", *(f"  {note}" for note in camera.notes)]
        return "\n".join(lines)
