"""The folder of a simulated recording: its frames are written once each, by one process or in shards."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from tqdm import tqdm

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.depth_folder import write_camera, write_timestamps
from mmrgbtdog.jobs.digest import fingerprint
from mmrgbtdog.jobs.job import Job, unfinished_settings
from mmrgbtdog.jobs.record import Record
from mmrgbtdog.jobs.step import Values
from mmrgbtdog.shard import Shard, share
from mmrgbtdog.synth.kennel.sensor import METRES_PER_UNIT

MAX_FRAMES = 1_000_000  # names have six digits
_TABLES = ("labels.csv", "truth.csv", "timestamps.csv", "camera.json")
_NIGHT_TABLES = ("events.csv", "behaviours.csv")
_JOB, _SCENE = "recording", "scene.json"
_FRAME_NAMES = "[0-9]" * 6 + ".png"

# Gives each of some frames' depth, and its truth as JSON can hold it.
Renderer = Callable[[Sequence[int]], Iterable[tuple[np.ndarray, Any]]]


@contextmanager
def recording_job(
    out_dir: Path, description: dict[str, Any], overwrite: bool, shard: Shard | None
) -> Iterator[Job]:
    """The job is finished when the block ends. Its `description` becomes `scene.json`."""
    _refuse_other_pictures(out_dir)
    text = _scene_text(description)
    with Job(
        out_dir,
        _JOB,
        results=[*_TABLES, _SCENE],
        patterns=[_FRAME_NAMES, *_NIGHT_TABLES],
        settings={"scene": text},
        overwrite=overwrite,
        shard=shard,
    ) as job:
        yield job
        if not shard:
            with atomic_path(job.folder / _SCENE) as partial:
                partial.write_text(text)
        job.finish()


def write_frames(job: Job, names: Sequence[str], render: Renderer, sources: Any) -> Values:
    """Write the job's share, and give each frame's truth. `sources` are its clips and its mesh."""
    sources = fingerprint(sources)
    steps = {number: job.step(names[number], sources) for number in share(range(len(names)), job.shard)}
    waiting = [number for number, step in steps.items() if not step.done]
    rendered, done = zip(waiting, render(waiting), strict=True), len(steps) - len(waiting)
    for number, (depth, truth) in tqdm(rendered, job.out.name, len(steps), initial=done, disable=None):
        with atomic_path(steps[number].folder / names[number]) as partial:
            partial.write_bytes(cv2.imencode(".png", depth)[1].tobytes())
        steps[number].finish(truth)
    return Values(job.steps)


def write_timing(
    folder: Path, camera: Camera, fps: float, names: Sequence[str], times_s: Iterable[float]
) -> None:
    write_camera(folder / "camera.json", camera.fx, camera.fy, camera.cx, camera.cy, METRES_PER_UNIT, fps)
    write_timestamps(folder / "timestamps.csv", names, times_s)


def is_finished(out_dir: Path, description: dict[str, Any]) -> bool:
    """Whether this very recording has been written to its end."""
    labels, described = out_dir / "labels.csv", out_dir / _SCENE
    whole = labels.exists() and described.exists() and not unfinished_settings(out_dir, _JOB)
    return whole and described.read_text() == _scene_text(description)


def _scene_text(description: dict[str, Any]) -> str:
    return json.dumps(description, indent=1, default=str) + "\n"


def _refuse_other_pictures(out_dir: Path) -> None:
    """A PNG that is not the simulator's would be replaced, or read as a frame with no time or label."""
    simulated = (out_dir / _SCENE).exists() or unfinished_settings(out_dir, _JOB)
    recorded = Record(out_dir).files
    for path in sorted(out_dir.glob("[!.]*.[pP][nN][gG]")):
        if not ((simulated or path.name in recorded) and path.match(_FRAME_NAMES)):
            raise InputError(f"{path} is not a simulated frame. Move it out, or choose another `out`.")
