"""Locks of hair, grown only from the skin that is in view so that their cost follows the pixels."""

import numpy as np
from numba import njit

from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import Fragments
from mmrgbtdog.render.scene import Fur, Surface
from mmrgbtdog.render.strands import STRAND

_MAX_HAIRS_IN_LOCK = 5


def fur_strands(
    fur: Fur,
    surface: Surface,
    normals: np.ndarray,
    first_face: int,
    fragments: Fragments,
    rgb: np.ndarray,
    camera: Camera,
    seed: int,
) -> np.ndarray:
    """Strands for a surface whose faces start at `first_face`, coloured as `rgb` is at their roots."""
    hair = _hair_at_vertices(
        surface.vertices_m,
        normals,
        fur.length_m,
        fur.flow,
        fur.standoff,
        camera.position_m,
        camera.projection,
        camera.fx,
    )
    return _grow(*fragments, rgb, first_face, surface.faces, hair, fur.curl, fur.contrast, seed)


@njit(cache=True, fastmath=True, error_model="numpy")
def _hair_at_vertices(
    vertices_m: np.ndarray,
    normals: np.ndarray,
    length_m: np.ndarray,
    flow: np.ndarray,
    standoff: float,
    eye_m: np.ndarray,
    to_pixels: np.ndarray,
    focal: float,
) -> np.ndarray:
    """(V, 8): a strand's `lay` and `rise`, its length in pixels, and how crowded the skin looks there."""
    hair = np.zeros((len(vertices_m), 8), np.float32)
    world, image = np.empty((3, 3), np.float32), np.empty((3, 3), np.float32)
    for i in range(len(hair)):
        length = length_m[i]
        droop = min(length * 14, 0.8) * (1 - standoff)
        facing = distance = 0.0
        for axis in range(3):
            # Gravity pulls long hair down, but not into the skin.
            pull = max(normals[i, 2], 0) * normals[i, axis] - (axis == 2)
            world[0, axis] = (
                length * (1 - 0.6 * standoff) * (flow[i, axis] * (1 - 0.5 * droop) + droop * pull)
            )
            world[1, axis] = length * 0.7 * standoff * normals[i, axis]
            world[2, axis] = vertices_m[i, axis] - eye_m[axis]
            facing += normals[i, axis] * world[2, axis]
            distance += world[2, axis] ** 2
        for row in range(3):
            for axis in range(3):
                image[row, axis] = (
                    world[row, 0] * to_pixels[axis, 0]
                    + world[row, 1] * to_pixels[axis, 1]
                    + world[row, 2] * to_pixels[axis, 2]
                )
        nearness = 1 / max(image[2, 2], 0.05)
        for row in range(2):
            for axis in range(2):
                hair[i, 3 * row + axis] = (
                    image[row, axis] - image[row, 2] * image[2, axis] * nearness
                ) * nearness
            hair[i, 3 * row + 2] = image[row, 2]
        hair[i, 6], hair[i, 7] = length * focal * nearness, 1 / max(abs(facing) / np.sqrt(distance), 0.22)
    return hair


@njit(cache=True, inline="always")
def _shuffle(state: np.uint64) -> np.uint64:
    """Marsaglia's xorshift: eight random bytes a step, far cheaper than a Generator's call."""
    state ^= state << np.uint64(13)
    state ^= state >> np.uint64(7)
    return state ^ (state << np.uint64(17))


@njit(cache=True, inline="always")
def _signed(state: np.uint64, byte: int) -> float:
    """One byte of the state as a number from -1 to 1."""
    return float(np.int64(state >> np.uint64(8 * byte)) & 255) / 127.5 - 1


@njit(cache=True, fastmath=True, error_model="numpy")
def _grow(
    face_map: np.ndarray,
    barycentric: np.ndarray,
    depth_m: np.ndarray,
    rgb: np.ndarray,
    first_face: int,
    faces: np.ndarray,
    hair: np.ndarray,
    curl: float,
    contrast: float,
    seed: int,
) -> np.ndarray:
    height, width = face_map.shape
    strands = np.empty(height * width // 4 + _MAX_HAIRS_IN_LOCK, STRAND)
    count, state, here = 0, np.uint64(seed) ^ np.uint64(0x9E3779B97F4A7C15), np.empty(8, np.float32)
    for cell_y in range(height // 2):
        for cell_x in range(width // 2):
            if not 0 <= face_map[2 * cell_y, 2 * cell_x] - first_face < len(faces):
                continue
            state = _shuffle(state)
            x, y = 2 * cell_x + (_signed(state, 0) > 0), 2 * cell_y + (_signed(state, 1) > 0)
            if not 0 <= face_map[y, x] - first_face < len(faces):
                x, y = 2 * cell_x, 2 * cell_y
            face = face_map[y, x] - first_face
            i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
            a, b, c = barycentric[y, x, 0], barycentric[y, x, 1], barycentric[y, x, 2]
            length = a * hair[i, 6] + b * hair[j, 6] + c * hair[k, 6]
            hairs = min(1 + int(length * 0.25), _MAX_HAIRS_IN_LOCK)
            # Longer hairs are fewer, which keeps the share of pixels that they cover about even.
            if length < 0.4 or (1 + _signed(state, 2)) * hairs * (length + 2) > 10 * hair[i, 7]:
                continue
            if count + hairs > len(strands):
                return strands[:count]
            for column in range(6):
                here[column] = a * hair[i, column] + b * hair[j, column] + c * hair[k, column]
            stray, stretch = (
                length * (0.12 + 0.45 * curl),
                max(1.0, 2.5 / length) * (1 + 0.35 * _signed(state, 3)),
            )
            stray_x, stray_y = stray * _signed(state, 4), stray * _signed(state, 5)
            wave = (0.15 + 1.2 * curl) * _signed(state, 6)
            wave_x, wave_y = wave * (here[1] + stray_y), -wave * (here[0] + stray_x)
            strength = contrast * min(0.55 + 0.1 * length, 1.0)
            lock_tone = _signed(state, 7)
            for _ in range(hairs):
                state = _shuffle(state)
                # The hairs of a lock start apart and end nearly together.
                spread = 0.3 + 0.45 * hairs
                apart_x, apart_y = spread * _signed(state, 0), spread * _signed(state, 1)
                size = stretch * (1 + 0.2 * _signed(state, 2))
                strand = strands[count]
                count += 1
                strand.root[0], strand.root[1], strand.root[2] = x + apart_x, y + apart_y, depth_m[y, x]
                strand.lay[0] = size * (here[0] + stray_x - wave_x) - 0.6 * apart_x
                strand.lay[1] = size * (here[1] + stray_y - wave_y) - 0.6 * apart_y
                strand.rise[0], strand.rise[1] = size * (here[3] + wave_x), size * (here[4] + wave_y)
                strand.lay[2], strand.rise[2] = size * here[2], size * here[5]
                tone = strength * (0.7 * lock_tone + 0.6 * _signed(state, 3))
                for channel in range(3):
                    # Black coats vary by their gloss, and white ones hardly at all.
                    value = rgb[y, x, channel]
                    strand.rgb[channel] = max(value + tone * (30 + value * (1.5 - value / 220)), 0)
                strand.fade, strand.face = strength * 0.9, face + first_face
    return strands[:count]
