"""What a dog ordinarily does in a pen. None of it is a bout, though some comes close."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.synth.kennel.nights.bouts import at_a_wall, jump, raised, whirl
from mmrgbtdog.synth.kennel.nights.resting import resting_pose
from mmrgbtdog.synth.kennel.nights.script_builder import Cover, ScriptBuilder
from mmrgbtdog.synth.kennel.steering import steer

_AWAKE_LYING = ("lie", "left_hip", "right_hip")
_CAPTURED_POSES = np.array(["stand", "walk", "sit", "lie"])
_LONGEST_STILL_S = 600


def wander(builder: ScriptBuilder) -> None:
    """From one random place to another, sometimes nose down, with stops."""
    dog, rng = builder.dog, builder.rng
    with builder.event("wander"):
        visited = [dog.place]
        for _ in range(rng.integers(3, 7)):
            # Never straight back, or it would be pacing by chance.
            goal = max(rng.choice(builder.spots, 5), key=lambda spot: np.abs(spot - visited[-2:]).min())
            detour = (dog.place + goal) / 2 + 1j * rng.normal(0, 0.2) * (goal - dog.place)
            goals = [builder.reachable(complex(point)) for point in (detour, goal)]
            if rng.random() < 0.3:
                dog.walk(goals, builder.speed(0.3, 0.55), "trail", near_m=0.15)
            else:
                dog.walk(goals, builder.speed(), near_m=0.15, borrowed_gait=builder.borrows_gait())
            visited.append(goal)
            if rng.random() < 0.4:
                dog.hold(rng.choice(("stand", "sniff")), rng.uniform(0.8, 3))


def roam(builder: ScriptBuilder) -> None:
    """A stretch of motion capture, steered about the pen; with no clips, `wander`."""
    if not builder.clips:
        return wander(builder)
    dog, rng, count = builder.dog, builder.rng, round(builder.rng.uniform(8, 16) * FPS)
    frames = rng.integers(len(builder.capture) - count) + np.arange(count)
    stretch = builder.capture[frames]
    votes = np.char.replace(stretch.postures, "run", "walk")[:, None] == _CAPTURED_POSES
    poses = _CAPTURED_POSES[uniform_filter1d(votes.astype(float), FPS // 2, axis=0).argmax(axis=1)]
    builder.go(builder.spot())
    steered = steer(stretch, builder.figure.rest_joints, builder.pen, rng, (dog.place, dog.heading))
    places = steered.position @ (1, 1j) * builder.figure.leg_m
    places += (dog.place - places[0]) * np.exp(-np.arange(count) / FPS)
    with builder.event("roam"):
        dog.hold(poses[0], 0.8 * (poses[0] != "walk"))
        for run in np.split(np.arange(count), np.flatnonzero(poses[1:] != poses[:-1]) + 1):
            dog.add(
                poses[run[0]], len(run), place=places[run], heading=steered.heading[run], captured=frames[run]
            )
        dog.hold(poses[-1], 0.6 * (poses[-1] != "walk"))
    dog.hold("stand", 0.8)


def play(builder: ScriptBuilder) -> None:
    """Bows, dashes, pounces and the odd quick turn."""
    dog, rng = builder.dog, builder.rng
    with builder.event("play"):
        for move in rng.permutation(["bow", "pounce", "pounce", "turn", "dash", "dash"]):
            dog.walk([builder.reachable(builder.spot(dog.place))], builder.speed(1.2, 2.0), near_m=0.2)
            if move == "bow":
                dog.hold("bow", rng.uniform(0.8, 2))
            elif move == "pounce":
                jump(
                    builder,
                    rng.uniform(0.5, 0.7),
                    rng.uniform(0.3, 0.8),
                    0.15 * builder.figure.leg_m,
                    rng.normal(0, 0.6),
                )
            elif move == "turn":
                whirl(builder, rng.uniform(0.6, 1.2), rng.uniform(0.7, 1.1))


def stay(builder: ScriptBuilder, pose: str) -> None:
    """Go somewhere and sit, lie or stand there."""
    builder.go(builder.spot())
    with builder.event(pose):
        builder.dog.hold(
            builder.rng.choice(_AWAKE_LYING) if pose == "lie" else pose, builder.rng.uniform(4, 9)
        )
    builder.dog.hold("stand", 0.8)


def rear(builder: ScriptBuilder) -> None:
    """Stand up against a wall, once, for a few seconds."""
    rng = builder.rng
    at_a_wall(builder)
    up = np.pad(np.full(round(rng.uniform(2.5, 6) * FPS), rng.uniform(0.8, 1.3)), FPS // 2)
    with builder.event("rear"):
        raised(builder, gaussian_filter1d(up, 0.15 * FPS), 0 * up, 0 * up)


def sleep(builder: ScriptBuilder, pose: str, covered: bool = False) -> None:
    """Turn round, lie down and sleep, mostly on the bed. In a long sleep it wakes and settles again."""
    dog, rng, notes = builder.dog, builder.rng, builder.notes
    builder.go(complex(*builder.pen.bed_centre_m) if covered or rng.random() < 0.65 else builder.spot())
    whirl(builder, rng.uniform(0.4, 1.6), rng.uniform(0.25, 0.4))
    dog.hold(rng.choice(_AWAKE_LYING), rng.uniform(1.5, 3))
    seconds = builder.sleep_s * rng.uniform(0.7, 1.3)
    spells, start = int(seconds // _LONGEST_STILL_S) + 1, dog.length
    with builder.event("sleep"):
        for spell in range(spells):
            dog.hold("lie", 4 * (spell > 0))
            lie_still(builder, pose, seconds / spells)
    if covered:
        behind_m = rng.uniform(0.15, 0.4) * builder.figure.length_m
        notes.covers.append(Cover(start, dog.length, dog.place - behind_m * np.exp(1j * dog.heading)))
    dog.hold("lie", rng.uniform(1.5, 2.5))
    dog.hold("stand", 1)


def lie_still(builder: ScriptBuilder, pose: str, seconds: float) -> None:
    """`pose` is curl, flat or doze."""
    if pose == "doze":
        return builder.dog.hold(pose, seconds)
    builder.dog.hold(pose, seconds, resting=len(builder.notes.resting))
    builder.notes.resting.append(resting_pose(builder.figure, pose == "curl", builder.rng))
