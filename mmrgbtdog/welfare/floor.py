"""From a video's pixels to the floor: by four corners, or else by how the dog looks in different places."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares

from mmrgbtdog.errors import InputError

MIN_FLOOR_M, MAX_FLOOR_M = 0.2, 50
_INDEPENDENT_FRAMES = 5  # One dog's frames err alike, so all of them weigh as so many would.
_PRIOR_SPREADS = (0.3, 0.5)  # of the logarithms of these two:
_USUAL_FOCAL_WIDTHS, _USUAL_LENGTHS_UP = 0.7, 2.8


@dataclass(frozen=True)
class Floor:
    """A rectangle on the floor. Its corners come near left, near right, far right, far left.

    `width_m` is from the first corner to the second, and `length_m` from the second to the third.
    """

    corners_px: Sequence[Sequence[float]]
    width_m: float
    length_m: float

    def __post_init__(self) -> None:
        if not all(MIN_FLOOR_M <= side_m <= MAX_FLOOR_M for side_m in (self.width_m, self.length_m)):
            raise InputError(
                f"The floor is {self.width_m:g} by {self.length_m:g}. Give metres, from 0.2 to {MAX_FLOOR_M}."
            )
        if [len(corner) for corner in self.corners_px] != [2] * 4 or not np.isfinite(self.corners_px).all():
            raise InputError("The floor needs four corners. Give an x and a y in pixels for each.")
        corners = np.array(self.corners_px) @ (1, 1j)
        sides = np.roll(corners, -1) - corners
        if not ((np.roll(sides, -1) * sides.conj()).imag < -1).all():
            raise InputError(
                "The floor's corners are out of order, or in a line. "
                "Give them as the picture shows them: near left, near right, far right, far left."
            )

    def check_inside(self, size: tuple[int, int]) -> None:
        """Refuse corners outside a picture of this width and height: they were read from another one."""
        for x, y in self.corners_px:
            if not (-1 <= x <= size[0] + 1 and -1 <= y <= size[1] + 1):
                raise InputError(
                    f"The floor's corner ({x:g}, {y:g}) is outside the {size[0]} x {size[1]} picture. "
                    "Give the corners of a rectangle that is in view, in the video's own pixels."
                )

    @property
    def homography(self) -> np.ndarray:
        """To metres from the first corner, for `to_floor`."""
        # OpenCV fails if the horizon runs through the origin, so that is moved to the middle of the floor.
        x, y = middle_px = np.mean(self.corners_px, axis=0)
        corners_m = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (self.width_m, self.length_m)
        matrix = cv2.getPerspectiveTransform(
            (self.corners_px - middle_px).astype("f4"), corners_m.astype("f4")
        )
        return matrix @ np.array([[1, 0, -x], [0, 1, -y], [0, 0, 1]])


class LevelCamera(NamedTuple):
    """A camera with no roll, `lengths_up` body lengths above the floor."""

    middle_px: tuple[float, float]
    focal_px: float
    pitch_rad: float
    lengths_up: float

    @property
    def homography(self) -> np.ndarray:
        """To body lengths from the floor beneath the camera, for `to_floor`."""
        (x, y), focal, up = self.middle_px, self.focal_px, self.lengths_up
        sine, cosine = math.sin(self.pitch_rad), math.cos(self.pitch_rad)
        rays = np.array([[1, 0, -x], [0, 1, -y], [0, 0, focal]]) / focal
        return np.array([[up, 0, 0], [0, -up * sine, up * cosine], [0, cosine, sine]]) @ rays

    def beneath(self, pixels: np.ndarray, heights: np.ndarray) -> np.ndarray:
        """(N, 2) the pixels of the floor beneath points that are so many body lengths above it."""
        places = to_floor(self.homography, pixels) * (1 - heights / self.lengths_up)[:, None]
        points = np.c_[places, np.ones(len(places))] @ np.linalg.inv(self.homography).T
        return points[:, :2] / points[:, 2:]


def guess_camera(predictions: np.ndarray, middle_px: tuple[float, float], side_px: float) -> LevelCamera:
    """The one that best explains the size and slant of `predictions`, in a picture of this longer side."""
    across, down = (predictions["ground_px"].astype(float) - middle_px).T
    usual_focal = _USUAL_FOCAL_WIDTHS * side_px

    def misfit(camera: np.ndarray) -> np.ndarray:
        focal, pitch, lengths_up = math.exp(camera[0]), camera[1], math.exp(camera[2])
        drop = focal * math.sin(pitch) + down * math.cos(pitch)
        sizes = drop / lengths_up / predictions["length_px"] - 1
        slants = drop / np.sqrt(focal**2 + across**2 + down**2) - predictions["steepness"]
        weight = min(1, math.sqrt(_INDEPENDENT_FRAMES / len(predictions)))
        priors = np.log([focal / usual_focal, lengths_up / _USUAL_LENGTHS_UP]) / _PRIOR_SPREADS
        return np.hstack([weight * np.arcsinh(np.hstack([sizes, slants]) / 0.07), priors])

    steepness = np.clip(np.median(predictions["steepness"]), 0.05, 1)
    lengths_up = usual_focal * steepness / np.median(predictions["length_px"])
    fit = least_squares(misfit, (math.log(usual_focal), math.asin(steepness), math.log(lengths_up))).x
    return LevelCamera(middle_px, math.exp(fit[0]), fit[1], math.exp(fit[2]))


def to_floor(homography: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """(N, 2) places. A pixel at or above the horizon is taken to be just below it."""
    points = pixels @ homography[:, :2].T + homography[:, 2]
    return points[:, :2] / points[:, 2:].clip(0.05)
