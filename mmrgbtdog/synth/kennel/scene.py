"""One dog, one pen and one sensor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mmrgbtdog.body.model import BodyModel, PosedDog, load_body_model
from mmrgbtdog.body.sampling import sample_dog
from mmrgbtdog.io.segments import SEGMENT_PARTS
from mmrgbtdog.render.fragments import NO_FACE
from mmrgbtdog.render.raster import rasterise
from mmrgbtdog.schema import PART_INDEX
from mmrgbtdog.synth.kennel.pen import SimulatedPen, sample_pen
from mmrgbtdog.synth.kennel.sensor import Sensor
from mmrgbtdog.synth.kennel.truth import true_segments

_BLACK_COAT, _WHITE_COAT = 0.05, 0.7  # reflectance in the near infrared


@dataclass(frozen=True, eq=False)
class KennelScene:
    model: BodyModel
    breed: str
    rest_vertices: np.ndarray  # (V, 3), at true size
    coat_reflectance: np.ndarray  # (F,)
    pen: SimulatedPen
    sensor: Sensor

    @property
    def brisket_m(self) -> float:
        torso = self.model.faces[self.model.face_parts == PART_INDEX["torso"]]
        return float(self.rest_vertices[torso, 2].min())

    @cached_property
    def _empty_pen(self) -> tuple[np.ndarray, np.ndarray]:
        return self.pen.picture()

    def render(self, dog: PosedDog | None, frame: int) -> tuple[np.ndarray, np.ndarray]:
        """The sensor's (480, 640) millimetres and the true (7, 2, 2) segments. No `dog`: the empty pen."""
        depth_m, reflectance = (image.copy() for image in self._empty_pen)
        segments = np.full((len(SEGMENT_PARTS), 2, 2), np.nan)
        if dog is not None:
            camera = self.pen.camera
            fragments = rasterise(dog.vertices, self.model.faces, camera, cull_back_faces=True)
            nearest = np.flatnonzero((fragments.face != NO_FACE) & (fragments.depth_m < depth_m))
            faces, parts = fragments.face.take(nearest), np.zeros(depth_m.shape, np.uint8)
            depth_m.put(nearest, fragments.depth_m.take(nearest))
            reflectance.put(nearest, self.coat_reflectance[faces])
            parts.put(nearest, self.model.face_parts[faces])
            segments = true_segments(dog.keypoints, camera, parts)
        return self.sensor.read(depth_m, reflectance, frame), segments

    def describe(self) -> dict[str, Any]:
        """What `scene.json` holds."""
        return {
            "version": 1,
            "breed": self.breed,
            "body_length_m": self.model.body_length_m(self.rest_vertices),
            **self.pen.describe(),
        }


def sample_scene(
    rng: np.random.Generator,
    breed: str | None = None,
    coat: str | None = None,
    ambient: float | None = None,
    **pen_choices: Any,
) -> KennelScene:
    """A random scene. Arguments that are given fix that part of it; `pen_choices` go to `sample_pen`."""
    model = load_body_model()
    dog = sample_dog(model, rng.spawn(1)[0], breed, coat)
    rest = model.rest_vertices(dog.shape) * dog.scale
    pen = sample_pen(rng, model.body_length_m(rest), **pen_choices)
    camera, ambient = pen.camera, ambient or float(np.exp(rng.uniform(-0.4, 0.8)))
    sensor = Sensor((camera.height, camera.width), camera.fx, int(rng.integers(2**32)), ambient)
    return KennelScene(model, dog.breed, rest, coat_reflectance(model, dog.texels), pen, sensor)


def coat_reflectance(model: BodyModel, texels: np.ndarray) -> np.ndarray:
    """(F,) in the near infrared."""
    # The first texels are the vertices'. Red is the nearest that a coat's colour has to infrared.
    lightness = texels[model.faces, 0].mean(axis=1) ** 2.2
    return _BLACK_COAT + (_WHITE_COAT - _BLACK_COAT) * lightness
