"""The picture of a fit: on the photo, and from where the photo could not see."""

import cv2
import numpy as np

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.fit.result import Fit, Projection
from mmrgbtdog.render.drawing import draw_dog
from mmrgbtdog.render.preview import preview

_VIEW_PX = 192


def draw_fit(rgb: np.ndarray, fit: Fit, projection: Projection) -> np.ndarray:
    """The fit's parts and skeleton on a copy of `rgb`, with the given silhouette outlined in white."""
    canvas = draw_dog(
        rgb, projection.keypoints, fit.camera.contains(projection.keypoints), labels=projection.part_map
    )
    outline = cv2.findContours(
        fit.evidence.silhouette.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )[0]
    return cv2.drawContours(canvas, outline, -1, (255, 255, 255), 1 + max(rgb.shape) // 1000)


def draw_views(model: BodyModel, fit: Fit, projection: Projection, texels: np.ndarray) -> np.ndarray:
    """A column: the coloured mesh from the side that is nearer to the camera, then from above."""
    vertices, side = projection.dog.vertices, np.copysign(90, fit.camera.position_m[1])
    strip = preview(vertices, model.faces, texels[: len(vertices)], ((side, 0), (side, 88)), _VIEW_PX)
    return np.vstack(np.hsplit(strip, 2))


def side_by_side(photo: np.ndarray, columns: list[np.ndarray]) -> np.ndarray:
    """The photo, and on its right the columns, scaled to its height."""
    size = (max(len(photo) // 2, 1), len(photo))
    return np.hstack(
        [photo, *(cv2.resize(column, size, interpolation=cv2.INTER_LINEAR) for column in columns)]
    )
