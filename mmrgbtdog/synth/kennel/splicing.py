"""Cuts motion-capture clips together into one unbroken performance of any length."""

from collections.abc import Mapping
from dataclasses import fields, replace

import numpy as np
from scipy.ndimage import find_objects, label

from mmrgbtdog.body.motion.axes import about, rotate
from mmrgbtdog.body.motion.performance import FPS, Performance, concatenate, mirrored
from mmrgbtdog.errors import InputError

_TOP_SPEED = 4.0  # legs a second: a trot. There is no room in a pen for more.
_FADE = FPS // 2
_SHORTEST = 2 * FPS
_PIECE_S = (4, 9)
_REPEAT_COST = 0.12
_POSTURE_SHARES = {"stand": 0.3, "walk": 0.36, "sit": 0.18, "lie": 0.16}
_POSTURE_COST = 40.0


def splice(
    clips: Mapping[str, Performance], frames: int, rng: np.random.Generator
) -> tuple[Performance, np.ndarray]:
    """The performance, and the name of each frame's clip.

    Each cut fades to a like pose, in a clip or its mirror image, and prefers the frames and the
    postures that have been used least.
    """
    names, runs = _usable_runs(clips)
    pool = concatenate([_as_steps(run) for run in runs])
    remaining = np.concatenate([np.arange(len(run), 0, -1) for run in runs])
    starts = np.flatnonzero(remaining >= _SHORTEST)
    features = np.hstack([2 * pool.heights, pool.paws.reshape(len(pool), -1), 0.4 * FPS * pool.position])
    postures = np.concatenate([run.postures for run in runs])[:, None] == list(_POSTURE_SHARES)
    leads_to = postures[starts + np.minimum(remaining[starts] - 1, _PIECE_S[0] * FPS)]
    uses = np.zeros(len(pool))
    start, pieces, rows, length = rng.choice(starts), [], [], 0
    fading = None
    while length < frames:
        stop = start + min(round(FPS * rng.uniform(*_PIECE_S)), remaining[start]) - _FADE
        pieces.append(pool[start:stop] if fading is None else _fade(fading, pool[start:stop]))
        rows.append(np.arange(start, stop))
        uses[start:stop] += 1
        fading, length = pool[stop : stop + _FADE], length + stop - start
        costs = np.square(features[starts] - features[stop]).sum(axis=1)
        costs += _REPEAT_COST * (uses[starts + _SHORTEST - 1] + uses[starts + _FADE]) ** 2
        surplus = uses @ postures - length * np.array(list(_POSTURE_SHARES.values()))
        costs += _POSTURE_COST * leads_to @ surplus / (length + 60 * FPS)
        start = starts[np.argmin(costs - 0.03 * rng.gumbel(size=len(starts)))]
    clip_names = np.repeat(names, [len(run) for run in runs])[np.concatenate(rows)]
    return _as_path(concatenate(pieces)[:frames]), clip_names[:frames]


def _usable_runs(clips: Mapping[str, Performance]) -> tuple[list[str], list[Performance]]:
    names, runs = [], []
    for name, clip in clips.items():
        calm = (clip.speed < _TOP_SPEED) & (clip.heights.max(axis=1) < 1.25)
        for (frames,) in find_objects(label(calm)[0]):
            if frames.stop - frames.start >= _SHORTEST:
                names += [name, name]
                runs += [clip[frames], mirrored(clip[frames])]
    if not runs:
        raise InputError(
            f"{', '.join(clips)}: no {_SHORTEST // FPS} s pass without running or jumping, "
            "for which a pen has no room. Add a calmer clip."
        )
    return names, runs


def _as_steps(run: Performance) -> Performance:
    """With each frame's step and turn in place of its position and heading, so that frames can be mixed."""
    steps = rotate(about(2, -run.heading)[:, :2, :2], np.gradient(run.position, axis=0))
    return replace(run, position=steps, heading=np.gradient(run.heading))


def _as_path(steps: Performance) -> Performance:
    heading = np.cumsum(steps.heading)
    position = np.cumsum(rotate(about(2, heading)[:, :2, :2], steps.position), axis=0)
    return replace(steps, position=position, heading=heading)


def _fade(old: Performance, new: Performance) -> Performance:
    shares = np.sin(np.linspace(0, np.pi / 2, len(old))) ** 2
    mixed = {}
    for field in fields(Performance):
        before, after = getattr(old, field.name), getattr(new, field.name)[: len(old)]
        mixed[field.name] = before + ((after - before).T * shares).T
    # Unpinned for a moment, the paws can take up their places in the new clip.
    mixed["planted"][len(old) // 4 : -len(old) // 4] = 0
    return concatenate([Performance(**mixed), new[len(old) :]])
