"""A pen, its furniture and the camera that watches it.

X runs across the pen from its middle, Y from its front to its back wall, and Z up.
"""

from dataclasses import asdict, dataclass
from typing import Any, cast

import numpy as np
import trimesh

from mmrgbtdog.camera import Camera
from mmrgbtdog.errors import InputError
from mmrgbtdog.render.fragments import NO_FACE
from mmrgbtdog.render.raster import rasterise

KINECT = Camera(640, 480, 525.0, 525.0, 319.5, 239.5)
# open: the camera looks through the doorway; gate: over a barred gate; bars: between full-height bars.
FRONTS = ("open", "gate", "bars")
_FRONT_SHARES = (0.5, 0.35, 0.15)
MAX_SIDE_M = 3.0
BOWL_RADIUS_M = 0.1
_BED_EDGE_M = 0.08
_CONCRETE, _STEEL, CLOTH = 0.6, 0.25, 0.45  # reflectance


@dataclass(frozen=True)
class SimulatedPen:
    width_m: float
    depth_m: float
    height_m: float
    front: str
    gate_height_m: float
    barred_sides: tuple[bool, bool]
    bar_spacing_m: float
    bed_centre_m: tuple[float, float]
    bed_size_m: tuple[float, float, float]
    bowl_centre_m: tuple[float, float]
    camera_position_m: tuple[float, float, float]
    camera_target_m: tuple[float, float, float]
    camera_roll_rad: float

    @property
    def camera(self) -> Camera:
        up = (np.sin(self.camera_roll_rad), 0, np.cos(self.camera_roll_rad))
        return KINECT.looking_at(self.camera_target_m, self.camera_position_m, up)

    @property
    def planes(self) -> dict[str, tuple[float, float, float, float]]:
        """(a, b, c, d) with a x + b y + c z + d the distance into the pen."""
        return {
            "floor": (0, 0, 1, 0),
            "left": (1, 0, 0, self.width_m / 2),
            "right": (-1, 0, 0, self.width_m / 2),
            "back": (0, -1, 0, self.depth_m),
            "front": (0, 1, 0, 0),
        }

    def floor_height_m(self, points_m: np.ndarray) -> np.ndarray:
        """(...) the height of what a paw stands on at (..., 2) points: the floor, or the cushion."""
        inside_m = np.divide(self.bed_size_m[:2], 2) - np.abs(points_m - self.bed_centre_m)
        return self.bed_size_m[2] * np.sin(np.pi / 2 * np.clip(inside_m / _BED_EDGE_M, 0, 1)).prod(axis=-1)

    def mesh(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Vertices, faces and each face's reflectance."""
        half, back, top = self.width_m / 2, self.depth_m, self.height_m
        bowl = trimesh.creation.annulus(0.85 * BOWL_RADIUS_M, BOWL_RADIUS_M, 0.14, sections=20)
        walls = [_box((-5, -3, -0.1), (5, back, 0)), _box((-5, back, 0), (5, back + 0.1, 3))]
        steel = [bowl.apply_translation((*self.bowl_centre_m, 0))]
        for x, barred in zip((-half - 0.02, half + 0.02), self.barred_sides, strict=True):
            walls.append(_box((x - 0.02, 0, 0), (x + 0.02, back, 0.12 if barred else top)))
            if barred:
                steel += self._bars((x, 0), (x, back), top)
        if self.front != "open":
            steel += self._bars((-half, -0.02), (half, -0.02), self.gate_height_m)
        parts = [*walls, *steel, self._bed()]
        reflectances = [_CONCRETE] * len(walls) + [_STEEL] * len(steel) + [CLOTH]
        whole = cast(trimesh.Trimesh, trimesh.util.concatenate(parts))
        by_face = np.repeat(reflectances, [len(part.faces) for part in parts])
        return np.array(whole.vertices), np.array(whole.faces), by_face

    def picture(self) -> tuple[np.ndarray, np.ndarray]:
        """The true depth, infinite where there is nothing, and the reflectance that the camera sees."""
        vertices, faces, reflectance = self.mesh()
        fragments = rasterise(vertices, faces, self.camera)
        depth_m = np.where(fragments.face == NO_FACE, np.inf, fragments.depth_m)
        return depth_m, reflectance[fragments.face].astype(np.float32)

    def describe(self) -> dict[str, Any]:
        """The pen's part of `scene.json`."""
        camera = self.camera
        pose = {"rotation": camera.rotation.tolist(), "translation_m": camera.translation_m.tolist()}
        return {"pen": asdict(self), "planes": self.planes, "world_to_camera": pose}

    def _bars(
        self, start: tuple[float, float], end: tuple[float, float], top: float
    ) -> list[trimesh.Trimesh]:
        count = round(float(np.linalg.norm(np.subtract(end, start))) / self.bar_spacing_m) + 1
        bar = trimesh.creation.cylinder(0.008, top, sections=6)
        bars = [bar.copy().apply_translation((*foot, top / 2)) for foot in np.linspace(start, end, count)]
        rails = [_box(np.subtract((*start, z), 0.015), np.add((*end, z), 0.015)) for z in (0.08, top)]
        return bars + rails

    def _bed(self) -> trimesh.Trimesh:
        square, faces = square_grid(33)
        points = square * self.bed_size_m[:2] + self.bed_centre_m
        vertices = np.dstack([points, self.floor_height_m(points)]).reshape(-1, 3)
        return trimesh.Trimesh(vertices, faces, process=False)


def square_grid(count: int) -> tuple[np.ndarray, np.ndarray]:
    """(count, count, 2) points of a unit square round the origin, and the faces between them."""
    steps = np.linspace(-0.5, 0.5, count)
    corners = np.arange(count**2).reshape(count, -1)[:-1, :-1].reshape(-1, 1)
    quads = corners + np.array([0, 1, count + 1, count])
    return np.stack(np.meshgrid(steps, steps), axis=-1), trimesh.geometry.triangulate_quads(quads)


def _box(low: np.ndarray | tuple, high: np.ndarray | tuple) -> trimesh.Trimesh:
    return trimesh.creation.box(bounds=np.array([low, high], float))


def sample_pen(
    rng: np.random.Generator,
    dog_length_m: float,
    front: str | None = None,
    camera_height_m: float | None = None,
    barred_sides: tuple[bool, bool] | None = None,
) -> SimulatedPen:
    """A pen that a dog of this length, nose to tail base, can turn round in."""
    front = front or str(rng.choice(FRONTS, p=_FRONT_SHARES))
    if front not in FRONTS:
        raise InputError(f"Unknown front {front!r}. Choose from: {', '.join(FRONTS)}.")
    least_m = min(0.9 + 1.2 * dog_length_m, MAX_SIDE_M - 0.5)
    width_m, depth_m = rng.uniform(least_m + 0.2, MAX_SIDE_M), rng.uniform(least_m, least_m + 0.4)
    highest_m = min(1.0 + 1.3 * dog_length_m, 2.2)
    height_m = camera_height_m or rng.uniform(0.75 * highest_m if front == "gate" else 0.6, highest_m)
    outside_m = rng.uniform(0.3, 0.6) if front == "gate" else rng.uniform(0.7, 1.0)
    position = (rng.uniform(-0.15, 0.15) * width_m, -outside_m, height_m)
    # The top of the picture just takes in the head of a dog at the back wall.
    dip = np.arctan2(height_m - dog_length_m - 0.05, outside_m + depth_m) + np.radians(rng.uniform(19, 23))
    aim_m = outside_m + depth_m / 2
    side = rng.choice((-1, 1))
    bed = (0.25 + 0.7 * dog_length_m, 0.2 + 0.5 * dog_length_m, rng.uniform(0.04, 0.09))
    return SimulatedPen(
        width_m=width_m,
        depth_m=depth_m,
        height_m=rng.uniform(1.6, 2.1),
        front=front,
        gate_height_m=2.4 if front == "bars" else height_m * rng.uniform(0.5, 0.62),
        barred_sides=barred_sides or (rng.random() < 0.5, rng.random() < 0.5),
        bar_spacing_m=rng.uniform(0.09, 0.13),
        bed_centre_m=(side * (width_m - bed[0] - 0.06) / 2, depth_m - bed[1] / 2 - 0.03),
        bed_size_m=bed,
        bowl_centre_m=(-side * (width_m / 2 - 0.14), depth_m - rng.uniform(0.14, 0.7)),
        camera_position_m=position,
        camera_target_m=(rng.uniform(-0.1, 0.1), depth_m / 2, height_m - aim_m * np.tan(dip)),
        camera_roll_rad=np.radians(rng.uniform(-4, 4)),
    )
