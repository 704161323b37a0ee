"""Which keypoints can be seen.

Joints lie inside the mesh, so a plain depth test would hide them all. A keypoint is visible when the
nearest surface at its pixel is its own dog's, belongs to its own or an adjoining part, and is the
flesh around that keypoint: the far eye is not seen through the head.
"""

import numpy as np
from numba import njit

from mmrgbtdog import schema

_TRUNK, _NECK, _FACE = ("torso", "neck", "tail"), ("neck", "torso", "head"), ("head", "nose")
# For a point with a side, the parts are that side's.
_PARTS_AT = {
    **dict.fromkeys(("root", "spine_1", "spine_2", "withers"), (*_TRUNK, "arm", "leg")),
    **dict.fromkeys(("neck_1", "neck_2", "neck_3", "neck_4", "throat"), (*_NECK, "arm")),
    **dict.fromkeys(("shoulder", "arm"), ("arm", "torso", "neck")),
    "forearm": ("arm", "forearm"),
    "wrist": ("forearm", "wrist", "hand"),
    **dict.fromkeys(("hand", "finger"), ("wrist", "hand")),
    "leg": ("leg", "torso"),
    "lower_leg": ("leg", "lower_leg"),
    "ankle": ("lower_leg", "ankle", "foot"),
    **dict.fromkeys(("foot", "toe"), ("ankle", "foot")),
    "head": (*_FACE, "neck", "eye", "ear"),
    **dict.fromkeys(("nose", "chin"), _FACE),
    "eye": ("eye", "head"),
    "ear": ("ear", "head"),
    "ear_end": ("ear",),
    "tail_base": ("tail", "torso", "leg"),
    **dict.fromkeys(schema.JOINTS[36:], ("tail",)),
}


def _shows(part: str, keypoint: str) -> bool:
    def without_side(name: str) -> str:
        return name.removeprefix("left_").removeprefix("right_")

    opposed = {part.partition("_")[0], keypoint.partition("_")[0]} == {"left", "right"}
    return not opposed and without_side(part) in _PARTS_AT[without_side(keypoint)]


# (48, 26): may this part be the surface over this keypoint?
PART_SHOWS_KEYPOINT = np.array(
    [[_shows(part, name) for part in schema.RENDERED_PARTS] for name in schema.KEYPOINTS]
)


# A slender part hides nothing of its own joint, even when it is seen end on.
_IN_SLENDER_PART = ~PART_SHOWS_KEYPOINT[:, [schema.PART_INDEX["torso"], schema.PART_INDEX["head"]]].any(
    axis=1
)


def keypoint_reach_m(keypoints_m: np.ndarray, vertices_m: np.ndarray) -> np.ndarray:
    """(48,) the depth of flesh through which each keypoint still counts as seen."""
    squares = _nearest_squares(keypoints_m.astype(np.float32), np.ascontiguousarray(vertices_m.T))
    trunk_m = np.linalg.norm(keypoints_m[2] - keypoints_m[1]) + np.linalg.norm(
        keypoints_m[1] - keypoints_m[0]
    )
    return np.where(_IN_SLENDER_PART, np.inf, 2.5 * np.sqrt(squares) + 0.06 * trunk_m)


@njit(cache=True, fastmath=True)
def _nearest_squares(points: np.ndarray, vertices: np.ndarray) -> np.ndarray:
    """Each point's squared distance to the nearest of `vertices`, which is (3, V) float32."""
    nearest, squares = np.empty(len(points), np.float32), np.empty(vertices.shape[1], np.float32)
    # Floats that are not negative order as their bits do, and a minimum over integers vectorises.
    bits, nearest_bits = squares.view(np.int32), nearest.view(np.int32)
    for index in range(len(points)):
        x, y, z = points[index, 0], points[index, 1], points[index, 2]
        for i in range(len(squares)):
            dx, dy, dz = vertices[0, i] - x, vertices[1, i] - y, vertices[2, i] - z
            squares[i] = dx * dx + dy * dy + dz * dz
        least = bits[0]
        for i in range(len(bits)):
            least = min(least, bits[i])
        nearest_bits[index] = least
    return nearest


def keypoints_seen(part: np.ndarray, depth_behind_m: np.ndarray, reach_m: np.ndarray) -> np.ndarray:
    """(48,) from the dog's `part` at each keypoint's pixel, 0 if none, and how far behind that it lies."""
    return PART_SHOWS_KEYPOINT[np.arange(len(part)), part] & (depth_behind_m <= reach_m)
