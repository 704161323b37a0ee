"""A scene's picture and all its labels, from one rasterisation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import cv2
import numpy as np
from numba import njit

from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.fragments import NEAR_M, NO_FACE, Fragments, Rasteriser
from mmrgbtdog.render.fur import fur_strands
from mmrgbtdog.render.occlusion import openness
from mmrgbtdog.render.raster import rasterise, transform
from mmrgbtdog.render.scene import NO_DOG, DogKeypoints, Scene, Surface
from mmrgbtdog.render.shading import shade, soften_edges
from mmrgbtdog.render.shadows import ShadowMap
from mmrgbtdog.render.strands import draw_strands, grass_strands
from mmrgbtdog.render.visibility import keypoints_seen


@dataclass(frozen=True)
class RenderedDog:
    """One dog's labels. Keypoints are in `schema.KEYPOINTS` order."""

    silhouette: np.ndarray  # (H, W) bool: the pixels where it is seen, fur included
    box_xywh: np.ndarray  # (4,) tight around the silhouette; zeros if that is empty
    keypoints: np.ndarray  # (48, 2) pixels; NaN behind the camera
    keypoints_3d_m: np.ndarray  # (48, 3) in the camera's frame
    in_frame: np.ndarray  # (48,) bool
    visible: np.ndarray  # (48,) bool
    posture: str | None


@dataclass(frozen=True)
class Rendering:
    rgb: np.ndarray  # (H, W, 3) uint8
    part_map: np.ndarray  # (H, W) uint8 labels of `schema.RENDERED_PARTS`, for all dogs
    depth_m: np.ndarray  # (H, W) float32; 0 on the backdrop
    dogs: list[RenderedDog]  # one for each of the scene's, in its order
    camera: Camera


