"""What is around the walking dog: a floor and a wall that hold still in the world, and its handler."""

import cv2
import numpy as np

from mmrgbtdog.body.motion.axes import about
from mmrgbtdog.camera import Camera
from mmrgbtdog.render.floor import draw_floor
from mmrgbtdog.render.scene import Surface
from mmrgbtdog.synth.photos import textures
from mmrgbtdog.synth.photos.backdrops import Backdrop, Backdrops
from mmrgbtdog.synth.photos.bystanders import person
from mmrgbtdog.synth.photos.draws import dyed_colour, pick
from mmrgbtdog.synth.photos.shapes import tube

_FLOORS = {"paving": 3, "earth": 2, "grass": 2, "tiles": 1, "wood": 1, "carpet": 1}
_OUTDOORS = ("paving", "earth", "grass")
_HANDLER_STANCE = 0.55  # the share of a stride for which a foot is down


class Ground:
    """A floor, with a wall across the far side of the path. `camera` is the one at the path's middle."""

    def __init__(self, rng: np.random.Generator, backdrops: Backdrops, camera: Camera) -> None:
        self._kind, distance_m = pick(rng, _FLOORS), float(np.linalg.norm(camera.position_m))
        self._tile = textures.texture(self._kind, int(rng.integers(textures.VARIANTS)))
        # Coarse enough in depth that a low camera sees no aliasing.
        texels_per_m = 0.6 * camera.fx / distance_m
        self._to_tile = about(2, rng.uniform(-0.3, 0.3)) @ np.diag([texels_per_m, 0.35 * texels_per_m, 1])
        self._tint = rng.uniform(0.8, 1.15) * np.ones(3)
        self._wall_y_m = -np.sign(camera.position_m[1]) * rng.uniform(1.5, 3)
        self._wall = backdrops.picture(rng, 480, 320, "garden" if self._kind in _OUTDOORS else "room")
        pixel_m = 1.3 * (distance_m + abs(self._wall_y_m)) / camera.fx
        self._from_wall = np.array(
            [[pixel_m, 0, 0], [0, 0, self._wall_y_m], [0, -pixel_m, pixel_m * len(self._wall)], [0, 0, 1]]
        )

    def seen_by(self, camera: Camera) -> Backdrop:
        size, to_picture = (camera.width, camera.height), camera.projection @ self._from_wall
        rgb = np.empty((*size[::-1], 3), np.uint8)
        draw_floor(rgb, 0, self._tile, self._to_tile, self._tint, camera)
        floor_colour = np.array(cv2.mean(rgb[-20:])[:3]) / 255
        # The wall's foot is a line in the picture, and the wall is all that lies above it.
        a, b, c = np.cross(to_picture @ (0, len(self._wall), 1), to_picture @ (1, len(self._wall), 1))
        foot_rows = -(a * np.arange(camera.width) + c) / b
        if rows := int(np.clip(foot_rows.max() + 1, 0, camera.height)):
            wall = cv2.warpPerspective(self._wall, to_picture, (size[0], rows), borderMode=cv2.BORDER_REFLECT)
            cv2.copyTo(wall, (np.arange(rows)[:, None] < foot_rows).view(np.uint8), rgb[:rows])
        return Backdrop(rgb, self._kind, self._kind in _OUTDOORS, floor_colour)


class Handler:
    """Someone who walks on the dog's far side and holds its lead. `side` is the camera's."""

    def __init__(self, rng: np.random.Generator, side: int, length_m: float, speed_m_s: float) -> None:
        self._seed, self._lead_colour = int(rng.integers(2**63)), dyed_colour(rng, 0.95)
        self._beside_m = np.array([length_m * rng.uniform(-0.3, 0.4), -side * rng.uniform(0.45, 0.65), 0])
        self._stride_m = float(np.clip(0.75 + 0.45 * speed_m_s, 0.8, 1.7))
        self._first_phase = rng.random()

    def beside(self, middle_m: np.ndarray, neck_m: np.ndarray) -> list[Surface]:
        """The handler and the lead, for a dog whose middle and neck are at these points."""
        place_m = middle_m * (1, 1, 0) + self._beside_m
        phases = (place_m[0] / self._stride_m + self._first_phase + np.array([0, 0.5])) % 1
        swing = np.clip((phases - _HANDLER_STANCE) / (1 - _HANDLER_STANCE), 0, 1)
        stroke = np.where(swing > 0, -np.cos(np.pi * swing) / 2, 0.5 - phases / _HANDLER_STANCE)
        feet_m = np.c_[stroke * _HANDLER_STANCE * self._stride_m, (0.1, -0.1), 0.1 * np.sin(np.pi * swing)]
        hand_m = place_m + np.array([0.1, -0.2 * np.sign(self._beside_m[1]), 0.85])
        return [
            person(np.random.default_rng(self._seed), place_m, 0, hand_m, feet_m),
            tube([neck_m, (neck_m + hand_m) / 2 - (0, 0, 0.03), hand_m], 0.005, self._lead_colour, sides=4),
        ]
