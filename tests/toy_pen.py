"""A pen and a dog of capsules, simple enough that the right answers are known exactly."""

import cv2
import numpy as np
import trimesh

from mmrgbtdog.camera import Camera
from mmrgbtdog.io.depth_folder import write_camera
from mmrgbtdog.io.segments import SegmentRow, write_segments
from mmrgbtdog.render.raster import rasterise

LENS = Camera(320, 240, 262.5, 262.5, 159.5, 119.5)
CAMERA = LENS.looking_at((0, 1.0, 0.2), (0.1, -1.0, 1.2))
STANDING = np.array(
    [
        [(-0.22, 0, 0.45), (0.2, 0, 0.45)],
        [(0.25, 0, 0.5), (0.55, 0, 0.62)],
        [(-0.3, 0, 0.5), (-0.58, 0, 0.55)],
        *([(x, y, 0.34), (x + 0.03, y, 0.02)] for x in (0.2, -0.22) for y in (0.07, -0.07)),
    ]
)
LYING = np.maximum(STANDING - (0, 0, 0.33), (-9, -9, 0.03))
LYING[3:, 1, 0] += 0.25
RADII = (0.12, 0.065, 0.02, 0.028, 0.028, 0.03, 0.03)


def place(skeleton, x, y, heading):
    cos, sin = np.cos(heading), np.sin(heading)
    return skeleton @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) + (x, y, 0)


def box(low, high):
    return trimesh.creation.box(bounds=np.array([low, high], float))


WALLS = [
    box((-4, -2, -0.1), (4, 2, 0)),
    box((-4, 2, 0), (4, 2.1, 2.5)),
    box((-1.3, 0, 0), (-1.2, 2, 2)),
    box((1.2, 0, 0), (1.3, 2, 2)),
]
FURNITURE = [
    box((0.45, 1.45, 0), (1.15, 1.95, 0.07)),
    trimesh.creation.annulus(0.09, 0.11, 0.16).apply_translation((-0.9, 1.7, 0)),
    box((-1.1, 0.6, 0), (-0.8, 0.9, 0.3)),
]
BARS = [box((x, -0.02, 0), (x + 0.016, 0, 2.2)) for x in np.arange(-1.2, 1.2, 0.12)]
_BALL = trimesh.creation.icosphere(2)


def _capsule(start, end, radius):
    ahead = _BALL.vertices @ (end - start) > 0
    return radius * _BALL.vertices + np.where(ahead[:, None], end, start), _BALL.faces


def render(skeleton=None, things=(), camera=CAMERA, seed=0):
    """Noisy float32 depth in metres, and the dog's mask."""
    meshes = (
        [_capsule(*ends, r) for ends, r in zip(skeleton, RADII, strict=True)] if skeleton is not None else []
    )
    dog_faces = sum(len(faces) for _, faces in meshes)
    meshes += [(mesh.vertices, mesh.faces) for mesh in (*WALLS, *things)]
    starts = np.cumsum([0, *(len(vertices) for vertices, _ in meshes)])
    faces = np.vstack([faces + start for (_, faces), start in zip(meshes, starts, strict=False)])
    fragments = rasterise(np.vstack([vertices for vertices, _ in meshes]), faces, camera)
    noise = np.random.default_rng(seed).normal(0, 0.001, fragments.depth_m.shape) * fragments.depth_m**2
    return (fragments.depth_m + noise).astype(np.float32), (fragments.face >= 0) & (
        fragments.face < dog_faces
    )


def walk(count, phase=0.0):
    """Skeletons of a dog that walks round in a circle."""
    angles = phase + 0.21 * np.arange(count)
    return [place(STANDING, 0.4 * np.cos(a), 1 + 0.3 * np.sin(a), a + np.pi / 2) for a in angles]


def write_walk(folder, count, phase=0.0, tags=lambda frame: {}):
    folder.mkdir(parents=True)
    write_camera(folder / "camera.json", LENS.fx, LENS.fy, LENS.cx, LENS.cy, 0.001, 10)
    skeletons = walk(count, phase)
    for frame, skeleton in enumerate(skeletons):
        cv2.imwrite(str(folder / f"{frame}.png"), (1000 * render(skeleton, seed=frame)[0]).astype(np.uint16))
    rows = (SegmentRow(i, i / 10, CAMERA.project(skeleton), tags(i)) for i, skeleton in enumerate(skeletons))
    write_segments(folder / "labels.csv", rows)
    return folder
