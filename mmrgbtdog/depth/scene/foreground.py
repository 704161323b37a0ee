"""What is left of a depth image without the pen, split into pieces that hang together in space."""

import numpy as np
from numba import njit

from mmrgbtdog.depth.scene.pen import TOLERANCE_M, Pen

MAX_HEIGHT_M = 1.9
_STEP_M = 0.05  # between neighbouring pixels of one surface, before noise
_BRIDGE_M = 0.22  # across a bar, its shadow or a hole in a black coat


def remove_pen(depth_m: np.ndarray, pen: Pen) -> np.ndarray:
    """(H, W) bool: the readings that belong to no floor, wall or background."""
    kept, row = np.zeros(depth_m.shape, bool), np.empty(depth_m.shape[1], bool)
    _remove_pen(depth_m, pen.camera.unprojection, pen.noise_per_m, pen.walls, pen.background_m, kept, row)
    return kept


@njit(cache=True, nogil=True, fastmath=True)
def _remove_pen(
    depth_m: np.ndarray,
    to_floor: np.ndarray,
    noise_per_m: float,
    walls: np.ndarray,
    background_m: np.ndarray,
    kept: np.ndarray,
    unexplained: np.ndarray,
) -> None:
    for v in range(depth_m.shape[0]):
        # Most pixels are background, and a loop with no branches dismisses several at a time.
        for u in range(depth_m.shape[1]):
            depth = depth_m[v, u]
            background_reach_m = TOLERANCE_M + 1.5 * (noise_per_m * depth * depth)
            unexplained[u] = (depth != 0) & (abs(depth - background_m[v, u]) >= background_reach_m)
        for u in range(depth_m.shape[1]):
            if not unexplained[u]:
                continue
            depth = depth_m[v, u]
            noise_m = noise_per_m * depth * depth
            background_reach_m = TOLERANCE_M + 1.5 * noise_m
            z = to_floor[2, 3] + depth * (to_floor[2, 0] * u + to_floor[2, 1] * v + to_floor[2, 2])
            if not TOLERANCE_M + noise_m < z < MAX_HEIGHT_M:
                continue
            x = depth * (to_floor[0, 0] * u + to_floor[0, 1] * v + to_floor[0, 2])
            y = depth * (to_floor[1, 0] * u + to_floor[1, 1] * v + to_floor[1, 2])
            kept[v, u] = True
            for i in range(len(walls)):
                across_m = walls[i, 0] * x + walls[i, 1] * y + walls[i, 2]
                along_m = walls[i, 0] * y - walls[i, 1] * x
                if abs(across_m) < walls[i, 5] and walls[i, 3] < along_m < walls[i, 4]:
                    kept[v, u] = False
            # Edges wander by a pixel from frame to frame.
            for row in range(max(v - 1, 0), min(v + 2, depth_m.shape[0])):
                for column in range(max(u - 1, 0), min(u + 2, depth_m.shape[1])):
                    if abs(depth - background_m[row, column]) < background_reach_m:
                        kept[v, u] = False


def label_pieces(
    depth_m: np.ndarray, foreground: np.ndarray, pen: Pen, across_rails: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """(H, W) labels from 1, 0 off the foreground, and each label's area in square metres.

    Pixels join when they are neighbours at a like depth, or when all that parts them is missing
    readings or something clearly nearer. With `across_rails`, it need not be much nearer where the
    background is unknown: there it may be a rail that the body presses on.
    """
    pixels, parents = np.flatnonzero(foreground), np.empty(depth_m.size, np.int32)
    labels, areas_m2 = np.zeros(depth_m.size, np.int32), np.zeros(len(pixels) + 1)
    count = _label_pieces(
        depth_m,
        foreground,
        pixels,
        pen.background_m,
        across_rails,
        pen.camera.fx,
        pen.noise_per_m,
        parents,
        labels,
        areas_m2,
    )
    return labels.reshape(depth_m.shape), areas_m2[: count + 1]


@njit(cache=True, nogil=True)
def _root(parents: np.ndarray, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@njit(cache=True, nogil=True)
def _label_pieces(
    depth_m: np.ndarray,
    foreground: np.ndarray,
    pixels: np.ndarray,
    background_m: np.ndarray,
    across_rails: bool,
    focal_px: float,
    noise_per_m: float,
    parents: np.ndarray,
    labels: np.ndarray,
    areas_m2: np.ndarray,
) -> int:
    height, width = depth_m.shape
    for pixel in pixels:
        parents[pixel] = pixel
    for pixel in pixels:
        v, u = divmod(pixel, width)
        depth = depth_m[v, u]
        step_m = _STEP_M + 2 * noise_per_m * depth * depth
        for down, right in ((0, 1), (1, 0)):
            for gap in range(1, int(_BRIDGE_M * focal_px / depth) + 2):
                y, x = v + gap * down, u + gap * right
                if y >= height or x >= width:
                    break
                other = depth_m[y, x]
                if foreground[y, x] and abs(other - depth) < step_m + (gap - 1) * depth / focal_px:
                    a, b = _root(parents, pixel), _root(parents, y * width + x)
                    parents[max(a, b)] = min(a, b)
                    break
                pressed = across_rails and background_m[y, x] == 0
                if other > depth + (TOLERANCE_M if pressed else -2 * step_m):
                    break
    count = 0
    for pixel in pixels:
        root = _root(parents, pixel)
        if root == pixel:
            count += 1
            labels[root] = count
        labels[pixel] = labels[root]
        areas_m2[labels[root]] += (depth_m.flat[pixel] / focal_px) ** 2
    return count
