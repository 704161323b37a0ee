"""A real depth frame as another camera would have given it, or with rails, a wall or a lump added."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.scene.pen import find_pen
from mmrgbtdog.io.depth_recording import EVERY_FRAME, DepthFrame, DepthRecording

_RAIL_SPACING_M, _RAIL_RADIUS_M = 0.22, 0.02
_RAILS_TOP_M, _EYE_LEVEL_M = 1.1, 1.2
_RADIUS_PER_TORSO = 0.25
_NEAREST_M = 0.4


class RealFrame(NamedTuple):
    """`camera` has no pose. `torso_px` is (2, 2), rump and shoulders, or NaN where there is no animal."""

    depth_m: np.ndarray
    camera: Camera
    torso_px: np.ndarray = np.full((2, 2), np.nan)

    def mirrored(self) -> "RealFrame":
        last = self.camera.width - 1
        camera = replace(self.camera, cx=last - self.camera.cx)
        return RealFrame(self.depth_m[:, ::-1], camera, self.torso_px * (-1, 1) + (last, 0))

    def scaled(self, factor: float) -> "RealFrame":
        """The whole scene, as a wrong depth unit would scale it."""
        return self._replace(depth_m=self.depth_m * np.float32(factor))

    def cropped(self, left: float, top: float, right: float, bottom: float, zoom: float = 1) -> "RealFrame":
        """Without these shares of the picture, and with `zoom` times as many pixels each way."""
        size = np.array([self.camera.width, self.camera.height])
        corner, sides = (size * (left, top)).round(), (size * (1 - left - right, 1 - top - bottom)).round()
        return self._through(self.camera.cropped((*corner, *sides), *(zoom * sides).astype(int).tolist()))

    def turned(self, pitch_deg: float = 0, yaw_deg: float = 0, roll_deg: float = 0) -> "RealFrame":
        rotation = Rotation.from_euler("xyz", (pitch_deg, yaw_deg, roll_deg), degrees=True).as_matrix()
        return self._through(replace(self.camera, rotation=rotation))

    def with_lump(self, radii_m: tuple[float, float, float]) -> "RealFrame":
        """With half an ellipsoid, of these radii across, down and out, on what is in the picture's middle."""
        offsets_px = self.camera.pixel_grid() - (self.camera.width / 2, self.camera.height / 2)
        offsets_m = offsets_px * np.median(self.depth_m[self.depth_m > 0]) / self.camera.fx
        bulge = np.sqrt(np.maximum(1 - np.square(offsets_m / radii_m[:2]).sum(axis=-1), 0))
        return self._replace(depth_m=np.maximum(self.depth_m - radii_m[2] * bulge, 0).astype(np.float32))

    def behind_rails(self, gap_m: float) -> "RealFrame":
        """With level rails along the animal's near side, `gap_m` from it."""
        depth_m, heights_m = self._upright_plane(-1, gap_m)
        across = (heights_m % _RAIL_SPACING_M - _RAIL_SPACING_M / 2) / _RAIL_RADIUS_M
        depth_m -= _RAIL_RADIUS_M * np.sqrt(np.maximum(1 - across**2, 0))
        return self._with(np.where((np.abs(across) < 1) & (heights_m < _RAILS_TOP_M), depth_m, np.inf))

    def against_a_wall(self) -> "RealFrame":
        return self._with(self._upright_plane(1, 0)[0])

    def _upright_plane(self, side: int, gap_m: float) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's depth and height on a plane along the animal's far (1) or near (-1) side.

        With no animal, the plane crosses the picture. With no floor, the camera is taken to be level.
        """
        pen = find_pen(self.depth_m, self.camera)
        up = pen.camera.rotation[:, 2] if pen else np.array([0, -1.0, 0])
        middle_m, along_m = (
            self.camera.unproject(*self._middle()),
            np.nan_to_num(np.diff(self._torso_m(), axis=0)[0]),
        )
        radius_m = _RADIUS_PER_TORSO * np.linalg.norm(along_m)
        middle_m *= 1 + radius_m / np.linalg.norm(middle_m)
        normal = np.cross(up, along_m if radius_m else (1, 0, 0))
        normal *= np.sign(normal @ middle_m) / np.linalg.norm(normal)
        rays = self.camera.unproject(self.camera.pixel_grid(), 1.0)
        depth_m = (normal @ middle_m + side * (radius_m + gap_m)) / (rays @ normal + 1e-9)
        heights_m = depth_m * (rays @ up) + (pen.camera.position_m[2] if pen else _EYE_LEVEL_M)
        return np.where((depth_m > _NEAREST_M) & (heights_m > 0), depth_m, np.inf), heights_m

    def with_flying_pixels(self) -> "RealFrame":
        """As from a time-of-flight sensor: noisier, and with edges that mix near and far."""
        rng, read = np.random.default_rng(0), (self.depth_m > 0).astype(np.float32)
        mixed_m = cv2.blur(self.depth_m, (5, 5)) / (cv2.blur(read, (5, 5)) + 1e-6)
        depth_m = self.depth_m + rng.uniform(0, 1.5, read.shape) * (mixed_m - self.depth_m)
        return self._replace(
            depth_m=(read * (depth_m + rng.normal(0, 0.004, read.shape))).clip(0).astype("f4")
        )

    def orbited(self, pitch_deg: float, yaw_deg: float, focal_px: float) -> "RealFrame":
        """The same points through another lens, moved round the middle. What was hidden has no reading."""
        middle_m = self.camera.unproject(*self._middle())
        rotation = Rotation.from_euler("xy", (pitch_deg, yaw_deg), degrees=True).as_matrix()
        lens = Camera(512, 424, focal_px, focal_px, 255.5, 211.5)
        camera = replace(lens, rotation=rotation, translation_m=middle_m - rotation @ middle_m)
        points_m = self.camera.unproject(self.camera.pixel_grid(), self.depth_m)[self.depth_m > 0]
        points_m = points_m[camera.contains(camera.project(points_m))]
        (x, y), depth_m = camera.project(points_m).round().astype(int).T, np.full((424, 512), np.inf, "f4")
        np.minimum.at(depth_m, (y, x), camera.to_camera(points_m)[:, 2].astype("f4"))
        return RealFrame(np.nan_to_num(depth_m, posinf=0), lens, camera.project(self._torso_m()))

    def _torso_m(self) -> np.ndarray:
        return self.camera.unproject(self.torso_px, np.array([*map(self._depth_near_m, self.torso_px)]))

    def _middle(self) -> tuple[np.ndarray, float]:
        """The pixel and the depth of the torso's middle, or with no animal, of the picture's."""
        middle_px = self.torso_px.mean(axis=0)
        pixel = np.where(np.isnan(middle_px), (self.camera.width / 2, self.camera.height / 2), middle_px)
        return pixel, self._depth_near_m(pixel)

    def _depth_near_m(self, pixel: np.ndarray) -> float:
        x, y = np.nan_to_num(pixel).astype(int).clip(20)
        near_m = self.depth_m[y - 20 : y + 20, x - 20 : x + 20]
        return float(np.median(near_m[near_m > 0] if near_m.any() else self.depth_m[self.depth_m > 0]))

    def _with(self, surface_m: np.ndarray) -> "RealFrame":
        """With a surface at these depths, which are infinite beside it."""
        depth_m = np.minimum(np.where(self.depth_m > 0, self.depth_m, np.inf), surface_m)
        return self._replace(depth_m=np.nan_to_num(depth_m, posinf=0).clip(0).astype(np.float32))

    def _through(self, camera: Camera) -> "RealFrame":
        """`camera` has the same centre, and is posed in this one's frame."""
        rays = camera.unproject(camera.pixel_grid(), 1.0)
        pixels = self.camera.project(rays).astype(np.float32)
        depth_m = cv2.remap(self.depth_m, pixels, None, cv2.INTER_NEAREST) / rays[..., 2]  # type: ignore[call-overload]
        torso_px = camera.project(self.camera.unproject(self.torso_px, 1.0))
        return RealFrame(depth_m.astype(np.float32), replace(camera, rotation=np.eye(3)), torso_px)


