"""Bends a performance's path so that the dog stays in its pen and in the picture."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog.body.motion.axes import about, rotate
from mmrgbtdog.body.motion.performance import FPS, Performance
from mmrgbtdog.body.retarget import LEGS, leg_height_m
from mmrgbtdog.schema import KEYPOINT_INDEX
from mmrgbtdog.synth.kennel.pen import SimulatedPen

_TURN_RADIUS = 0.5  # in trunk lengths
_SPINE_BEND = np.array([-0.2, -0.1, 0.15, 0.4, 0.55])  # radians for each segment, in the tightest turn


def steer(
    performance: Performance,
    rest_joints: np.ndarray,
    pen: SimulatedPen,
    rng: np.random.Generator,
    start: tuple[complex, float] | None = None,
) -> Performance:
    """The dog heads for one random spot after another. It turns only while it walks.

    `start` is its place on the floor, in metres, and its heading; without it both are random.
    """
    leg_m = leg_height_m(rest_joints)
    shoulders_m, hips_m = rest_joints[LEGS[::2, 0], 0]
    trunk_m = shoulders_m - hips_m
    ends_m = rest_joints[[KEYPOINT_INDEX["nose"], KEYPOINT_INDEX["tail_3"]], 0] - (shoulders_m + hips_m) / 2
    normals, offsets_m = floor_bounds(pen, margin_m=0.2 * trunk_m)
    spots = rng.uniform((-pen.width_m / 2, 0), (pen.width_m / 2, pen.depth_m), (500, 2))
    room_m = (spots @ normals.T + offsets_m).min(axis=1)
    spots = spots[room_m >= min(0.6 * ends_m[0], np.quantile(room_m, 0.9))]

    # Complex numbers stand for points on the floor.
    goals, inwards = spots @ (1, 1j), normals @ (1, 1j)
    steps_m = np.gradient(performance.position @ (1, 1j)) * np.exp(-1j * performance.heading) * leg_m
    walked_m = np.where(performance.speed > 0.4, steps_m.real.clip(0), 0)
    places, headings, curves = np.empty(len(steps_m), complex), np.empty(len(steps_m)), np.zeros(len(steps_m))
    place, goal, heading, patience_m = rng.choice(goals), rng.choice(goals), rng.uniform(-np.pi, np.pi), 3.0
    place, heading = start or (place, heading)
    for index, turn in enumerate(np.gradient(performance.heading)):
        if walked_m[index]:
            patience_m -= walked_m[index]
            if abs(goal - place) < 0.6 * trunk_m or patience_m < 0:
                goal, patience_m = max(rng.choice(goals, 3), key=lambda spot: abs(spot - place)), 3.0
            curves[index] = np.clip(1.5 * np.angle((goal - place) * np.exp(-1j * heading)), -1, 1)
        heading += turn + curves[index] * walked_m[index] / (_TURN_RADIUS * trunk_m)
        ahead = np.exp(1j * heading)
        place += steps_m[index] * ahead
        for _ in range(1 if index else 20):
            room_m = (np.outer(place + ends_m * ahead, inwards.conj()).real + offsets_m).min(axis=0)
            place -= inwards[room_m.argmin()] * min(room_m.min(), 0)
        places[index], headings[index] = place, heading

    bends = gaussian_filter1d(curves, 0.25 * FPS)[:, None] * _SPINE_BEND
    return replace(
        performance,
        position=gaussian_filter1d(np.stack([places.real, places.imag], axis=1), 1.5, axis=0) / leg_m,
        heading=gaussian_filter1d(headings, 1.5),
        segments=rotate(about(2, bends)[:, :, None], performance.segments),
    )


def floor_bounds(pen: SimulatedPen, margin_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Lines on the floor, as (N, 2) inward normals and (N,) offsets: walls, the picture's edges, the bowl."""
    camera = pen.camera
    right, bottom = camera.width - 1, camera.height - 1
    corners = camera.unproject(np.array([(0, 0), (0, bottom), (right, bottom), (right, 0)]), np.ones(4))
    rays = corners - camera.position_m
    edges = np.cross(rays[1:], rays[:-1])
    walls = np.array([plane for name, plane in pen.planes.items() if name != "floor"])
    # The bowl's corner is cut off.
    bowl = np.array(pen.bowl_centre_m)
    past_bowl = np.array([-np.sign(bowl[0]), -0.3])
    normals = np.vstack([walls[:, :2], edges[:, :2], past_bowl])
    offsets_m = np.hstack([walls[:, 3], -edges @ camera.position_m, -past_bowl @ bowl])
    lengths = np.linalg.norm(normals, axis=1)
    return normals / lengths[:, None], offsets_m / lengths - margin_m
