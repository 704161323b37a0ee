"""The image that the detector works on: metres, a true pinhole, and about the same detail for any sensor."""

import cv2
import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.io.depth_recording import DepthRecording

FOCAL_PX = 262.5  # half a Kinect's: a paw is still three pixels wide at 3.5 m
MAX_DEPTH_M = 6.0


class WorkingView:
    """Resamples a recording's frames, and carries points between its pixels and `camera`'s."""

    def __init__(self, recording: DepthRecording) -> None:
        self._source = source = recording.camera
        self._distortion = recording.distortion
        self._metres_per_unit = np.float32(recording.metres_per_unit)
        step = max(1, round(source.fx / FOCAL_PX + 0.1))
        fx, fy, cx, cy = (value / step for value in (source.fx, source.fy, source.cx, source.cy))
        self.camera = Camera(source.width // step, source.height // step, fx, fy, cx, cy)
        self._lookup = self.to_recording(self.camera.pixel_grid()).round().astype(np.int16)

    def depth_m(self, depth: np.ndarray) -> np.ndarray:
        """Float32 metres, 0 where there is no reading. Pixels are picked, since averaging blurs edges."""
        depth_m = cv2.remap(depth, self._lookup, None, cv2.INTER_NEAREST) * self._metres_per_unit  # type: ignore[call-overload]
        return cv2.threshold(depth_m, MAX_DEPTH_M, 0, cv2.THRESH_TOZERO_INV)[1]

    def to_recording(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) working pixels as the recording's own."""
        rays = self.camera.unproject(pixels, 1.0)
        if not self._distortion.any():
            return self._source.project(rays)
        still = np.zeros(3)
        projected, _ = cv2.projectPoints(
            rays.reshape(-1, 3), still, still, self._source.matrix, self._distortion
        )
        return projected.reshape(pixels.shape)

    def from_recording(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) pixels of the recording as working ones."""
        points = pixels.reshape(-1, 1, 2).astype(float)
        ideal = cv2.undistortPoints(points, self._source.matrix, self._distortion, P=self.camera.matrix)
        return ideal.reshape(pixels.shape)
