"""Quick labelled frames for training: many dogs and pens, a few unrelated frames of each."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.synth.kennel.nights import behaviours, entries_exits
from mmrgbtdog.synth.kennel.nights.bouts import at_a_wall, jump, whirl
from mmrgbtdog.synth.kennel.nights.night import Night, NightFrame, sample_script_builder
from mmrgbtdog.synth.kennel.nights.script import finished
from mmrgbtdog.synth.kennel.nights.script_builder import ScriptBuilder

_STAYS = (
    "stand",
    "sniff",
    "bow",
    *["sit"] * 5,
    "lie",
    "left_hip",
    "right_hip",
    "doze",
    *["curl"] * 4,
    *["flat"] * 3,
)
_SHARES = {
    "standing": 0.12,
    "moving": 0.17,
    "sitting": 0.14,
    "lying": 0.3,
    "rearing": 0.1,
    "person": 0.11,
    "prop": 0.06,
}
_FRAMES_A_SECOND = 3


def training_frames(
    seed: int, split: str = "train", count: int = 60, **choices: Any
) -> tuple[Night, Iterator[tuple[int, NightFrame]]]:
    """One dog in one pen, and `count` frames with their numbers in the night's `truth`.

    Frames with a person, or with only a prop, show no dog. `choices` go to `sample_script_builder`.
    """
    night, numbers = training_night(seed, split, count, _SHARES, **choices)

    def frames() -> Iterator[tuple[int, NightFrame]]:
        for number, dog in zip(numbers.tolist(), night.dogs(numbers), strict=True):
            yield number, night.render(number, dog, backdrops=1)

    return night, frames()


def training_night(
    seed: int, split: str, count: int, shares: Mapping[str, float], **choices: Any
) -> tuple[Night, np.ndarray]:
    """A night with every posture, and `count` of its frames: `shares` are by posture, `person` and `prop`."""
    builder = sample_script_builder(seed, split, **choices)
    _show_everything(builder)
    night = Night(builder, finished(builder), _FRAMES_A_SECOND, split)
    truth = night.truth
    kinds = np.where(truth["away"], "prop", truth["posture"])
    for visit in builder.notes.visits:  # nobody may linger at the door of a frame with only a prop
        ticks = night.times_s * FPS - visit.start
        kinds[truth["away"] & (ticks > -3 * FPS) & (ticks < len(visit.ticks))] = ""
    kinds[truth["visitor"] == "person"] = "person"
    weights = sum(share * (kinds == kind) / max((kinds == kind).sum(), 1) for kind, share in shares.items())
    return night, np.sort(builder.rng.choice(len(night), count, replace=False, p=weights / np.sum(weights)))


def _show_everything(builder: ScriptBuilder) -> None:
    dog, rng = builder.dog, builder.rng
    for pose in rng.permutation(_STAYS):
        builder.go(complex(*builder.pen.bed_centre_m) if rng.random() < 0.25 else builder.spot())
        dog.turn(rng.uniform(-np.pi, np.pi), rate=6)
        if pose in ("curl", "flat"):
            dog.hold("lie", 0.8)
            behaviours.lie_still(builder, pose, 3)
            dog.hold("lie", 0.8)
        else:
            dog.hold(pose, 3)
    for _ in range(3):
        at_a_wall(builder)
        jump(builder, 3, rng.uniform(0.9, 1.4), rng.uniform(0, 0.5) * builder.figure.leg_m, rng.normal(0, 1))
        builder.go(builder.spot())
        whirl(builder, 1.5, rng.uniform(0.4, 1.1))
    for _ in range(2):
        behaviours.roam(builder)
    if rng.random() < 0.35:
        builder.sleep_s = 25
        behaviours.sleep(builder, rng.choice(("curl", "curl", "flat", "doze")), covered=True)
    for _ in range(2):
        entries_exits.go_out(builder, cleaned=True)
