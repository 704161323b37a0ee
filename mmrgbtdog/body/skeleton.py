"""The template's joints, standing square: a dog of 57 cm at the withers.

Bone lengths follow the dm_control dog; the angles are those of a natural stand. The elbow, carpus and
stifle sit a centimetre or two high, where people click them in photos.
"""

import numpy as np

from mmrgbtdog.schema import JOINTS, opposite

_LEFT_AND_MIDDLE = {
    "root": (-0.270, 0, 0.490),
    "spine_1": (-0.080, 0, 0.490),
    "spine_2": (0.110, 0, 0.490),
    "left_shoulder": (0.125, 0.040, 0.520),
    "left_arm": (0.205, 0.066, 0.415),
    "left_forearm": (0.135, 0.072, 0.296),
    "left_wrist": (0.144, 0.064, 0.118),
    "left_hand": (0.170, 0.064, 0.022),
    "left_finger": (0.207, 0.064, 0.012),
    "neck_1": (0.180, 0, 0.505),
    "neck_2": (0.215, 0, 0.545),
    "neck_3": (0.245, 0, 0.588),
    "neck_4": (0.275, 0, 0.630),
    "head": (0.315, 0, 0.668),
    "nose": (0.515, 0, 0.662),
    "left_ear": (0.325, 0.052, 0.725),
    "left_ear_end": (0.325, 0.085, 0.820),
    "left_leg": (-0.300, 0.058, 0.468),
    "left_lower_leg": (-0.244, 0.080, 0.310),
    "left_ankle": (-0.375, 0.072, 0.154),
    "left_foot": (-0.357, 0.074, 0.022),
    "left_toe": (-0.320, 0.074, 0.012),
    **{name: (-0.360 - 0.047 * i, 0, 0.510 - 0.017 * i) for i, name in enumerate(JOINTS[35:])},
}

TEMPLATE_JOINTS = np.array(
    [
        np.multiply(_LEFT_AND_MIDDLE[opposite(name)], (1, -1, 1))
        if name.startswith("right")
        else _LEFT_AND_MIDDLE[name]
        for name in JOINTS
    ]
)
