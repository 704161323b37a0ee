"""Pictures that lie on the floor z = 0, drawn in perspective.  OpenCV's warp is too slow for this."""

import cv2
import numpy as np
from numba import njit

from mmrgbtdog.camera import Camera

_BLOCK_PX = 4


def floor_homography(camera: Camera) -> np.ndarray:
    """From (x, y, 1) on the floor to a pixel times its depth."""
    return camera.projection[:, (0, 1, 3)]


def draw_floor(
    rgb: np.ndarray,
    first_row: int,
    tile: np.ndarray,
    floor_to_tile: np.ndarray,
    tint: np.ndarray,
    camera: Camera,
) -> None:
    """Fill `rgb` from `first_row` down with a repeating (N, N, 4) uint8 RGBA tile; N is a power of two."""
    to_tile = floor_to_tile @ cv2.invert(floor_homography(camera))[1]
    _draw_floor(
        rgb, first_row, tile.view(np.uint32).ravel(), len(tile), to_tile.astype(np.float32).ravel(), tint
    )


def darken_floor(rgb: np.ndarray, darkness: np.ndarray, floor_to_cells: np.ndarray, camera: Camera) -> None:
    """Dim `rgb` in place by a smooth (N, N) map from 0 to 1 that lies on the floor."""
    _darken(rgb, darkness, (floor_to_cells @ cv2.invert(floor_homography(camera))[1]).ravel())


@njit(cache=True, inline="always")
def _mix(first: np.integer, second: np.integer, share: np.integer) -> np.integer:
    """Blend two packed RGBA pixels, `share` out of 256, two channels to a multiplication."""
    even = ((first & 0xFF00FF) * (256 - share) + (second & 0xFF00FF) * share) >> 8 & 0xFF00FF
    return even | ((first & 0xFF00) * (256 - share) + (second & 0xFF00) * share) >> 8 & 0xFF00


@njit(cache=True, fastmath=True, error_model="numpy")
def _draw_floor(
    rgb: np.ndarray, first_row: int, tile: np.ndarray, size: int, to_tile: np.ndarray, tint: np.ndarray
) -> None:
    width, wrap = rgb.shape[1], size - 1
    us, vs = np.empty(width, np.int32), np.empty(width, np.int32)
    corners, mixed = np.empty((4, width), np.uint32), np.empty(width, np.uint32)
    red, green, blue = np.uint32(256 * tint[0]), np.uint32(256 * tint[1]), np.uint32(256 * tint[2])
    a, b, c, d, e, f, g, h, i = to_tile
    # Only the second pass gathers; kept apart from it, the others vectorise.
    for y in range(first_row, len(rgb)):
        row = np.float32(y)
        for x in range(width):
            column = np.float32(np.int32(x))
            scale = np.float32(256) / max(g * column + h * row + i, np.float32(1e-3))
            us[x], vs[x] = (a * column + b * row + c) * scale, (d * column + e * row + f) * scale
        for x in range(width):
            left, top = us[x] >> 8 & wrap, (vs[x] >> 8 & wrap) * size
            right, bottom = left + 1 & wrap, top + size & size * size - 1
            corners[0, x], corners[1, x] = tile[np.uint32(top + left)], tile[np.uint32(top + right)]
            corners[2, x], corners[3, x] = tile[np.uint32(bottom + left)], tile[np.uint32(bottom + right)]
        for x in range(width):
            upper = np.uint32(_mix(corners[0, x], corners[1, x], us[x] & 255))
            lower = np.uint32(_mix(corners[2, x], corners[3, x], us[x] & 255))
            mixed[x] = _mix(upper, lower, vs[x] & 255)
        out = rgb[y].reshape(3 * width)
        for x in range(width):
            out[3 * x] = min(np.uint32((mixed[x] & 255) * red) >> 8, 255)
            out[3 * x + 1] = min(np.uint32((mixed[x] >> 8 & 255) * green) >> 8, 255)
            out[3 * x + 2] = min(np.uint32((mixed[x] >> 16 & 255) * blue) >> 8, 255)


@njit(cache=True, fastmath=True, error_model="numpy")
def _darken(rgb: np.ndarray, darkness: np.ndarray, to_cells: np.ndarray) -> None:
    """The map is read at the corners of blocks of pixels, and blocks that it leaves alone are skipped."""
    height, width, last = rgb.shape[0], rgb.shape[1], len(darkness) - 1
    dark = np.zeros((height // _BLOCK_PX + 2, width // _BLOCK_PX + 2), np.int32)
    a, b, c, d, e, f, g, h, i = to_cells
    for row in range(dark.shape[0]):
        for column in range(dark.shape[1]):
            x, y = column * _BLOCK_PX, row * _BLOCK_PX
            scale = 1 / max(g * x + h * y + i, 1e-12)
            u, v = (a * x + b * y + c) * scale, (d * x + e * y + f) * scale
            if 0 <= u < last and 0 <= v < last:
                left, top = int(u), int(v)
                u, v = u - left, v - top
                upper = darkness[top, left] * (1 - u) + darkness[top, left + 1] * u
                lower = darkness[top + 1, left] * (1 - u) + darkness[top + 1, left + 1] * u
                dark[row, column] = 256 * (upper * (1 - v) + lower * v)
    for y in range(height):
        row, down = y // _BLOCK_PX, y % _BLOCK_PX
        for column in range(dark.shape[1] - 1):
            start = dark[row, column] * (_BLOCK_PX - down) + dark[row + 1, column] * down
            end = dark[row, column + 1] * (_BLOCK_PX - down) + dark[row + 1, column + 1] * down
            if start + end > 0:
                for across in range(min(_BLOCK_PX, width - column * _BLOCK_PX)):
                    kept = 256 - (start * (_BLOCK_PX - across) + end * across) // _BLOCK_PX**2
                    for channel in range(3):
                        at = np.uint32(column * _BLOCK_PX + across)
                        rgb[y, at, channel] = rgb[y, at, channel] * kept >> 8
