"""People and cats: things in a photo that a network must learn are not the dog."""

from dataclasses import replace

import numpy as np

from mmrgbtdog.render.scene import Fur, Surface
from mmrgbtdog.synth.photos.draws import direction, dyed_colour, either_sign, pick
from mmrgbtdog.synth.photos.shapes import assemble, ball, tube

_PALE_SKIN, _DARK_SKIN = np.array([0.92, 0.73, 0.63]), np.array([0.33, 0.21, 0.15])
_DENIM = np.array([0.22, 0.3, 0.45])
# (forward, up) in metres of the ankle, knee, hip and shoulder.
_STANCES = {
    ((0, 0.08), (0.03, 0.5), (0, 0.92), (0.01, 1.4)): 0.55,  # standing
    ((0, 0.08), (0.1, 0.48), (-0.1, 0.86), (0.25, 1.2)): 0.2,  # stooping
    ((-0.1, 0.08), (0.22, 0.38), (-0.2, 0.33), (0, 0.8)): 0.25,  # crouching
}
_CAT_COATS = {
    (0.8, 0.5, 0.25): 1.0,
    (0.45, 0.42, 0.38): 1.5,
    (0.12, 0.11, 0.11): 1.0,
    (0.88, 0.86, 0.82): 0.7,
}


def person(
    rng: np.random.Generator,
    position_m: np.ndarray,
    heading: float,
    reach_for_m: np.ndarray,
    feet_m: np.ndarray | None = None,
) -> Surface:
    """Someone who stands, stoops or crouches, and often holds a hand out towards `reach_for_m`.

    With `feet_m` (2, 3), the left and right foot's offsets from under the hips, they are upright and walk.
    """
    skin = _PALE_SKIN + (_DARK_SKIN - _PALE_SKIN) * rng.random() ** 1.5
    trousers = _DENIM * rng.uniform(0.5, 1.6) if rng.random() < 0.5 else dyed_colour(rng, 0.5)
    shirt, shoes = dyed_colour(rng), dyed_colour(rng, 0.4)
    shins, forearms = (skin if rng.random() < 0.25 else trousers), (skin if rng.random() < 0.6 else shirt)
    stance = pick(rng, _STANCES) if feet_m is None else next(iter(_STANCES))
    ankle, knee, hip, shoulder = np.insert(stance, 1, 0, axis=1)
    head = np.add(shoulder, (0.04, 0, 0.22))
    cloth, rest = [], [
        tube([shoulder, head - (0, 0, 0.03), np.add(head, (0, 0, 0.03))], (0.045, 0.075, 0.085), skin),
        ball(np.add(head, (-0.025, 0, 0.05)), 0.095, np.multiply((0.6, 0.45, 0.3), rng.uniform(0.1, 1))),
    ]  # fmt: skip
    offset = reach_for_m - position_m
    goal = np.array([offset @ direction(heading), offset @ direction(heading + np.pi / 2), offset[2]])
    for index, side in enumerate(np.array([(0, 1, 0), (0, -1, 0)])):
        stride = side * rng.uniform(0.1, 0.19) + (rng.uniform(-0.12, 0.12), 0, 0)
        stride = stride if feet_m is None else feet_m[index]
        foot, bend, top = ankle + stride, knee + 0.85 * stride, shoulder + 0.19 * side
        reach = goal - top if rng.random() < 0.5 else np.array([0.1, 0, -0.6])
        hand = top + reach * min(1, 0.62 / np.linalg.norm(reach))
        elbow = (top + hand) / 2 + 0.05 * side - (0.04, 0, 0.03)
        cloth += [
            tube([hip + 0.08 * side, bend], (0.095, 0.066), trousers, steps=4),
            tube([hip + 0.04 * side, shoulder + 0.06 * side - (0, 0, 0.05)], 0.125, shirt, steps=4),
            tube([top, elbow], (0.055, 0.045), shirt, steps=2),
        ]
        shin = tube([bend, np.add(foot, (0, 0, 0.04))], (0.06, 0.045), shins, steps=6)
        (rest if shins is skin else cloth).append(shin)
        rest += [
            tube([foot - (0.02, 0, 0.03), np.add(foot, (0.15, 0, -0.05))], (0.05, 0.036), shoes),
            tube([elbow, hand + 0.25 * (elbow - hand)], (0.04, 0.027), forearms),
            tube([hand + 0.2 * (elbow - hand), hand], (0.034, 0.024), skin),
        ]
    clothes = assemble(cloth)
    folds = rng.normal(0, 0.005, clothes.vertices_m.shape).astype(np.float32)
    clothes = replace(
        clothes, vertices_m=clothes.vertices_m + folds, colours=clothes.colours * (1 + 9 * folds[:, :1])
    )
    return assemble([clothes, *rest], heading, position_m, rng.uniform(0.9, 1.05))


def cat(rng: np.random.Generator, position_m: np.ndarray, heading: float) -> Surface:
    """A sitting cat, plain or tabby, with its tail on the floor."""
    coat, curl = np.multiply(pick(rng, _CAT_COATS), rng.uniform(0.85, 1.1)), either_sign(rng)
    tail = [
        (-0.12, 0, 0.03),
        (-0.16, 0.08 * curl, 0.02),
        (-0.08, 0.14 * curl, 0.02),
        (0.05, 0.12 * curl, 0.02),
    ]
    furry = [
        tube([(-0.06, 0, 0.08), (-0.01, 0, 0.14), (0.04, 0, 0.2)], (0.082, 0.07, 0.048), coat, 12, 4),
        tube([(0.065, -0.006, 0.262), (0.065, 0.006, 0.262)], 0.044, coat, 12),
        tube(tail, 0.015, coat, 6, 3),
    ]
    bare = [ball((0.117, 0, 0.254), 0.005, (0.7, 0.4, 0.4), 5)]
    for side in (1, -1):
        fore_leg = [(0.05, 0.028 * side, 0.16), (0.065, 0.022 * side, 0.02), (0.08, 0.022 * side, 0.013)]
        furry += [
            tube(fore_leg, (0.024, 0.014, 0.015), coat, 6, 3),
            tube([(-0.04, 0.055 * side, 0.055), (0.02, 0.06 * side, 0.014)], (0.048, 0.014), coat, 8, 2),
            tube([(0.06, 0.027 * side, 0.29), (0.062, 0.042 * side, 0.332)], (0.019, 0.002), coat, 6),
        ]  # fmt: skip
        bare += [
            ball((0.103, 0.009 * side, 0.245), 0.013, 0.5 * coat + 0.4, 6),
            ball((0.099, 0.02 * side, 0.27), 0.0095, (0.65, 0.65, 0.25), 6),
            ball((0.106, 0.021 * side, 0.27), 0.004, 0.03, 5),
        ]
    scale = rng.uniform(0.9, 1.2)
    whole = assemble(furry + bare, heading, position_m, scale)
    height_m = whole.vertices_m[:, 2] / scale
    has_fur = np.arange(len(height_m)) < sum(len(piece.vertices_m) for piece in furry)
    stripes = 1 - rng.uniform(0, 0.5) * (np.sin(170 * height_m) > 0.2) * has_fur
    length_m = has_fur * np.where(height_m > 0.23, 0.005, rng.uniform(0.01, 0.03))
    fur = Fur(length_m.astype(np.float32), np.full(whole.colours.shape, (0, 0, -1), np.float32), 0.35, 0, 0.2)
    return replace(whole, colours=(whole.colours * stripes[:, None]).astype(np.float32), fur=fur)
