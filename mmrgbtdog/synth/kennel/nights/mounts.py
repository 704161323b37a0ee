"""A pen for a night: roomy enough to pace in, with a flap to an outside run and a choice of camera."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property

import numpy as np

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.synth.kennel.pen import KINECT, SimulatedPen, sample_pen

# door: outside the front, as in the paper; corner: high in a front corner; overhead: looking down.
MOUNTS = ("door", "corner", "overhead")
_MOUNT_SHARES = (0.45, 0.3, 0.25)
_WIDEST_FOCAL_PX = 380.0  # a RealSense D435 at 640 x 480
_CEILING_M = 2.95


@dataclass(frozen=True)
class NightPen(SimulatedPen):
    mount: str
    focal_px: float
    flap_x_m: float  # in the back wall

    @cached_property
    def camera(self) -> Camera:
        sine, cosine = np.sin(self.camera_roll_rad), np.cos(self.camera_roll_rad)
        up = (sine, cosine, 0) if self.mount == "overhead" else (sine, 0, cosine)
        lens = replace(KINECT, fx=self.focal_px, fy=self.focal_px)
        return lens.looking_at(self.camera_target_m, self.camera_position_m, up)


def sample_night_pen(
    rng: np.random.Generator, dog_length_m: float, mount: str | None = None, front: str | None = None
) -> NightPen:
    mount = mount or str(rng.choice(MOUNTS, p=_MOUNT_SHARES))
    if mount not in MOUNTS:
        raise InputError(f"Unknown mount {mount!r}. Choose from: {', '.join(MOUNTS)}.")
    plain = sample_pen(rng, dog_length_m + rng.uniform(0.15, 0.35), front)
    pen = NightPen(
        **asdict(plain),
        mount=mount,
        focal_px=rng.uniform(_WIDEST_FOCAL_PX, KINECT.fx if mount == "door" else 440),
        flap_x_m=0.45 * plain.bowl_centre_m[0],
    )
    middle = (rng.uniform(-0.1, 0.1), pen.depth_m / 2 + rng.uniform(-0.1, 0.1))
    if mount == "corner":
        x = rng.choice((-1, 1)) * (pen.width_m / 2 - 0.12)
        position = (x, 0.1, rng.uniform(2.0, 2.6))
        return replace(pen, camera_position_m=position, camera_target_m=(0.15 * x, 0.9 * middle[1], 0.15))
    if mount == "overhead":
        # High enough to take in a dog's back at the walls, where the ceiling allows.
        height_m = 0.5 + pen.focal_px * max(pen.width_m / KINECT.width, pen.depth_m / KINECT.height)
        x, y = middle + rng.uniform(-0.25, 0.25, 2)
        position = (x, y, min(max(height_m, 2.2), _CEILING_M))
        return replace(pen, camera_position_m=position, camera_target_m=(*middle, 0.0))
    return pen
