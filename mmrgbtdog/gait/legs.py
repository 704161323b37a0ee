"""The legs' names and joints, in the order that every array of four has them."""

from mmrgbtdog.body.retarget import LEGS

LEG_NAMES = ("front_left", "front_right", "rear_left", "rear_right")
PAIRS = {"front": (0, 1), "rear": (2, 3)}
OPPOSITE = (1, 0, 3, 2)
PAWS = LEGS[:, 3]


def is_front(leg: int) -> bool:
    return leg in PAIRS["front"]
