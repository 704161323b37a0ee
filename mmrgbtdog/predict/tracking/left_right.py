"""Left-right correction through time, for the front legs, the hind legs and the head, each as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.predict.tracking.viterbi import cheapest_paths

# The left members of each group: keypoints, then parts.
_GROUPS = (
    (("shoulder", "arm", "forearm", "wrist", "hand", "finger"), ("arm", "forearm", "wrist", "hand")),
    (("leg", "lower_leg", "ankle", "foot", "toe"), ("leg", "lower_leg", "ankle", "foot")),
    (("ear", "ear_end", "eye"), ("ear",)),
)
# Overruling the network for a second costs as much as this many changes of speed by one span a second,
# where a span is the distance between the two sides.
_OVERRULING = 300.0
# Changing sides must make the movement this many times smoother, or the legs were merely muddled.
_PROOF = 2.0


@dataclass(frozen=True)
class LeftRightGroup:
    """Keypoints that change sides together, and the part labels that go with them."""

    left: np.ndarray
    right: np.ndarray
    parts: tuple[int, ...] = ()


def left_right_groups(mirror: Sequence[int]) -> list[LeftRightGroup]:
    """The groups of a network whose keypoints have this mirror table. A user's own pair is a group alone."""
    table, groups = np.array(mirror), []
    for keypoints, parts in _GROUPS:
        left = np.array([schema.KEYPOINT_INDEX[f"left_{name}"] for name in keypoints])
        labels = tuple(schema.PART_INDEX[f"{side}_{name}"] for name in parts for side in ("left", "right"))
        groups.append(LeftRightGroup(left, table[left], labels))
    own = [row for row in range(len(schema.KEYPOINTS), len(table)) if row < table[row]]
    return groups + [LeftRightGroup(np.array([row]), table[[row]]) for row in own]


def find_swaps(
    times_s: np.ndarray, keypoints: np.ndarray, scores: np.ndarray, group: LeftRightGroup
) -> np.ndarray:
    """(T,) whether to exchange the sides in each frame of one dog's (T, K, 2) keypoints.

    An exchange negates the vectors from right to left. The Viterbi path makes their changes of speed
    least, so legs that cross stay crossed, while the network's own word wins over any long run.
    """
    if len(times_s) < 3:
        return np.zeros(len(times_s), bool)
    spans = np.nan_to_num(keypoints[:, group.left] - keypoints[:, group.right])
    weights = np.sqrt(scores[:, group.left] * scores[:, group.right])
    steps_s, shared = np.diff(times_s)[:, None, None], (weights[:-2] + weights[1:-1] + weights[2:]) / 3
    # By whether the side changes on the way into a frame, and on the way out of it.
    speeds_in = [(spans[1:] - sign * spans[:-1]) / steps_s for sign in (1, -1)]
    speeds_out = [(sign * spans[1:] - spans[:-1]) / steps_s for sign in (1, -1)]
    kinks = [
        [(np.linalg.norm(out[1:] - into[:-1], axis=2) * shared).sum(1) for out in speeds_out]
        for into in speeds_in
    ]
    overruling = _OVERRULING * np.gradient(times_s) * (np.linalg.norm(spans, axis=2) * weights).sum(1)
    turning = np.transpose(kinks, (2, 0, 1)) * [[1, _PROOF], [_PROOF, _PROOF]]
    # From the second frame on, a state is whether the frame before is exchanged, and whether this one is.
    before, now = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    costs, changes = now * overruling[1:, None], before ^ now
    costs[0] += before * overruling[0]
    step_costs = np.where(now[:, None] == before, turning[:, changes[:, None], changes], np.inf)
    states = cheapest_paths(costs[:, None], np.pad(step_costs, ((1, 0), (0, 0), (0, 0)))[:, None])[:, 0]
    return np.array([before[states[0]], *now[states]], bool)


def part_table(swapped: Sequence[LeftRightGroup]) -> np.ndarray:
    """The (256,) table that exchanges these groups' part labels."""
    table = np.arange(256, dtype=np.uint8)
    labels = [label for group in swapped for label in group.parts]
    table[labels] = np.array(schema.PART_MIRROR)[labels]
    return table
