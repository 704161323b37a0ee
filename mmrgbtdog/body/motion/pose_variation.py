"""Movement that the capture lacks: ears, toes, the tail's carriage, and the head turns of photos."""

import numpy as np

from mmrgbtdog.body.motion.tail import TAIL
from mmrgbtdog.schema import JOINT_MIRROR, JOINTS

_ROLL, _PITCH, _YAW = range(3)
_NECK = ("neck_1", "neck_2", "neck_3", "neck_4", "head")
_TAIL = JOINTS[TAIL[0] : TAIL[-1]]
_NECK_JOINTS = slice(JOINTS.index(_NECK[0]), JOINTS.index(_NECK[-1]) + 1)
_WIDEST_TURN_RAD = 1.7
_EARS = ("left_ear", "right_ear")
_OWN_TAIL_SHARE = 0.3  # of poses, that keep the captured tail
_TAIL_CARRIAGE_RAD = (-1.0, 1.9)  # from hanging to upright


def _mode(axis: int, joints: tuple[str, ...], radians: tuple[float, ...]) -> np.ndarray:
    mode = np.zeros((len(JOINTS), 3))
    mode[[JOINTS.index(joint) for joint in joints], axis] = radians
    return mode.ravel()


# Each mode is one standard deviation of one movement.
_HEAD_MODES = np.array(
    [
        _mode(_YAW, _NECK, (0.09, 0.11, 0.12, 0.13, 0.15)),  # looks round
        _mode(_YAW, _NECK[3:], (0.08, 0.12)),
        _mode(_ROLL, _NECK[3:], (0.06, 0.12)),  # cocks the head
        _mode(_PITCH, _NECK[3:], (0.06, 0.12)),  # nods
        _mode(_PITCH, _NECK, (0.08, 0.05, 0, -0.05, -0.08)),  # raises the neck under a level head
    ]
)
_SMALL_MODES = np.array(
    [
        _mode(_ROLL, _EARS, (0.1, -0.1)),
        _mode(_PITCH, _EARS, (0.12, 0.12)),
        _mode(_YAW, _EARS, (0.1, -0.1)),
        _mode(_ROLL, _EARS, (0.06, 0.06)),
        _mode(_PITCH, _EARS, (0.05, -0.05)),
        _mode(_PITCH, ("left_hand", "right_hand", "left_foot", "right_foot"), (0.04,) * 4),
    ]
)
_TAIL_CARRIAGE = _mode(_PITCH, _TAIL[:3], (0.55, 0.3, 0.15))
_TAIL_MODES = np.array(
    [
        _mode(_PITCH, _TAIL[2:], (0.08, 0.12, 0.15, 0.15, 0.15)),  # curves like a sabre
        _mode(_YAW, _TAIL[:3], (0.2, 0.15, 0.1)),  # wags
        _mode(_YAW, _TAIL[2:], (0.1,) * 5),
    ]
)
_TAIL_CURVE = 0.6 * _TAIL_MODES[0]  # tails curve up more often than down


def vary(poses: np.ndarray, rng: np.random.Generator, head_turns: bool = True) -> np.ndarray:
    """(N, 43, 3) `poses` with random amounts of each movement added."""

    def draw(modes: np.ndarray) -> np.ndarray:
        return rng.standard_normal((len(poses), len(modes))).clip(-2.3, 2.3) @ modes

    varied = poses + (draw(_SMALL_MODES) + head_turns * draw(_HEAD_MODES)).reshape(poses.shape)
    turns = np.abs(varied[:, _NECK_JOINTS, _YAW].sum(axis=1, keepdims=True))
    varied[:, _NECK_JOINTS, _YAW] *= _WIDEST_TURN_RAD / np.maximum(turns, _WIDEST_TURN_RAD)
    tails = rng.uniform(*_TAIL_CARRIAGE_RAD, (len(poses), 1)) * _TAIL_CARRIAGE + draw(_TAIL_MODES)
    replaced = rng.random(len(poses)) > _OWN_TAIL_SHARE
    varied[replaced, TAIL[0] :] = (tails + _TAIL_CURVE).reshape(poses.shape)[replaced, TAIL[0] :]
    return varied


def mirror(poses: np.ndarray) -> np.ndarray:
    """(..., 43, 3) poses with left and right exchanged."""
    return poses[..., JOINT_MIRROR, :] * (-1, 1, -1)
