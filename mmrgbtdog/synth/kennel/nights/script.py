"""A night's script: acts, one after another, in a shuffled order."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.errors import InputError
from mmrgbtdog.synth.kennel.nights import behaviours, bouts, entries_exits
from mmrgbtdog.synth.kennel.nights.script_builder import Event, Notes, ScriptBuilder

LEAST_REPEATS = 3  # of a bout; a near miss has one fewer
# Each kind's movement and its most repeats.
_BOUTS = {
    "pacing": (bouts.pace, 6),
    "circling": (bouts.circle, 6),
    "spinning": (bouts.spin, 9),
    "wall_bouncing": (bouts.bounce, 9),
}
BOUT_KINDS = tuple(_BOUTS)


def _bout(builder: ScriptBuilder, kind: str, near_miss: bool) -> None:
    (movement, most), rng = _BOUTS[kind], builder.rng
    if near_miss:
        movement(builder, f"{kind}_near_miss", LEAST_REPEATS - 1)
    else:
        movement(builder, kind, int(rng.integers(LEAST_REPEATS, most + 1)))
    builder.dog.hold("stand", rng.uniform(0.5, 2.5))


ACTS: dict[str, Callable[[ScriptBuilder], None]] = {
    **{kind: partial(_bout, kind=kind, near_miss=False) for kind in BOUT_KINDS},
    **{f"{kind}_near_miss": partial(_bout, kind=kind, near_miss=True) for kind in BOUT_KINDS},
    "wander": behaviours.wander,
    "roam": behaviours.roam,
    "play": behaviours.play,
    "rear": behaviours.rear,
    **{pose: partial(behaviours.stay, pose=pose) for pose in ("stand", "sit", "lie")},
    **{pose: partial(behaviours.sleep, pose=pose) for pose in ("curl", "flat", "doze")},
    "blanket": partial(behaviours.sleep, pose="curl", covered=True),
    "outing": entries_exits.go_out,
    "cleaning": partial(entries_exits.go_out, cleaned=True),
    "person": entries_exits.person,
    "second_dog": entries_exits.second_dog,
}


@dataclass(frozen=True)
class Script:
    ticks: np.ndarray  # the dog's, as `Track` makes them
    notes: Notes
    capture: Performance | None  # what the ticks' `captured` and `borrowed_gait` draw on

    @property
    def events(self) -> list[Event]:
        return self.notes.events

    @property
    def bouts(self) -> list[Event]:
        return [event for event in self.events if event.kind in BOUT_KINDS]


def write_script(builder: ScriptBuilder, acts: Sequence[str], seconds: float | None) -> Script:
    """Go through `acts` once, or again and again for `seconds`.

    No act is cut short, since that would leave its truth in doubt: the dog lies down for the time left over.
    """
    if unknown := [act for act in acts if act not in ACTS] if acts else [""]:
        raise InputError(f"Unknown act {unknown[0]!r}. Choose from: {', '.join(ACTS)}.")
    dog, last_tick = builder.dog, np.inf if seconds is None else round(seconds * FPS)
    dog.hold("stand", min(1, last_tick / FPS))
    played = [_play(builder, act, last_tick) for act in _order(acts, builder.rng)]
    while seconds and all(played):
        played = [_play(builder, act, last_tick) for act in _order(acts, builder.rng)]
    if seconds:
        dog.add("lie", max(round(last_tick) - dog.length, 0))
    return finished(builder)


def finished(builder: ScriptBuilder) -> Script:
    return Script(builder.dog.ticks(), builder.notes, builder.capture if builder.clips else None)


def _play(builder: ScriptBuilder, act: str, last_tick: float) -> bool:
    """Add an act, and take it back if it does not fit."""
    lists = list(vars(builder.notes).values())
    length, counts = builder.dog.length, [len(noted) for noted in lists]
    ACTS[act](builder)
    if builder.dog.length <= last_tick:
        return True
    builder.dog.cut(length)
    for noted, count in zip(lists, counts, strict=True):
        del noted[count:]
    return False


def _order(acts: Sequence[str], rng: np.random.Generator) -> list[str]:
    """Shuffled, with like acts kept apart where they can be: two in a row would look like one."""

    def clashes(order: np.ndarray) -> int:
        kinds = np.char.replace(order, "_near_miss", "")
        return int((kinds == np.roll(kinds, 1)).sum())

    return min((rng.permutation(acts) for _ in range(200)), key=clashes).tolist()
