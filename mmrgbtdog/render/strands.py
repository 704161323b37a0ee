"""Hairs and blades of grass, drawn as thin curves that change the labels along with the picture."""

import numpy as np
from numba import njit

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import NEAR_M, NO_FACE
from mmrgbtdog.render.raster import transform

# A strand runs through `root + lay * t + rise * t * (2 - t)` for t from 0 to 1, each as (x px, y px,
# depth m). Its brightness changes by `fade` from root to tip, and it takes its labels from `face`.
STRAND = np.dtype(
    [
        *((name, np.float32, (3,)) for name in ("root", "lay", "rise", "rgb")),
        ("fade", np.float32),
        ("face", np.int32),
    ]
)


def grass_strands(blades_m: np.ndarray, camera: Camera, rgb: np.ndarray) -> np.ndarray:
    """Strands for (N, 2, 3) roots and tips, each a shade of the colour that `rgb` has at its root."""
    ends = transform(blades_m.reshape(-1, 3), camera.projection).reshape(-1, 2, 3)
    ends[..., :2] /= np.maximum(ends[..., 2:], NEAR_M)
    root, tip = ends[np.all(ends[..., 2] > NEAR_M, axis=1) & camera.contains(ends[:, 0, :2])].swapaxes(0, 1)
    strands = np.zeros(len(root), STRAND)
    strands["root"], strands["lay"], strands["fade"], strands["face"] = root, tip - root, 0.5, NO_FACE
    column, row = np.floor(root[:, :2] + 0.5).astype(int).T
    strands["rgb"] = rgb[row, column] * np.linspace(0.75, 1.25, len(root))[:, None]
    return strands


@njit(cache=True, fastmath=True, error_model="numpy")
def draw_strands(
    strands: np.ndarray,
    rgb: np.ndarray,
    face_map: np.ndarray,
    depth_m: np.ndarray,
    face_dog: np.ndarray,
    pixel_angle: float,
) -> None:
    """Draw in place. Once strands hide half of a pixel that is not their dog's, it takes their labels.

    `face_dog` gives the dog of each face, and its last entry that of NO_FACE.
    """
    height, width = face_map.shape
    one, half = np.float32(1), np.float32(0.5)
    uncovered = np.empty((height, width), np.uint8)
    uncovered[:] = 255
    for index in range(len(strands)):
        strand = strands[index]
        x0, y0, z0 = strand.root[0], strand.root[1], strand.root[2]
        lay_x, lay_y, lay_z = strand.lay[0], strand.lay[1], strand.lay[2]
        rise_x, rise_y, rise_z = strand.rise[0], strand.rise[1], strand.rise[2]
        red, green, blue, fade, face = strand.rgb[0], strand.rgb[1], strand.rgb[2], strand.fade, strand.face
        dog = face_dog[face]
        span_x, span_y = abs(lay_x + rise_x), abs(lay_y + rise_y)
        steps = min(int(max(span_x, span_y) + half * half * (abs(rise_x) + abs(rise_y))) + 1, height + width)
        step = one / np.float32(steps)
        # Each step is shared between the two pixels that lie across the strand.
        steep = span_y > span_x
        # Hair lies on a curved skin that its straight path would dip into.
        z0 -= np.float32(pixel_angle * (1 + 0.2 * steps) if face != NO_FACE else 0) * z0
        outside = one if face == NO_FACE else np.float32(min(0.25 + 0.025 * steps, 0.55))
        t = -half * step
        for _ in range(steps):
            t += step
            bend = t * (one + one - t)
            x, y = x0 + lay_x * t + rise_x * bend, y0 + lay_y * t + rise_y * bend
            if not (0 <= x < width - 1 and 0 <= y < height - 1):
                continue
            z = z0 + lay_z * t + rise_z * bend
            column, row = np.int32(x if steep else x + half), np.int32(y + half if steep else y)
            share = x - np.float32(column) if steep else y - np.float32(row)
            opacity = np.float32(256) * min(one, np.float32(1.9) - np.float32(1.6) * t)
            gain = one + fade * (t - half)
            r, g, b = min(int(red * gain), 255), min(int(green * gain), 255), min(int(blue * gain), 255)
            for side in range(2):
                u, v = np.uint32(column + side * steep), np.uint32(row + side * (not steep))
                if 0 < depth_m[v, u] < z:
                    continue
                foreign = face_dog[face_map[v, u]] != dog
                # A lone hair is thinner than a pixel, which shows once it leaves the coat.
                alpha = np.int32(opacity * (share if side else one - share) * (outside if foreign else one))
                rgb[v, u, 0] += (r - np.int32(rgb[v, u, 0])) * alpha + 128 >> 8
                rgb[v, u, 1] += (g - np.int32(rgb[v, u, 1])) * alpha + 128 >> 8
                rgb[v, u, 2] += (b - np.int32(rgb[v, u, 2])) * alpha + 128 >> 8
                if foreign:
                    uncovered[v, u] = np.int32(uncovered[v, u]) * (256 - alpha) >> 8
                    if uncovered[v, u] < 128:
                        face_map[v, u], depth_m[v, u], uncovered[v, u] = face, max(z, NEAR_M), 255
