"""The parameters of a clip's fit: a row for each frame, and one row that all frames share.

Image units are the picture's longer side, measured from its middle.
"""

import numpy as np

from mmrgbtdog.body.motion.axes import about

# A frame's row: the camera's angles and position, the dog's middle and heading, and the pose's code.
AZIMUTH, ELEVATION, ROLL = range(3)
ANGLES, CAMERA_M, PLACE_M, HEADING, CODE = slice(3), slice(3, 6), slice(6, 9), 9, slice(10, None)
CAMERA, RIGID = slice(CAMERA_M.stop), slice(CODE.start)
# The shared row. The focal length is in image units, not its log: it trades linearly against distance.
FOCAL, SHAPE = 0, slice(1, None)
_FACING = np.array([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])


def camera_rotations(frames: np.ndarray) -> np.ndarray:
    """(..., 3, 3) from the world to the camera, with the angles of a photo's fit."""
    azimuth, elevation, roll = np.moveaxis(frames[..., ANGLES], -1, 0)
    return about(2, roll) @ about(0, elevation) @ _FACING @ about(2, azimuth)


def moved(frames: np.ndarray, turn: float, old_m: np.ndarray, new_m: np.ndarray) -> np.ndarray:
    """Dog and camera turned about the vertical through the point `old_m`, and then put over `new_m`."""
    result, rotation = frames.copy(), about(2, turn)
    for place in (CAMERA_M, PLACE_M):
        result[:, place] = (frames[:, place] - old_m * (1, 1, 0)) @ rotation.T + new_m * (1, 1, 0)
    result[:, HEADING] += turn
    result[:, AZIMUTH] -= turn
    return result
