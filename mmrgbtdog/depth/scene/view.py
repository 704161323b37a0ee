"""The image that the detector works on: metres, a true pinhole, and about the same detail for any sensor."""

import math
from functools import cached_property

import cv2
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.io.depth_recording import DepthRecording

FOCAL_PX = 262.5  # half a Kinect's: a paw is still three pixels wide at 3.5 m
MAX_DEPTH_M = 6.0
_CALIBRATED_TANGENT = 1.74  # an Azure Kinect's `MetricRadius`: 60 degrees from the axis
_UNTIL_EXACT = (
    cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS,
    100,
    1e-3,
)  # the usual 5 steps miss at the rim


class WorkingView:
    """Resamples a recording's frames, and carries points between its pixels and `camera`'s."""

    def __init__(self, recording: DepthRecording) -> None:
        self._source = source = recording.camera
        self._distortion = recording.distortion
        self._metres_per_unit = np.float32(recording.metres_per_unit)
        step = max(1, round(source.fx / FOCAL_PX + 0.1))
        fx, fy, cx, cy = (value / step for value in (source.fx, source.fy, source.cx, source.cy))
        self.camera = Camera(source.width // step, source.height // step, fx, fy, cx, cy)
        if self._distortion.any():
            self.camera = self._whole_view(self.camera)
        self._lookup = self._source_pixels(self.camera)

    def _whole_view(self, camera: Camera) -> Camera:
        """`camera` with as many pixels as the straightened picture needs: barrel distortion hides a rim."""
        reach = math.ceil(self._reach * max(camera.fx, camera.fy))
        left, top = round(camera.cx) - reach, round(camera.cy) - reach
        wide = camera.cropped((left, top, 2 * reach, 2 * reach), 2 * reach, 2 * reach)
        box = cv2.boundingRect(self._source.contains(self._source_pixels(wide)).astype(np.uint8))
        return wide.cropped(box, *box[2:]) if min(box[2:]) > 1 else camera

    @cached_property
    def _reach(self) -> float:
        """The tangent of the widest ray that the lens's model holds for. Beyond it, the model folds back."""
        source = self._source
        corner = math.hypot(source.width / 2 / source.fx, source.height / 2 / source.fy)
        tangents = np.linspace(0, max(corner, _CALIBRATED_TANGENT), 200)
        across = self._distort(np.column_stack([tangents, 0 * tangents, 0 * tangents + 1]))[:, 0]
        return float(tangents[np.cumprod(np.diff(across) > 0).sum()])

    def _source_pixels(self, camera: Camera) -> np.ndarray:
        """(H, W, 2) int16: the recording's pixel for each of `camera`'s, or one outside its picture."""
        rays = camera.unproject(camera.pixel_grid(), 1.0)
        pixels = self._distort(rays)
        if self._distortion.any():
            pixels[np.hypot(rays[..., 0], rays[..., 1]) > self._reach] = -1
        return np.nan_to_num(pixels, nan=-1).clip(-1, 2**15 - 1).round().astype(np.int16)

    def _distort(self, rays: np.ndarray) -> np.ndarray:
        """(..., 2) pixels of the recording for (..., 3) rays whose Z is 1, by OpenCV's rational model."""
        if not self._distortion.any():
            return self._source.project(rays)
        # cv2.projectPoints would also make a Jacobian, of 36 numbers for each pixel.
        k1, k2, p1, p2, k3, k4, k5, k6 = self._distortion
        x, y = rays[..., 0], rays[..., 1]
        r2 = x * x + y * y
        gain = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2)
        bent_x = x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x)
        bent_y = y * gain + 2 * p2 * x * y + p1 * (r2 + 2 * y * y)
        return self._source.project(np.stack([bent_x, bent_y, rays[..., 2]], axis=-1))

    def depth_m(self, depth: np.ndarray) -> np.ndarray:
        """Float32 metres, 0 where there is no reading. Pixels are picked, since averaging blurs edges."""
        depth_m = cv2.remap(depth, self._lookup, None, cv2.INTER_NEAREST) * self._metres_per_unit  # type: ignore[call-overload]
        return cv2.threshold(depth_m, MAX_DEPTH_M, 0, cv2.THRESH_TOZERO_INV)[1]

    def to_recording(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) working pixels as the recording's own."""
        return self._distort(self.camera.unproject(pixels, 1.0))

    def from_recording(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) pixels of the recording as working ones."""
        points = pixels.reshape(-1, 1, 2).astype(float)
        ideal = cv2.undistortPointsIter(
            points, self._source.matrix, self._distortion, np.eye(3), self.camera.matrix, _UNTIL_EXACT
        )
        return ideal.reshape(pixels.shape)