def merge(surfaces: Sequence[Surface]) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and faces of several surfaces as one mesh."""
    starts = accumulate((len(surface.vertices_m) for surface in surfaces), initial=0)
    return (
        np.concatenate([surface.vertices_m for surface in surfaces], dtype=np.float32),
        np.concatenate(
            [surface.faces + start for surface, start in zip(surfaces, starts, strict=False)], dtype=np.int32
        ),
    )


def render(scene: Scene, rasteriser: Rasteriser = rasterise) -> Rendering:
    """Render with either back end: `raster.rasterise` or `pytorch3d_raster.rasterise`."""
    if scene.backdrop.shape != (scene.camera.height, scene.camera.width, 3):
        raise ValueError(f"The backdrop is {scene.backdrop.shape}; it must be RGB of the camera's size.")
    vertices_m, faces = merge(scene.surfaces)
    fragments = rasteriser(vertices_m, faces, scene.camera, cull_back_faces=True)
    rgb, strands = _paint(scene, vertices_m, faces, fragments)

    # The last entry of each table is the one that NO_FACE reads.
    counts = [len(surface.faces) for surface in scene.surfaces]
    face_dog = np.repeat(
        np.array([*(surface.dog for surface in scene.surfaces), NO_DOG], np.int8), [*counts, 1]
    )
    face_part = np.concatenate(
        [np.zeros(len(s.faces), np.uint8) if s.face_parts is None else s.face_parts for s in scene.surfaces]
        + [np.zeros(1, np.uint8)]
    )
    face, _, depth_m = fragments
    for number, skeleton in enumerate(scene.dogs):
        _cover_tips(
            transform(skeleton.keypoints_m, scene.camera.projection), number, rgb, face, depth_m, face_dog
        )
    for batch in strands:
        draw_strands(batch, rgb, face, depth_m, face_dog, 1 / scene.camera.fx)
    part_map, dog_map = np.zeros(face.shape, np.uint8), np.full(face.shape, NO_DOG, np.int8)
    _look_up(face, face_part, face_dog, part_map, dog_map)
    dogs = [
        _label_dog(skeleton, dog_map == number, part_map, depth_m, scene.camera)
        for number, skeleton in enumerate(scene.dogs)
    ]
    return Rendering(rgb, part_map, depth_m, dogs, scene.camera)


def _paint(
    scene: Scene, vertices_m: np.ndarray, faces: np.ndarray, fragments: Fragments
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The picture of the bare meshes, and the strands to draw over it."""
    camera, light = scene.camera, scene.light
    subject_m = scene.surfaces[0].vertices_m
    subject_m = np.asfortranarray(subject_m[:: 1 + len(subject_m) // 300])
    normals = vertex_normals(vertices_m, faces)
    shadows = ShadowMap.cast(vertices_m, faces, light, subject_m)
    lit_share, open_share = (
        shadows.lit_share(vertices_m, normals),
        openness(vertices_m, normals, faces, subject_m),
    )
    rgb = scene.backdrop.copy()
    shadows.fall_on(rgb, vertices_m, camera, light)
    grass = [] if scene.grass_m is None else [grass_strands(scene.grass_m, camera, rgb)]
    fur = []
    first_vertex = first_face = 0
    for surface in scene.surfaces:
        own = slice(first_vertex, first_vertex + len(surface.vertices_m))
        shade(
            rgb, fragments, first_face, surface, normals[own], lit_share[own], open_share[own], light, camera
        )
        if surface.fur is not None:
            fur.append(
                fur_strands(
                    surface.fur, surface, normals[own], first_face, fragments, rgb, camera, scene.seed
                )
            )
        first_vertex, first_face = own.stop, first_face + len(surface.faces)
    soften_edges(rgb, fragments.depth_m)
    return rgb, fur + grass


@njit(cache=True)
def _cover_tips(
    keypoints: np.ndarray,
    dog: int,
    rgb: np.ndarray,
    face: np.ndarray,
    depth_m: np.ndarray,
    face_dog: np.ndarray,
) -> None:
    """The tip of an ear or tail can reach into a pixel yet miss its centre. Draw it there too, in place."""
    for x_z, y_z, z in keypoints:
        x, y = (int(x_z / z + 0.5), int(y_z / z + 0.5)) if z > NEAR_M else (0, 0)
        if not (0 < x < face.shape[1] - 1 and 0 < y < face.shape[0] - 1):
            continue
        for down, across in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)):
            row, column = y + down, x + across
            if (
                face_dog[face[y, x]] != dog
                and face_dog[face[row, column]] == dog
                and not 0 < depth_m[y, x] < z
            ):
                face[y, x], depth_m[y, x] = face[row, column], depth_m[row, column]
                for channel in range(3):
                    rgb[y, x, channel] = rgb[row, column, channel]


@njit(cache=True)
def _look_up(
    face: np.ndarray, face_part: np.ndarray, face_dog: np.ndarray, part_map: np.ndarray, dog_map: np.ndarray
) -> None:
    for y in range(face.shape[0]):
        for x in range(face.shape[1]):
            if face[y, x] != NO_FACE:
                part_map[y, x], dog_map[y, x] = face_part[face[y, x]], face_dog[face[y, x]]


def _label_dog(
    skeleton: DogKeypoints, silhouette: np.ndarray, part_map: np.ndarray, depth_m: np.ndarray, camera: Camera
) -> RenderedDog:
    keypoints, keypoints_3d_m = camera.project(skeleton.keypoints_m), camera.to_camera(skeleton.keypoints_m)
    in_frame = camera.contains(keypoints)
    x, y = np.floor(np.where(in_frame[:, None], keypoints, 0) + 0.5).astype(int).T
    part = part_map[y, x] * (silhouette[y, x] & in_frame)
    visible = keypoints_seen(part, keypoints_3d_m[:, 2] - depth_m[y, x], skeleton.reach_m)
    box_xywh = np.array(cv2.boundingRect(silhouette.view(np.uint8)), float)
    return RenderedDog(silhouette, box_xywh, keypoints, keypoints_3d_m, in_frame, visible, skeleton.posture)