VARIATIONS: dict[str, Sequence[Callable[[RealFrame], RealFrame]]] = {
    "as recorded": [lambda shot: shot],
    "mirrored": [RealFrame.mirrored],
    "cropped": [lambda shot: shot.cropped(0.15, 0.12, 0, 0), lambda shot: shot.cropped(0, 0, 0.15, 0.12)],
    "lower quarter cut off": [lambda shot: shot.cropped(0, 0, 0, 0.25)],
    "rescaled": [
        lambda shot: shot.scaled(0.45),
        lambda shot: shot.scaled(0.7).cropped(0, 0, 0, 0, zoom=0.7),
        lambda shot: shot.scaled(1.2).cropped(0, 0, 0, 0, zoom=0.35),
    ],
    "tilted": [
        lambda shot: shot.turned(roll_deg=20),
        lambda shot: shot.turned(pitch_deg=6, roll_deg=-12),
        lambda shot: shot.turned(pitch_deg=-5, yaw_deg=8),
    ],
    "from another place": [
        lambda shot: shot.orbited(15, 0, 365),
        lambda shot: shot.orbited(0, 20, 250).scaled(0.6),
        lambda shot: shot.orbited(-8, -20, 365).scaled(0.6),
    ],
    "behind rails": [
        lambda shot: shot.behind_rails(0.02),
        lambda shot: shot.behind_rails(0.12).with_flying_pixels().scaled(0.6),
        lambda shot: shot.behind_rails(0.3),
    ],
    "against a wall": [lambda shot: shot.against_a_wall().with_flying_pixels().scaled(0.7)],
}


class RealFrameRecording(DepthRecording):
    """Shots from one lens, at ten a second."""

    def __init__(self, shots: Sequence[RealFrame]) -> None:
        super().__init__(Path())
        self._shots, self.camera, self.metres_per_unit = shots, shots[0].camera, 0.001

    def frames(self, wanted: Container[int] = EVERY_FRAME) -> Iterator[DepthFrame]:
        for number, shot in enumerate(self._shots):
            if number in wanted:
                yield DepthFrame(number, number / 10, np.rint(1000 * shot.depth_m).astype(np.uint16))
