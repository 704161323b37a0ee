"""The dog's blob: a piece of the foreground, its holes closed, with its distance transform."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from mmrgbtdog.camera import Camera
from mmrgbtdog.depth.scene.black_coat import restore_black_coat
from mmrgbtdog.depth.scene.foreground import label_pieces, remove_pen
from mmrgbtdog.depth.scene.pen import Pen

_MIN_AREA_M2 = 0.008
_LOOSE_PART_M = 0.13  # a far leg or a head behind the back is cut off by a jump in depth
_MARGIN_PX = 2
_POINTS = 3000


@dataclass(frozen=True, eq=False)
class Blob:
    """Crops of the working image, whose first pixel is at `corner`, (x, y).

    `depth_m` is 0 off the blob. `distance_px` is the distance transform: 0 off the blob too.
    `camera` is that of the whole working image, posed in the floor frame.
    """

    camera: Camera
    corner: np.ndarray
    depth_m: np.ndarray
    distance_px: np.ndarray

    @cached_property
    def pixels(self) -> np.ndarray:
        """(N, 2) the x and y of each of the blob's pixels, in the working image."""
        return cv2.findNonZero(self.depth_m)[:, 0] + self.corner

    @cached_property
    def pixel_depths_m(self) -> np.ndarray:
        """(N,) at each of `pixels`."""
        return self.depth_m[self.depth_m > 0]

    @cached_property
    def points_m(self) -> np.ndarray:
        """(M, 3) the blob in the floor frame: every pixel of a small one, some thousands of a large one."""
        step = len(self.pixels) // _POINTS + 1
        return self.camera.unproject(self.pixels[::step], self.pixel_depths_m[::step])

    @cached_property
    def barycentre_px(self) -> np.ndarray:
        return np.einsum("ij->j", self.pixels) / len(self.pixels)

    @cached_property
    def distance_m(self) -> np.ndarray:
        return self.distance_px * self.depth_m / np.float32(self.camera.fx)

    @cached_property
    def cloud_m(self) -> np.ndarray:
        """(H, W, 3) every pixel of the crop in the floor frame."""
        rows, columns = np.indices(self.depth_m.shape)
        return self.camera.unproject(np.dstack([columns, rows]) + self.corner, self.depth_m)


