"""What a run of frames says about one dog and the camera."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d

from mmrgbtdog.body.motion.performance import FPS
from mmrgbtdog.fit.clip.background import Flow


@dataclass(eq=False)
class Window:
    """Three or more frames of one shot, in image units."""

    time_s: np.ndarray  # (T,)
    keypoints: np.ndarray  # (T, 48, 2)
    weights: np.ndarray  # (T, 48)
    flow: Flow
    # The fit fills in the rest as it goes.
    zoom: np.ndarray = field(init=False)  # (T,) image units a metre, at the dog
    contacts: np.ndarray | None = None  # (T, 4) the chance that each paw is planted
    stride_poses: np.ndarray | None = None  # (T, 43, 3) what the paws' paths suggest
    striding: np.ndarray = field(init=False)  # (T,) from 0 to 1: how far those apply
    mounting: np.ndarray | None = None  # (6,) the camera that other windows from its tripod agree on
    on_treadmill: bool = False

    @cached_property
    def share(self) -> float:
        """What a frame counts for. The energy is an integral over time, whatever the frame rate."""
        return min(float(np.median(np.diff(self.time_s))) * FPS, 1)

    @property
    def planted(self) -> np.ndarray:
        """(T - 1, 4) the chance that each paw is planted from one frame to the next."""
        if self.contacts is None:
            return np.zeros((len(self.time_s) - 1, 4))
        return np.minimum(self.contacts[1:], self.contacts[:-1])

    def smooth(self, values: np.ndarray, spread_s: float) -> np.ndarray:
        return gaussian_filter1d(values, spread_s / np.median(np.diff(self.time_s)), 0, mode="nearest")

    @cached_property
    def slopes(self) -> np.ndarray:
        """(T - 1, 2) the stencils of velocities between frames."""
        return np.array([-1, 1]) / np.diff(self.time_s)[:, None]

    @cached_property
    def rates(self) -> np.ndarray:
        """(2, T - 2, 3) the stencils of velocities and of accelerations at the inner frames."""
        before, after = np.pad(self.slopes[:-1], ((0, 0), (0, 1))), np.pad(self.slopes[1:], ((0, 0), (1, 0)))
        return np.stack(
            [(before + after) / 2, 2 * (after - before) / (self.time_s[2:] - self.time_s[:-2])[:, None]]
        )


def differences(stencils: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(N, P) finite differences of (N + L - 1, P) values, by (N, L) stencils."""
    return np.einsum(
        "nl,npl->np", stencils, np.lib.stride_tricks.sliding_window_view(values, stencils.shape[1], 0)
    )
