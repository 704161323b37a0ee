"""Simulated stand-ins for the kennel paper's three trials, and a set of many dogs and pens."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mmrgbtdog.body.motion.mocap_split import SPLITS, find_clips
from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.body.rigs import read_performance
from mmrgbtdog.synth.kennel.folder import is_finished
from mmrgbtdog.synth.kennel.recording import Shot, seeded, write_recording
from mmrgbtdog.synth.kennel.scene import KennelScene, sample_scene
from mmrgbtdog.synth.kennel.sequence import MotionSequence

ANNOTATED_SHARE = 0.1
# Frames for training, validation and test, which add up to the paper's 8,340, 8,110 and 6,000.
TRIAL_FRAMES = {"trial1": (3850, 1300, 3190), "trial2": (3850, 1300, 2960), "trial3": (3850, 650, 1500)}
# As in the paper, the second trial suffers from sunlight and the third is the most controlled.
_CHOICES = ("breed", "coat", "ambient", "front", "camera_height_m", "barred_sides")
TRIAL_SCENES: dict[str, dict[str, Any]] = {
    "trial1": dict(zip(_CHOICES, ("labrador", "yellow", 1.0, "open", 1.2, (True, True)), strict=True)),
    "trial2": dict(zip(_CHOICES, ("collie", "irish", 1.5, "gate", 1.6, (False, True)), strict=True)),
    "trial3": dict(zip(_CHOICES, ("foxhound", "hound", 0.7, "open", 0.8, (False, False)), strict=True)),
}
VARIETY_FRAMES = 600
_SCRIPTED_EVERY = 5  # so that a model also learns the gait of recordings made with no capture


def make_trials(
    out_dir: Path, mocap_dir: Path, seed: int = 0, annotated_only: bool = False, overwrite: bool = False
) -> None:
    """Write `trial1` to `trial3`. A trial's splits are cut from different clips of the MANN capture."""
    clips = {split: read_split(mocap_dir, split) for split in SPLITS}
    for number, (name, lengths) in enumerate(TRIAL_FRAMES.items()):
        rng = seeded(seed, 1, number)
        scene = sample_scene(rng, **TRIAL_SCENES[name])
        shots = [
            _annotated_shot(scene, frames, clips[split], split, annotated_only, rng)
            for split, frames in zip(SPLITS, lengths, strict=True)
        ]
        _write_unless_done(out_dir / name, scene, shots, clips, seed, overwrite)


def make_variety(
    out_dir: Path, mocap_dir: Path, split: str, count: int, seed: int = 0, overwrite: bool = False
) -> None:
    """Write `count` recordings under `out_dir / split`: a minute each, annotated frames only."""
    clips = read_split(mocap_dir, split)
    for number in range(count):
        rng = seeded(seed, 2, SPLITS.index(split), number)
        scene = sample_scene(rng)
        scripted = number % _SCRIPTED_EVERY == _SCRIPTED_EVERY - 1
        shot = _annotated_shot(scene, VARIETY_FRAMES, {} if scripted else clips, split, True, rng)
        _write_unless_done(out_dir / split / f"{number:03d}", scene, [shot], clips, seed, overwrite)


def read_split(mocap_dir: Path, split: str) -> dict[str, Performance]:
    return {path.name: read_performance(path) for path in find_clips(mocap_dir, split)}


def _annotated_shot(
    scene: KennelScene,
    frames: int,
    clips: Mapping[str, Performance],
    split: str,
    annotated_only: bool,
    rng: np.random.Generator,
) -> Shot:
    sequence = MotionSequence(scene, frames, clips, rng)
    # Frame 0 has no frame before it, which a motion feature needs.
    annotated = 1 + rng.choice(frames - 1, round(ANNOTATED_SHARE * frames), replace=False)
    return Shot(sequence, frames, sorted(annotated.tolist()), annotated_only, {"split": split})


def _write_unless_done(
    folder: Path, scene: KennelScene, shots: list[Shot], clips: Any, seed: int, overwrite: bool
) -> None:
    """A repeated command passes over the recordings that it finished before it was interrupted."""
    settings = {"seed": seed, "annotated_only": shots[0].labelled_only}
    if overwrite or not is_finished(folder, {**scene.describe(), "settings": settings}):
        write_recording(folder, scene, shots, settings, clips, overwrite)
