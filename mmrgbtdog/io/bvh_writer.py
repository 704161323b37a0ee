"""Writing an animated skeleton as BVH, in metres and in glTF's axes: +Y up, the front towards +Z."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from mmrgbtdog.io.atomic import atomic_path
from mmrgbtdog.io.gltf import BODY_TO_GLTF, Animation, Skeleton

# The middle angle is the roll, the one that is least often near a right angle and so near gimbal lock.
_ORDER = "YZX"
_TIP_SHARE, _BLOCK_FRAMES = 0.2, 1000


def write_bvh(path: Path, skeleton: Skeleton, animation: Animation) -> None:
    """A row for each frame, at their mean rate. Where the figure is absent, it holds its nearest pose.

    Each joint of `skeleton` must come straight after its parent or its parent's other descendants.
    """
    count, present = len(animation.time_s), np.flatnonzero(animation.present)
    nearest = present[np.interp(np.arange(count), present, np.arange(len(present))).round().astype(int)]
    frame_time_s = np.ptp(animation.time_s) / (count - 1)
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in ("HIERARCHY", *_joint_lines(skeleton, 0)))
        file.write(f"MOTION\nFrames: {count}\nFrame Time: {frame_time_s:.8f}\n")
        last = np.zeros((1, animation.poses[0].size))
        for rows in np.split(nearest, range(_BLOCK_FRAMES, count, _BLOCK_FRAMES)):
            turns = Rotation.from_rotvec(animation.poses[rows].reshape(-1, 3) @ BODY_TO_GLTF.T)
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Gimbal lock")  # The angles still give the rotation.
                angles = turns.as_euler(_ORDER, degrees=True).reshape(len(rows), -1)
            last = np.unwrap(np.vstack([last[-1:], angles]), period=360, axis=0)[1:]
            np.savetxt(file, np.hstack([animation.root_m[rows] @ BODY_TO_GLTF.T, last]), "%.5f")


def _joint_lines(skeleton: Skeleton, joint: int) -> Iterator[str]:
    # Readers differ on whether the root's position is added to its offset, so that is zero.
    bone = BODY_TO_GLTF @ (
        skeleton.rest_joints[joint] - skeleton.rest_joints[max(skeleton.parents[joint], 0)]
    )
    channels = [f"{axis}position" for axis in "XYZ" if not joint] + [f"{axis}rotation" for axis in _ORDER]
    inner = [_offset(bone), f"CHANNELS {len(channels)} {' '.join(channels)}"]
    children = [child for child, parent in enumerate(skeleton.parents) if parent == joint]
    inner += [line for child in children for line in _joint_lines(skeleton, child)]
    if not children:
        inner += ["End Site", "{", f"\t{_offset(_TIP_SHARE * bone)}", "}"]
    yield from (f"{'JOINT' if joint else 'ROOT'} {skeleton.names[joint]}", "{")
    yield from (f"\t{line}" for line in inner)
    yield "}"


def _offset(vector: np.ndarray) -> str:
    return "OFFSET {:.6f} {:.6f} {:.6f}".format(*vector)
