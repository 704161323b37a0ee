"""What the renderer is given. Colours are sRGB from 0 to 1; lengths are metres in the world."""

from dataclasses import dataclass

import numpy as np

from mmrgbtdog.camera import Camera

NO_DOG = -1


@dataclass(frozen=True)
class Fur:
    """How the hair of a surface grows."""

    length_m: np.ndarray  # (V,) float32; 0 on bare skin
    flow: np.ndarray  # (V, 3) float32 unit vectors: the way the hair lies
    standoff: float  # 0 lies flat, 1 stands on end
    curl: float  # 0 straight, 1 woolly
    contrast: float  # spread of brightness between locks


@dataclass(frozen=True)
class Surface:
    """A closed mesh with its looks."""

    vertices_m: np.ndarray  # (V, 3) float32
    faces: np.ndarray  # (F, 3) int32
    colours: np.ndarray  # (V, 3) float32, or (T, 3) texels when `face_texels` is given
    face_texels: np.ndarray | None = None  # as in `body.texture`
    picture: np.ndarray | None = None  # (H, W, 3) uint8 shown unlit in its place: a cut-out
    sheen: float = 0.02  # strength of the broad highlight
    wetness: np.ndarray | None = None  # (V,) from 0 to 1: sharp highlights, as on eyes
    fur: Fur | None = None
    dog: int = NO_DOG  # whose silhouette it is part of: an index into `Scene.dogs`
    face_parts: np.ndarray | None = None  # (F,) uint8 labels of `schema.RENDERED_PARTS`


@dataclass(frozen=True)
class DogKeypoints:
    """One dog's keypoints, in `schema.KEYPOINTS` order."""

    keypoints_m: np.ndarray  # (48, 3)
    reach_m: np.ndarray  # (48,) from `visibility.keypoint_reach_m`
    posture: str | None = None  # of `schema.POSTURES`


@dataclass(frozen=True)
class Light:
    """One key light, the sky and the floor's bounce, each as linear RGB."""

    direction: np.ndarray  # (3,) unit vector towards the key light, from above the floor
    key: np.ndarray
    sky: np.ndarray
    bounce: np.ndarray
    softness: float  # of cast shadows: 0 for the sun, 1 for a wide window


@dataclass(frozen=True)
class Scene:
    """Shadows are computed around the first surface, so that should be the subject."""

    camera: Camera
    light: Light
    backdrop: np.ndarray  # (H, W, 3) uint8 RGB; shadows fall on it as on the floor z = 0
    surfaces: list[Surface]
    dogs: list[DogKeypoints]
    grass_m: np.ndarray | None = None  # (N, 2, 3) root and tip of each blade
    seed: int = 0  # places the hairs
