"""Writes a night as a depth recording, with the script's truth beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.segments import SegmentRow, write_segments
from mmrgbtdog.io.tables import write_table
from mmrgbtdog.shard import Shard
from mmrgbtdog.synth.kennel.folder import MAX_FRAMES, recording_job, write_frames, write_timing
from mmrgbtdog.synth.kennel.nights.night import MAX_NIGHT_SECONDS, Night, sample_night
from mmrgbtdog.synth.kennel.recording import read_motion

_YEARS = range(2000, 2096)  # in which a reader takes `timestamps.csv` for a clock


def synth_night(
    out: str | Path,
    seconds: float,
    seed: int = 0,
    motion: Paths = (),
    fps: float = 10,
    start: datetime | None = None,
    mesh: str | Path | None = None,
    overwrite: bool = False,
    shard: Shard | None = None,
    **choices: Any,
) -> list[str]:
    """`mmrgbtdog synth kennel` for a scripted night, with bouts, sleep, play and visitors.

    Args:
        out, seconds, seed, motion, overwrite, shard: As for `synth_kennel`.
        fps: Frames a second, 1 to 30.
        start: The first frame's clock time.
        mesh: A rigged dog to use in place of our model.
        choices: Such as `mount`, `acts`, `sleep_s` and `breed`: see `sample_night`.

    Returns:
        A line for each clip of `motion` that was skipped.

    Example:
        `mmrgbtdog.synth_night("night", seconds=60, acts=["pacing"])`
    """
    if start and start.year not in _YEARS:
        raise InputError(f"`start` is in the year {start.year}. Give {_YEARS[0]} to {_YEARS[-1]}.")
    if seconds <= MAX_NIGHT_SECONDS and seconds * min(fps, FPS) > MAX_FRAMES:
        raise InputError(
            f"That is {seconds * fps:,.0f} frames, over {MAX_FRAMES:,}. Lower `fps` or `seconds`."
        )
    if mesh and (choices.get("breed") or choices.get("coat")):
        raise InputError("A `mesh` has no breed or coat. Leave out `breed` and `coat`.")
    motion, mesh = as_paths(motion), Path(mesh) if mesh else None
    clips, skipped = read_motion(motion)
    night = sample_night(seed, seconds, fps=fps, clips=clips, mesh=mesh, **choices)
    settings = {
        "seconds": seconds,
        "fps": fps,
        "seed": seed,
        "motion": motion,
        "clips": list(clips),
        "mesh": mesh,
    }
    write_night(Path(out), night, settings | choices, start, overwrite, shard, (clips, mesh))
    return skipped


def describe_night(night: Night, settings: dict[str, Any], start: datetime | None) -> dict[str, Any]:
    """What `scene.json` holds."""
    return {**night.describe(), "settings": {"night": True, "start": start, **settings}}


def write_night(
    out_dir: Path,
    night: Night,
    settings: dict[str, Any],
    start: datetime | None = None,
    overwrite: bool = False,
    shard: Shard | None = None,
    sources: Any = None,
) -> None:
    """An interrupted call with the same `settings` is continued. `sources` are its clips and its mesh."""
    names = [f"{number:06d}.png" for number in range(len(night))]

    def render(numbers: Sequence[int]) -> Iterator[tuple[np.ndarray, tuple]]:
        for frame in night.frames(numbers):
            yield frame.depth, (frame.segments.tolist(), frame.view.visible_share)

    with recording_job(out_dir, describe_night(night, settings, start), overwrite, shard) as job:
        truths = write_frames(job, names, render, sources)
        if not shard:
            write_timing(
                job.folder,
                night.pen.camera,
                night.fps,
                names,
                night.times_s + (start.timestamp() if start else 0),
            )
            truth = night.truth | {"visible_share": np.array([share for _, share in truths])}
            columns = (values.astype(int) if values.dtype == bool else values for values in truth.values())
            write_table(job.folder / "truth.csv", list(truth), zip(*columns, strict=True))
            events = map(astuple, night.script.events)
            write_table(job.folder / "events.csv", ("kind", "start_s", "stop_s", "repeats"), events)
            write_table(job.folder / "behaviours.csv", ("start", "stop", "behaviour"), _behaviours(night))
            labels = (
                SegmentRow(number, night.times_s[number], np.array(segments), night.tags(number))
                for number, (segments, _) in enumerate(truths)
            )
            write_segments(job.folder / "labels.csv", labels)


def _behaviours(night: Night) -> list[tuple[float, float, str]]:
    """As a person would score it: one state at a time, and the bouts over them."""
    truth, edges_s = night.truth, np.append(night.times_s, night.duration_s)
    states = np.where(
        truth["visitor"] != "", truth["visitor"], np.where(truth["away"], "not_visible", truth["posture"])
    )
    rows, first = [(bout.start_s, bout.stop_s, bout.kind) for bout in night.script.bouts], 0
    for state, run in groupby(states):
        after = first + len(list(run))
        rows.append((edges_s[first], edges_s[after], state))
        first = after
    return sorted(rows)
