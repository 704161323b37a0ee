"""The project's one pinhole camera, in OpenCV's convention. See `docs/reference/skeleton.md`."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True, eq=False)
class Camera:
    """X runs right, Y down and Z forward; pixel centres lie at integer coordinates.

    A world point `p` is `rotation @ p + translation_m` in the camera's frame. Depth is always
    that frame's Z, never the distance along a ray.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    rotation: np.ndarray = field(default_factory=lambda: np.eye(3))
    translation_m: np.ndarray = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def centred(cls, width: int, height: int, horizontal_fov_deg: float) -> Camera:
        """Square pixels, with the principal point in the middle of the image."""
        focal = float(width / 2 / np.tan(np.radians(horizontal_fov_deg) / 2))
        return cls(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)

    def looking_at(self, target_m: ArrayLike, position_m: ArrayLike, up: ArrayLike = (0, 0, 1)) -> Camera:
        """This lens at `position_m`, aimed at `target_m`. To look straight down, give a level `up`."""
        position = np.asarray(position_m, float)
        forward = np.asarray(target_m, float) - position
        down = (forward @ up) * forward - (forward @ forward) * np.asarray(up, float)
        if not down @ down > 1e-18 * (forward @ forward) ** 2:
            raise ValueError("A camera cannot look along `up`, nor at its own position.")
        right = down[[1, 2, 0]] * forward[[2, 0, 1]] - down[[2, 0, 1]] * forward[[1, 2, 0]]
        axes = np.array([right, down, forward])
        rotation = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        return replace(self, rotation=rotation, translation_m=-rotation @ position)

    def cropped(self, box_xywh: ArrayLike, width: int, height: int) -> Camera:
        """The camera that sees a box of this one's image, resampled to `width` x `height`.

        The box runs along pixel edges, as COCO's do: the whole image is (0, 0, W, H).
        """
        left, top, box_width, box_height = np.asarray(box_xywh, float).tolist()
        zoom_x, zoom_y = width / box_width, height / box_height
        cx, cy = (self.cx + 0.5 - left) * zoom_x - 0.5, (self.cy + 0.5 - top) * zoom_y - 0.5
        return replace(
            self, width=width, height=height, fx=self.fx * zoom_x, fy=self.fy * zoom_y, cx=cx, cy=cy
        )

    @cached_property
    def position_m(self) -> np.ndarray:
        """(3,) the centre of projection, in the world."""
        return -self.translation_m @ self.rotation

    @property
    def matrix(self) -> np.ndarray:
        """(3, 3) intrinsic matrix."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    @cached_property
    def projection(self) -> np.ndarray:
        """(3, 4) from a homogeneous world point to (x * z, y * z, z), for pixel (x, y) and depth z."""
        return self.matrix @ np.concatenate([self.rotation, self.translation_m[:, None]], axis=1)

    @cached_property
    def unprojection(self) -> np.ndarray:
        """(3, 4) from (x * z, y * z, z, 1) to the world: the inverse of `projection`."""
        return np.column_stack([self.rotation.T @ np.linalg.inv(self.matrix), self.position_m])

    def to_camera(self, world_m: np.ndarray) -> np.ndarray:
        """(..., 3) world points in the camera's frame."""
        return world_m @ self.rotation.T + self.translation_m

    def to_world(self, camera_m: np.ndarray) -> np.ndarray:
        """(..., 3) points of the camera's frame in the world."""
        return (camera_m - self.translation_m) @ self.rotation

    def project(self, world_m: np.ndarray) -> np.ndarray:
        """(..., 2) pixels of (..., 3) world points; NaN for a point that is not in front."""
        points = world_m @ self.projection[:, :3].T + self.projection[:, 3]
        return points[..., :2] / np.where(points[..., 2:] > 0, points[..., 2:], np.nan)

    def unproject(self, pixels: np.ndarray, depth_m: ArrayLike) -> np.ndarray:
        """(..., 3) world points that lie at (..., 2) pixels and (...) depths."""
        pixels, depth_m = np.asarray(pixels), np.asarray(depth_m)
        # Axis by axis, since numpy is slow along a last axis of two or three.
        scaled = np.empty((*np.broadcast(pixels[..., 0], depth_m).shape, 4))
        for axis in range(2):
            np.multiply(pixels[..., axis], depth_m, out=scaled[..., axis], dtype=float)
        scaled[..., 2], scaled[..., 3] = depth_m, 1
        return scaled @ self.unprojection.T

    def pixel_grid(self) -> np.ndarray:
        """(H, W, 2) the (x, y) of every pixel: `unproject(pixel_grid(), depth_m)` is a point cloud."""
        return np.stack(np.meshgrid(np.arange(self.width), np.arange(self.height)), axis=-1)

    def contains(self, pixels: np.ndarray) -> np.ndarray:
        """(...) whether each of (..., 2) pixels rounds to one of the image's; False for NaN."""
        x, y = pixels[..., 0], pixels[..., 1]
        return (x >= -0.5) & (y >= -0.5) & (x < self.width - 0.5) & (y < self.height - 0.5)
