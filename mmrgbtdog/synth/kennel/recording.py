"""Writes simulated sequences as a depth recording with its truth."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.body.motion.mocap_split import find_clips
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.folders import Paths, as_paths
from mmrgbtdog.io.segments import SegmentRow, write_segments
from mmrgbtdog.shard import Shard
from mmrgbtdog.synth.kennel.folder import recording_job, write_frames, write_timing
from mmrgbtdog.synth.kennel.scene import KennelScene, sample_scene
from mmrgbtdog.synth.kennel.sequence import CAMERA_FPS, MotionSequence
from mmrgbtdog.synth.seeds import check_seed

MAX_SECONDS = 3600
_PAUSE_S = 5  # between sequences, so that no reader takes a cut for a movement


@dataclass(frozen=True)
class Shot:
    """A sequence (None for the empty pen), and which of its frames are written and labelled."""

    sequence: MotionSequence | None
    frames: int
    labelled: Sequence[int]
    labelled_only: bool = False  # write just the labelled frames, and the one before each
    tags: Mapping[str, str] = field(default_factory=dict)

    @property
    def written(self) -> Sequence[int]:
        if not self.labelled_only:
            return range(self.frames)
        return sorted({*self.labelled, *(max(frame - 1, 0) for frame in self.labelled)})


def synth_kennel(
    out: str | Path,
    seconds: float,
    seed: int = 0,
    motion: Paths = (),
    empty: bool = False,
    overwrite: bool = False,
    shard: Shard | None = None,
    **scene_choices: Any,
) -> list[str]:
    """`mmrgbtdog synth kennel`: simulate a depth recording of a dog in a pen, with every frame labelled.

    Args:
        out: The folder for the frames, `camera.json` and `labels.csv`.
        seconds: Its length.
        seed: It picks the dog, the pen and the camera.
        motion: BVH files or folders of them. With none, the gait is scripted.
        empty: Leave the dog out.
        overwrite: Replace earlier results, once the new ones are complete.
        shard: Do only this share. A last call with none merges the shares.
        scene_choices: Such as `breed`, `coat`, `front` and `camera_height_m`: see `sample_scene`.

    Returns:
        A line for each clip of `motion` that was skipped.

    Example:
        `mmrgbtdog.synth_kennel("pen", seconds=10, breed="labrador")`
    """
    if not 1 / CAMERA_FPS <= seconds <= MAX_SECONDS:
        raise InputError(f"`seconds` is {seconds:g}. Give {1 / CAMERA_FPS} to {MAX_SECONDS}.")
    motion = as_paths(motion)
    if empty and motion:
        raise InputError("An empty pen has no dog to move. Give `empty` or `motion`, not both.")
    rng, frames = seeded(seed), round(seconds * CAMERA_FPS)
    clips, skipped = read_motion(motion)
    scene = sample_scene(rng, **scene_choices)
    shot = Shot(None if empty else MotionSequence(scene, frames, clips, rng), frames, range(frames))
    settings = {"frames": frames, "seed": seed, "motion": motion, "clips": list(clips), "empty": empty}
    write_recording(Path(out), scene, [shot], settings | scene_choices, clips, overwrite, shard)
    return skipped


def seeded(seed: int, *streams: int) -> np.random.Generator:
    check_seed(seed)
    return np.random.default_rng([seed, *streams])


def read_motion(motion: Sequence[Path]) -> tuple[dict[str, Performance], list[str]]:
    """Performances by file name (by whole path, where two share one), and why files in folders failed."""
    paths = [clip for path in motion for clip in (find_clips(path) if path.is_dir() else [path])]
    names = [path.name for path in paths]
    clips, skipped = {}, []
    for path in paths:
        try:
            clips[path.name if names.count(path.name) == 1 else str(path)] = read_performance(path)
        except (InputError, OSError) as error:
            if path in motion:
                raise
            skipped.append(str(error))
    if skipped and not clips:
        raise InputError(f"No clip can be used. {skipped[0]}")
    return clips, skipped


def write_recording(
    out_dir: Path,
    scene: KennelScene,
    shots: Sequence[Shot],
    settings: dict[str, Any],
    sources: Any,
    overwrite: bool = False,
    shard: Shard | None = None,
) -> None:
    """Write `shots` one after another. `sources` are the clips that they were cut from."""
    starts_s = np.cumsum([0, *(shot.frames / CAMERA_FPS + _PAUSE_S for shot in shots[:-1])])
    timed_shots = list(zip(shots, starts_s, strict=True))
    plan = [
        (shot, frame, start + frame / CAMERA_FPS) for shot, start in timed_shots for frame in shot.written
    ]
    times_s = [time_s for _, _, time_s in plan]
    names = [f"{round(time_s * CAMERA_FPS):06d}.png" for time_s in times_s]

    def render(numbers: Sequence[int]) -> Iterator[tuple[np.ndarray, list]]:
        for shot, frame, time_s in map(plan.__getitem__, numbers):
            dog = shot.sequence.dog(frame) if shot.sequence else None
            depth, segments = scene.render(dog, round(time_s * CAMERA_FPS))
            yield depth, segments.tolist()

    with recording_job(out_dir, {**scene.describe(), "settings": settings}, overwrite, shard) as job:
        truths = write_frames(job, names, render, sources)
        if not shard:
            write_timing(job.folder, scene.pen.camera, CAMERA_FPS, names, times_s)
            _write_truth(job.folder / "truth.csv", timed_shots)
            write_segments(job.folder / "labels.csv", _labels(plan, truths))


def _labels(plan: Sequence[tuple[Shot, int, float]], truths: Iterable[list]) -> Iterator[SegmentRow]:
    for number, ((shot, frame, time_s), segments) in enumerate(zip(plan, truths, strict=True)):
        if frame in shot.labelled:
            tags = shot.sequence.tags(frame) if shot.sequence else {}
            yield SegmentRow(number, time_s, np.array(segments), {**tags, **shot.tags})


def _write_truth(path: Path, timed_shots: Sequence[tuple[Shot, float]]) -> None:
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(("time_s", "x_m", "y_m", "heading_rad", "posture"))
        for shot, start_s in timed_shots:
            if sequence := shot.sequence:
                for frame in range(shot.frames):
                    numbers = (
                        start_s + frame / CAMERA_FPS,
                        *sequence.positions_m[frame],
                        sequence.headings[frame],
                    )
                    writer.writerow((*(f"{number:.3f}" for number in numbers), sequence.postures[frame]))
