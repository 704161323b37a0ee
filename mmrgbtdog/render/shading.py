"""Light at the vertices, and colour at the pixels."""

import cv2
import numpy as np
from numba import njit

from mmrgbtdog.body.texture import texel_colour
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import Fragments
from mmrgbtdog.render.scene import Light, Surface

_TILTS = np.random.default_rng(0).normal(0, 0.13, (1024, 4)).astype(np.float32)


def shade(
    rgb: np.ndarray,
    fragments: Fragments,
    first_face: int,
    surface: Surface,
    normals: np.ndarray,
    lit_share: np.ndarray,
    openness: np.ndarray,
    light: Light,
    camera: Camera,
) -> None:
    """Paint, in place, the pixels that show `surface`, whose faces are numbered from `first_face`."""
    if surface.picture is not None:
        shown = (fragments.face >= first_face) & (fragments.face < first_face + len(surface.faces))
        cv2.copyTo(surface.picture, shown.view(np.uint8), rgb)
        return
    directions = _directions(light.direction, camera.position_m, surface.vertices_m[0])
    sources = np.array([light.key, light.sky, light.bounce], np.float32)
    ruffle = np.zeros(len(normals), np.float32) if surface.fur is None else surface.fur.length_m
    vertex_light = _light_vertices(normals, lit_share, openness, directions, sources, surface.sheen, ruffle)
    if surface.wetness is not None:
        vertex_light[:, 4] = surface.wetness
    _paint(
        rgb, fragments.face, fragments.barycentric, first_face,
        surface.faces, surface.colours, surface.face_texels, vertex_light, directions[3],
    )  # fmt: skip


@njit(cache=True, fastmath=True, error_model="numpy")
def _directions(to_light: np.ndarray, eye_m: np.ndarray, place_m: np.ndarray) -> np.ndarray:
    """(4, 3) unit vectors: to the light, to the eye, halfway between, and the normal that glints."""
    result = np.empty((4, 3), np.float32)
    for row in range(4):
        squares = 1e-12
        for axis in range(3):
            light, view = to_light[axis], result[1, axis] if row > 1 else eye_m[axis] - place_m[axis]
            # Eyes mirror the sky or a window, so their glint does not depend on the key light alone.
            result[row, axis] = (light, view, light + view, 1.6 * view + 0.5 * light + 0.35 * (axis == 2))[
                row
            ]
            squares += result[row, axis] ** 2
        for axis in range(3):
            result[row, axis] /= np.sqrt(squares)
    return result


@njit(cache=True, fastmath=True, error_model="numpy")
def _light_vertices(
    normals: np.ndarray,
    lit_share: np.ndarray,
    openness: np.ndarray,
    directions: np.ndarray,
    sources: np.ndarray,
    sheen: float,
    fur_length_m: np.ndarray,
) -> np.ndarray:
    """(V, 8): the factors on the albedo's R, G and B, the added sheen, a zero for wetness, the normal."""
    result = np.zeros((len(normals), 8), np.float32)
    longest, first_tilt = max(fur_length_m) + 1e-9, int(abs(normals[0, 0]) * 1e6)
    for i in range(len(normals)):
        x, y, z = normals[i, 0], normals[i, 1], normals[i, 2]
        result[i, 5], result[i, 6], result[i, 7] = x, y, z
        # A coat never lies as evenly as the mesh under it.
        ruffle, tilt = fur_length_m[i] / longest, (first_tilt + i) & len(_TILTS) - 1
        x, y, z = x + ruffle * _TILTS[tilt, 0], y + ruffle * _TILTS[tilt, 1], z + ruffle * _TILTS[tilt, 2]
        scale = 1 / np.sqrt(x * x + y * y + z * z + 1e-9)
        x, y, z = x * scale, y * scale, z * scale
        to_light = x * directions[0, 0] + y * directions[0, 1] + z * directions[0, 2]
        to_view = x * directions[1, 0] + y * directions[1, 1] + z * directions[1, 2]
        to_half = max(x * directions[2, 0] + y * directions[2, 1] + z * directions[2, 2], 0.0)
        # Fur scatters light a little way round the terminator.
        key = max(to_light + 0.1, 0.0) / 1.1 * max(lit_share[i], 0.0) * (0.5 + 0.5 * openness[i])
        ambient, up = 0.1 + 0.9 * openness[i] ** 2, 0.5 + 0.5 * z
        for channel in range(3):
            around = up * sources[1, channel] + (1 - up) * sources[2, channel]
            total = (key * sources[0, channel] + ambient * around) * (1 + 0.8 * ruffle * _TILTS[tilt, 3])
            # Close to sRGB's curve, with the shoulder that keeps detail in a white coat.
            result[i, channel] = 1.55 * total / (0.58 + total) + 0.1
        rim = (1 - abs(to_view)) ** 2
        from_sky = ambient * up * up * (0.4 + rim) * sources[1, 1]
        result[i, 3] = sheen * (1.6 * to_half**14 * key * sources[0, 1] + from_sky)
    return result


