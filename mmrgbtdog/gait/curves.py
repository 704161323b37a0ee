"""A leg's joint angles, and the height of the head or the hips, over each stride."""

import numpy as np

from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.gait.legs import is_front
from mmrgbtdog.gait.strides import Stride
from mmrgbtdog.schema import KEYPOINT_INDEX

PHASES = np.linspace(0, 1, 51)
FRONT_JOINTS, REAR_JOINTS = ("shoulder", "elbow", "carpus"), ("hip", "stifle", "tarsus")
# 1 where a joint bends with its point forward, as a stifle does.
_FRONT_SIGNS, _REAR_SIGNS = (1, -1, 1), (-1, 1, -1)


def joint_names(leg: int) -> tuple[str, ...]:
    return FRONT_JOINTS if is_front(leg) else REAR_JOINTS


def joint_angles_deg(joints_m: np.ndarray, forward: np.ndarray, leg: int) -> np.ndarray:
    """(T, 3) for `joint_names`: in the upright plane along `forward` (T, 3), on the side that each flexes to.

    Flexion makes an angle smaller, and 180 is straight. The shoulder is measured from the top of the
    shoulder blade, and the hip from the middle of the back.
    """
    above = LEGS[leg, 0] - 1 if is_front(leg) else KEYPOINT_INDEX["spine_1"]
    bones_m = np.diff(joints_m[:, [above, *LEGS[leg, :4]]], axis=1)
    bones = np.einsum("tbi,ti->tb", bones_m, forward) + 1j * bones_m[..., 2]
    bends = -np.angle(bones[:, 1:] / bones[:, :-1], deg=True)
    return 180 - bends * (_FRONT_SIGNS if is_front(leg) else _REAR_SIGNS)


def angle_curves_deg(stride: Stride) -> dict[str, np.ndarray]:
    """Each joint's angle at `PHASES` of the stride."""
    passage, rows = stride.passage, stride.rows
    angles = joint_angles_deg(passage.joints_m[rows], passage.forward[rows], stride.leg)
    return {
        name: _at_phases(stride, each) for name, each in zip(joint_names(stride.leg), angles.T, strict=True)
    }


def height_curve_m(stride: Stride) -> np.ndarray:
    """The head's rise and fall at `PHASES` of a front leg's stride, or the hips' in a rear leg's."""
    joint = KEYPOINT_INDEX["head" if is_front(stride.leg) else "root"]
    heights_m = _at_phases(stride, stride.passage.joints_m[stride.rows, joint, 2])
    # A dog that is lowering its head to sniff is not nodding.
    heights_m -= PHASES * (heights_m[-1] - heights_m[0])
    return heights_m - heights_m[:-1].mean()


def lowest_in_stance(stride: Stride, curve: np.ndarray) -> float:
    """Within a quarter of a stride of mid-stance, so that the opposite leg's dip is not counted."""
    return float(curve[np.abs((PHASES - stride.duty_factor / 2 + 0.5) % 1 - 0.5) <= 0.25].min())


def _at_phases(stride: Stride, values: np.ndarray) -> np.ndarray:
    times_s = stride.touchdown_s + PHASES * stride.duration_s
    return np.interp(times_s, stride.passage.time_s[stride.rows], values)
