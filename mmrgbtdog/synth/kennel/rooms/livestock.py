"""A posed dog remade as a stouter animal, so that `best` goes by more than a thin neck, a tuck and a tail."""

import numpy as np
from scipy.spatial.distance import cdist

from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.schema import KEYPOINT_INDEX
from mmrgbtdog.synth.kennel.nights.figure import Figure

_HIPS, _SHOULDERS, _NECK, _HEAD, _NOSE, _TAIL = (
    KEYPOINT_INDEX[name] for name in ("root", "spine_2", "neck_1", "head", "nose", "tail_base")
)
_EARS = range(_NOSE + 1, _NOSE + 5)
_STATIONS = np.linspace(0, 4, 41)  # along the body: rump, belly, shoulders, head and snout at whole numbers


def stouten(
    vertices_m: np.ndarray, joints_m: np.ndarray, figure: Figure, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and joints of a dog that heads along X, with a barrel, a low head and a thick neck."""
    count, length_m = len(vertices_m), figure.length_m
    swelling_m = rng.uniform(0, 0.022) * length_m * vertex_normals(vertices_m, figure.faces)
    points_m = np.vstack([vertices_m + swelling_m, joints_m])
    vertices_m, joints_m = points_m[:count], points_m[count:]

    def carried_by(joints: range) -> np.ndarray:
        on_skin = (np.isin(figure.skin_joints, joints) * figure.skin_weights).sum(axis=1)
        return np.append(on_skin, np.isin(np.arange(len(joints_m)), joints))[:, None]

    for joints, root in (range(_TAIL + 1, len(joints_m)), _TAIL), (_EARS, _HEAD):
        points_m += min(rng.uniform(0, 1.6), 0.9) * carried_by(joints) * (joints_m[root] - points_m)
    ahead_m, _, up_m = joints_m[_NOSE] - joints_m[_NECK]
    dip = about(1, np.clip(np.arctan2(up_m, abs(ahead_m)) + rng.uniform(-0.3, 0.9), 0, 1.2))
    from_neck_m = points_m - joints_m[_NECK]
    points_m += carried_by(range(_NECK, _EARS.stop)) * (
        rng.uniform(0.9, 1.45) * from_neck_m @ dip.T - from_neck_m
    )
    hips_m, shoulders_m = np.sort(joints_m[[_HIPS, _SHOULDERS], 0])
    points_m[:, 0] += rng.uniform(0, 0.7) * points_m[:, 0].clip(hips_m, shoulders_m)

    radii_m = length_m * np.array(
        [*rng.uniform(0.15, 0.25) * rng.uniform((0.75, 0.95, 0.7), (1, 1.15, 1)), *rng.uniform(0.35, 1, 2)]
    )
    radii_m[3:] *= 0.14, 0.06
    spine_m = joints_m[[_HIPS, _HIPS + 1, _SHOULDERS, _HEAD, _NOSE]] - np.outer(
        (0.08, 0.09, 0.09, 0.02, 0), (0, 0, length_m)
    )
    spine_m[4] += 0.25 * (spine_m[3] - spine_m[4])
    vertices_m[:] = _inflated(vertices_m, np.column_stack([spine_m, radii_m]), rng.uniform(0, 1))

    points_m[:, 1] *= rng.uniform(0.8, 1.25)
    heights_m, belly_m = points_m[:, 2], max(spine_m[1, 2] - radii_m[1], 0)
    heights_m += rng.uniform(-0.35, 0.6) * heights_m.clip(0, belly_m)
    np.maximum(heights_m, 0, out=heights_m)
    return vertices_m, joints_m


def _inflated(vertices_m: np.ndarray, spheres_m: np.ndarray, squareness: float) -> np.ndarray:
    """Pushed out to the skin of a tube through five (x, y, z, radius) spheres, as square as a cow's back."""
    tube_m = np.column_stack([np.interp(_STATIONS, range(5), column) for column in spheres_m.T])
    tube_m[1:-1] = (tube_m[:-2] + tube_m[1:-1] + tube_m[2:]) / 3
    nearest_m = tube_m[(cdist(vertices_m, tube_m[:, :3]) - tube_m[:, 3]).argmin(axis=1)]
    outward_m, power = vertices_m - nearest_m[:, :3], 2 + squareness
    shares = (np.abs(outward_m) ** power).sum(axis=1) ** (1 / power) / nearest_m[:, 3] + 1e-6
    return nearest_m[:, :3] + outward_m * ((shares**6 + 1) ** (1 / 6) / shares)[:, None]