@njit(cache=True, fastmath=True, error_model="numpy")
def _paint(
    rgb: np.ndarray,
    face_map: np.ndarray,
    barycentric: np.ndarray,
    first_face: int,
    faces: np.ndarray,
    colours: np.ndarray,
    face_texels: np.ndarray | None,
    light: np.ndarray,
    glint: np.ndarray,
) -> None:
    here = np.empty(8, np.float32)
    one, white, count = np.float32(1), np.float32(255), np.uint32(len(faces))
    for y in range(rgb.shape[0]):
        shown = np.bool_(False)
        for x in range(rgb.shape[1]):  # vectorises, so empty rows cost next to nothing
            shown |= np.uint32(face_map[y, x] - first_face) < count
        for x in range(rgb.shape[1] if shown else 0):
            face = np.uint32(face_map[y, x] - first_face)
            if face >= count:
                continue
            i, j, k = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
            a, b, c = barycentric[y, x, 0], barycentric[y, x, 1], barycentric[y, x, 2]
            if face_texels is None:
                red = a * colours[i, 0] + b * colours[j, 0] + c * colours[k, 0]
                green = a * colours[i, 1] + b * colours[j, 1] + c * colours[k, 1]
                blue = a * colours[i, 2] + b * colours[j, 2] + c * colours[k, 2]
            else:
                red, green, blue = texel_colour(colours, face_texels, int(face), b, c)
            for column in range(5):
                here[column] = a * light[i, column] + b * light[j, column] + c * light[k, column]
            highlight = here[3] * (one - green)
            if here[4] > 0.1:
                along = length = 0.0
                for axis in range(3):
                    normal = a * light[i, 5 + axis] + b * light[j, 5 + axis] + c * light[k, 5 + axis]
                    along, length = along + normal * glint[axis], length + normal * normal
                highlight += np.float32(0.7 * here[4] ** 2 * (max(along, 0.0) ** 2 / (length + 1e-9)) ** 30)
            rgb[y, x, 0] = np.int32(white * min(red * here[0] + highlight, one))
            rgb[y, x, 1] = np.int32(white * min(green * here[1] + highlight, one))
            rgb[y, x, 2] = np.int32(white * min(blue * here[2] + np.float32(1.08) * highlight, one))


@njit(cache=True, fastmath=True)
def soften_edges(rgb: np.ndarray, depth_m: np.ndarray) -> None:
    """Blend, in place, each two neighbouring pixels that a jump in depth divides: cheap anti-aliasing."""
    jumps = np.empty(rgb.shape[1] - 1, np.uint8)
    for y in range(rgb.shape[0] - 1):
        for x in range(len(jumps)):  # vectorises
            here, limit = depth_m[y, x], np.float32(0.02) * depth_m[y, x]
            jumps[x] = (abs(here - depth_m[y, x + 1]) > limit) | (abs(here - depth_m[y + 1, x]) > limit) << 1
        for x in range(len(jumps)):
            if jumps[x]:
                for bit, row, column in ((1, y, x + 1), (2, y + 1, x)):
                    for channel in range(3 if jumps[x] & bit else 0):
                        step = (np.int32(rgb[row, column, channel]) - np.int32(rgb[y, x, channel])) // 4
                        rgb[y, x, channel] += step
                        rgb[row, column, channel] -= step
