"""The validation and test nights on which the detector and the welfare measures are scored."""

from collections.abc import Sequence
from datetime import datetime, timezone
from functools import cache
from pathlib import Path
from typing import Any

from mmrgbtdog.body.motion.performance import Performance
from mmrgbtdog.errors import InputError
from mmrgbtdog.synth.kennel.folder import is_finished
from mmrgbtdog.synth.kennel.nights.night import Night, sample_night
from mmrgbtdog.synth.kennel.nights.script import ACTS, BOUT_KINDS
from mmrgbtdog.synth.kennel.nights.writer import describe_night, write_night
from mmrgbtdog.synth.kennel.recording import read_motion
from mmrgbtdog.synth.kennel.trials import read_split
from mmrgbtdog.synth.seeds import check_seed

_EVERY_ACT = tuple(ACTS)
# Two halves of the acts, each with three bouts of every kind.
_BOUTS = (*BOUT_KINDS * 3, "play", "roam", "rear", "sit")
_HALF_A = (
    *_BOUTS,
    "pacing_near_miss",
    "spinning_near_miss",
    "wander",
    "curl",
    "doze",
    "cleaning",
    "second_dog",
)
_HALF_B = (
    *_BOUTS,
    "circling_near_miss",
    "wall_bouncing_near_miss",
    "stand",
    "lie",
    "flat",
    "blanket",
    "outing",
    "person",
)
_SHORT = (*BOUT_KINDS, "play", "roam", "rear", "sit", "lie", "curl", "person")
_SLEEP = ("wander", "curl", "roam")
_START = datetime(2026, 3, 1, 22, tzinfo=timezone.utc)
_MESH = "mesh-quaternius-dogs/{}.gltf.gz"  # the body model learnt from Husky, but never saw Wolf


def _night(
    split: str, mount: str, fps: float, acts: Sequence[str], sleep_s: float = 10, **dog: str
) -> dict[str, Any]:
    return {"split": split, "mount": mount, "fps": fps, "acts": acts, "sleep_s": sleep_s, **dog}


NIGHTS = {
    "validation/door": _night("validation", "door", 6, _EVERY_ACT, breed="boxer", front="open"),
    "validation/overhead": _night("validation", "overhead", 5, _EVERY_ACT, breed="spaniel"),
    "validation/corner": _night("validation", "corner", 5, _SHORT, mesh=_MESH.format("Husky")),
    "validation/sleep": _night("validation", "door", 5, _SLEEP, 120, breed="spaniel", front="gate"),
    "test/door": _night("test", "door", 5, _HALF_B, breed="pointer", front="gate"),
    "test/overhead": _night("test", "overhead", 5, _HALF_B, breed="pit_bull"),
    "test/corner": _night("test", "corner", 5, _HALF_A, breed="beagle"),
    "test/foreign": _night("test", "door", 5, _HALF_A, mesh=_MESH.format("Wolf"), front="open"),
    "test/sleep": _night("test", "corner", 5, _SLEEP, 200, breed="pointer"),
}


def standard_night(name: str, data_dir: Path = Path("data"), seed: int = 0) -> Night:
    """One of `NIGHTS`, not yet rendered. Another `seed` gives other dogs, pens and scripts."""
    if name not in NIGHTS:
        raise InputError(f"Unknown night {name!r}. Choose from: {', '.join(NIGHTS)}.")
    choices = dict(NIGHTS[name])
    if "mesh" in choices:
        choices["mesh"] = data_dir / choices["mesh"]
    check_seed(seed)
    return sample_night(
        100 * seed + list(NIGHTS).index(name), clips=_clips(data_dir, choices["split"]), **choices
    )


def make_nights(
    out_dir: Path,
    data_dir: Path = Path("data"),
    names: Sequence[str] = tuple(NIGHTS),
    seed: int = 0,
    overwrite: bool = False,
) -> None:
    """Write each of `names` under `out_dir`, passing over those that an earlier call finished."""
    for name in names:
        night, settings = standard_night(name, data_dir, seed), {"seed": seed, **NIGHTS[name]}
        if overwrite or not is_finished(out_dir / name, describe_night(night, settings, _START)):
            sources = _clips(data_dir, settings["split"]), data_dir / settings.get("mesh", "")
            write_night(out_dir / name, night, settings, _START, overwrite, sources=sources)


@cache
def _clips(data_dir: Path, split: str) -> dict[str, Performance]:
    """The split's clips of the MANN capture; for the test, also those of another dog."""
    others = read_motion([data_dir / "mocap-tencent-labrador"])[0] if split == "test" else {}
    return read_split(data_dir / "mocap-mann-dog", split) | others
