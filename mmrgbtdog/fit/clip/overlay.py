"""A frame of a fitted video's overlay: the mesh on the picture, and beside it the dog from elsewhere."""

from collections.abc import Sequence

import cv2
import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.body.model import BodyModel, PosedDog
from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.body.retarget import LEGS
from mmrgbtdog.camera import Camera
from mmrgbtdog.fit.motion import Motion
from mmrgbtdog.io.resizing import shrink
from mmrgbtdog.render.drawing import draw_dog, write_label
from mmrgbtdog.render.fragments import NO_FACE
from mmrgbtdog.render.raster import rasterise

_SIDES_PX, _LEAST_PX = (960, 540), 240
_CLAY, _CLAY_OPACITY, _FLOOR, _GRID = (0.85, 0.88, 0.95), 0.55, (176, 186, 196), (140, 152, 164)
# The second camera looks down on the dog's far side, and follows it smoothly.
_ROUND_RAD, _DOWN_RAD, _AWAY_LENGTHS, _FOV_DEG, _FOLLOWING_S = 2.4, 0.42, 3.6, 34, 0.4
_GRID_M, _GRID_LINES, _PRINTS_S = 0.25, 5, 2.0


class MotionOverlay:
    """`coats` are each dog's texels."""

    def __init__(self, model: BodyModel, motions: Sequence[Motion], coats: Sequence[np.ndarray]) -> None:
        self._model, self._motions = model, motions
        self._colours = [coat[model.face_texels[:, 1, 1]] for coat in coats]
        self._lengths_m = [model.body_length_m(motion.rest_vertices) for motion in motions]
        size = np.array([motions[0].width, motions[0].height])
        zoom = max(min(*(_SIDES_PX / np.sort(size)[::-1]), 1), _LEAST_PX / size.max())
        self._size = np.maximum(size * zoom // 2 * 2, 2).astype(int)

    def __call__(self, row: int, rgb: np.ndarray) -> np.ndarray:
        picture, height = shrink(rgb, self._size), int(self._size[1])
        beside = np.full((height, min(height, _SIDES_PX[1]), 3), _FLOOR, np.uint8)
        dogs = {
            n: each.posed(row, self._model) for n, each in enumerate(self._motions) if each.spans[row] >= 0
        }
        normals = {n: vertex_normals(dog.vertices, self._model.faces) for n, dog in dogs.items()}
        for number, dog in dogs.items():
            motion = self._motions[number]
            camera = motion.camera(row).cropped((0, 0, motion.width, motion.height), *self._size.tolist())
            self._paint(picture, camera, dog, normals[number], np.array(_CLAY), _CLAY_OPACITY)
            joints = camera.project(dog.keypoints[: len(schema.JOINTS)])
            shown = camera.contains(joints)
            picture = draw_dog(picture, joints, shown, schema.JOINTS)
            if len(self._motions) > 1 and shown.any():
                write_label(picture, motion.name, joints[shown].min(0))
        if dogs:
            camera = self._second_view(min(dogs), row, beside)
            for number in sorted(dogs, key=lambda n: -camera.to_camera(dogs[n].keypoints[1])[2]):
                self._paint(beside, camera, dogs[number], normals[number], self._colours[number], 1)
        return np.hstack([picture, beside])

    def _second_view(self, number: int, row: int, canvas: np.ndarray) -> Camera:
        """Draw the floor under one dog, with its paw prints, and give the camera."""
        motion = self._motions[number]

        def around(before_s: float, after_s: float) -> np.ndarray:
            rows = np.arange(
                *np.searchsorted(motion.time_s, motion.time_s[row] + np.array([-before_s, after_s]))
            )
            return rows[motion.spans[rows] == motion.spans[row]]

        rows = around(_FOLLOWING_S, _FOLLOWING_S)
        target_m = motion.joints_m[rows, 1:3].mean((0, 1)) * (1, 1, 0) + (
            0,
            0,
            0.35 * self._lengths_m[number],
        )
        bearing = np.angle((motion.camera_positions_m[rows].mean(0) - target_m) @ (1, 1j, 0)) + _ROUND_RAD
        away = np.array([np.cos(bearing), np.sin(bearing), np.tan(_DOWN_RAD)]) * np.cos(_DOWN_RAD)
        reach_m = _AWAY_LENGTHS * self._lengths_m[number]
        camera = Camera.centred(canvas.shape[1], len(canvas), _FOV_DEG).looking_at(
            target_m, target_m + reach_m * away
        )

        def pixels(floor_m: np.ndarray) -> list:
            """In sixteenths, so that nothing jumps from pixel to pixel."""
            return (
                np.nan_to_num(16 * camera.project(floor_m * (1, 1, 0))).clip(-1e6, 1e6).astype(int).tolist()
            )

        step_m = _GRID_M * 2 ** np.round(np.log2(self._lengths_m[number]))
        lines = [(i, end * _GRID_LINES, 0) for i in range(-_GRID_LINES, _GRID_LINES + 1) for end in (-1, 1)]
        ends = np.vstack([lines, np.array(lines)[:, [1, 0, 2]]]).reshape(-1, 2, 3)
        for start, end in pixels((np.round(target_m / step_m) + ends) * step_m):
            cv2.line(canvas, start, end, _GRID, 1, cv2.LINE_AA, 4)
        rows = around(_PRINTS_S, 1e-6)
        for paw, planted in zip(LEGS[:, 3], motion.contacts[rows].T > 0.5, strict=True):
            for place in pixels(motion.joints_m[rows[planted], paw]):
                colour = schema.keypoint_colour(schema.JOINTS[paw])
                cv2.circle(canvas, place, canvas.shape[1] // 7, colour, -1, cv2.LINE_AA, 4)
        return camera

    def _paint(
        self,
        canvas: np.ndarray,
        camera: Camera,
        dog: PosedDog,
        normals: np.ndarray,
        colours: np.ndarray,
        opacity: float,
    ) -> None:
        """Flat-shaded faces, rasterised only within the dog's box."""
        pixels = np.nan_to_num(camera.project(dog.vertices))
        low, high = np.clip([pixels.min(0), pixels.max(0) + 2], 0, canvas.shape[1::-1]).astype(int)
        if (high <= low).any():
            return
        window = camera.cropped((*low, *(high - low)), *(high - low).tolist())
        faces = rasterise(dog.vertices, self._model.faces, window, cull_back_faces=True).face
        light = 0.75 + 0.4 * normals @ (np.array([-0.35, -0.55, -0.75]) @ camera.rotation)
        lit = 255 * (colours + 0.04) * light[self._model.faces].mean(1, keepdims=True)
        behind = canvas[low[1] : high[1], low[0] : high[0]]
        blended = cv2.addWeighted(
            lit.clip(0, 255).astype(np.uint8).take(faces, 0), opacity, behind, 1 - opacity, 0
        )
        np.copyto(behind, blended, where=(faces != NO_FACE)[..., None])