def find_blobs(
    depth_m: np.ndarray,
    pen: Pen,
    max_area_m2: float = 1.2,
    claimed: np.ndarray | None = None,
    across_rails: bool = False,
) -> Iterator[Blob]:
    """The few largest things that stand in the pen, largest first.

    A piece that lies mostly in the (H, W) mask `claimed`, which may grow meanwhile, is passed over.
    `across_rails` is as for `label_pieces`.
    """
    depth_m, foreground = restore_black_coat(depth_m, remove_pen(depth_m, pen), pen)
    labels, areas_m2 = label_pieces(depth_m, foreground, pen, across_rails)
    flat = np.flatnonzero(foreground)
    pixels = np.column_stack(np.divmod(flat, labels.shape[1])[::-1])
    owners = labels.take(flat)
    sized = np.flatnonzero((areas_m2 > _MIN_AREA_M2) & (areas_m2 < max_area_m2))
    for label in sized[np.argsort(-areas_m2[sized])][:5]:
        smaller = (areas_m2 < 0.6 * areas_m2[label]) & (areas_m2 > 3e-4)
        own, others = owners == label, smaller[owners]
        if claimed is not None and claimed.take(flat[own]).mean() > 0.5:
            continue
        if others.any():
            body, loose = (
                np.flatnonzero(some)[:: np.count_nonzero(some) // 250 + 1] for some in (own, others)
            )
            body_m, loose_m = (
                pen.camera.unproject(pixels[some], depth_m.take(flat[some])) for some in (body, loose)
            )
            own |= _loose_parts(body_m, loose_m, owners[loose], len(areas_m2))[owners]
        yield _make_blob(pixels[own], depth_m, pen.camera)


def _loose_parts(body: np.ndarray, points: np.ndarray, owners: np.ndarray, count: int) -> np.ndarray:
    """For each label, whether its piece nearly touches the body and reaches no more than a tail from it."""
    gaps_m = cdist(points, body).min(axis=1)
    return (np.bincount(owners, gaps_m < _LOOSE_PART_M, count) > 0) & (
        np.bincount(owners, gaps_m > 0.5, count) == 0
    )


def _make_blob(pixels: np.ndarray, depth_m: np.ndarray, camera: Camera) -> Blob:
    left, top, width, height = cv2.boundingRect(pixels)
    scene_m = np.zeros((height + 2 * _MARGIN_PX, width + 2 * _MARGIN_PX), np.float32)
    scene_m[_MARGIN_PX:-_MARGIN_PX, _MARGIN_PX:-_MARGIN_PX] = depth_m[top : top + height, left : left + width]
    corner = np.array([left, top]) - _MARGIN_PX
    mask = np.zeros(scene_m.shape, np.uint8)
    mask[tuple((pixels - corner).T[::-1])] = 1
    closed_m = close_holes(mask, scene_m, camera.fx)
    return drop_neighbours(Blob(camera, corner, closed_m, distance_transform(closed_m > 0)))


def distance_transform(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance, in pixels, from the nearest one off the mask."""
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 5)


def _spread(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Give every pixel the value of the nearest known one."""
    _, nearest = cv2.distanceTransformWithLabels(
        np.uint8(1) - known, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return values[known > 0].take(nearest - 1)


def close_holes(mask: np.ndarray, scene_m: np.ndarray, focal_px: float) -> np.ndarray:
    """The depth under a uint8 `mask`, and in its gaps where the sensor saw nothing or a bar was in the way.

    Gaps through which something farther shows, as between the legs, stay open.
    """
    body_m = _spread(scene_m, mask)
    depths_m = np.sort(scene_m[mask > 0][::9])
    px_per_m = focal_px / float(depths_m[len(depths_m) // 2])

    def box(width_m: float, height_m: float) -> np.ndarray:
        return np.ones((int(height_m * px_per_m) | 1, int(width_m * px_per_m) | 1), np.uint8)

    def closing(kernel: np.ndarray) -> np.ndarray:
        return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, kernel, borderValue=(0,))

    in_front = ((scene_m > 0) & (scene_m < body_m - 0.15)).astype(np.uint8)
    behind_bars = (closing(box(0.24, 0)) | closing(box(0, 0.24))) & cv2.dilate(in_front, box(0.2, 0.04))
    closed = mask | closing(box(0.05, 0.05)) | behind_bars
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(closed, outlines, -1, (1,), cv2.FILLED)
    return body_m * (mask | (closed & (scene_m < body_m + 0.03)))


def drop_neighbours(blob: Blob) -> Blob:
    """Cut off another stout body that only touches the blob, such as a second animal."""
    depth_m, radii_m, focal_px = blob.depth_m, blob.distance_m, blob.camera.fx
    stoutest_m = radii_m.max()
    count, cores = cv2.connectedComponents((radii_m > 0.55 * stoutest_m).astype(np.uint8))
    if count <= 2:
        return blob
    bulks = np.bincount(cores.ravel(), (radii_m * depth_m**2).ravel())[1:]
    body = cores == bulks.argmax() + 1
    # A head is as far from the trunk, but less stout; a trunk cut by a hole is as stout, but nearer.
    far = distance_transform(~body) * depth_m / focal_px > 1.5 * stoutest_m
    strangers = np.isin(cores, cores[radii_m > 0.7 * stoutest_m]) & ~body
    if not strangers.any() or np.mean(far[strangers]) < 0.6:
        return blob
    depth_m = depth_m * _spread(~strangers, (cores > 0).astype(np.uint8))
    return replace(blob, depth_m=depth_m, distance_px=distance_transform(depth_m > 0))
