"""What else lies about a pen: a blanket that the dog drags over itself, and things that people leave."""

import numpy as np
import trimesh
from scipy.ndimage import gaussian_filter, grey_dilation

from mmrgbtdog.synth.kennel.pen import SimulatedPen, square_grid

PROPS = ("heap", "bucket", "box", "ball")
_CELLS = 36
_SQUARE, _FACES = square_grid(_CELLS)
_CLOTH_M = 0.012
_DRAPE_SLOPE = 1.6
_DRAPE_CELLS = np.hypot(*np.mgrid[-6:7, -6:7])


class Blanket:
    def __init__(self, pen: SimulatedPen, side_m: float, rng: np.random.Generator) -> None:
        self._pen, self._side_m = pen, side_m
        self._waves = rng.normal(0, 14, (2, 8))
        self._fold_m = rng.uniform(0.015, 0.05)

    def mesh(self, centre: complex, cover: float, dog_m: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """Crumpled at `centre` or, as `cover` goes from 0 to 1, draped over the dog's (V, 3) vertices."""
        middle_m, cell_m = np.array([centre.real, centre.imag]), self._side_m / (_CELLS - 1)
        points_m = middle_m + self._side_m * _SQUARE
        # The folds belong to the floor, so that a blanket which is moved falls differently.
        folds_m = self._fold_m * _folds(points_m, self._waves)
        heights_m = self._pen.floor_height_m(points_m) + folds_m * _hem()
        if cover > 0 and dog_m is not None:
            cells = np.rint((dog_m[:, :2] - points_m[0, 0]) / cell_m).astype(int)
            under = ((cells >= 0) & (cells < _CELLS)).all(axis=1)
            backs_m = np.zeros((_CELLS, _CELLS))
            np.maximum.at(backs_m, (cells[under, 1], cells[under, 0]), dog_m[under, 2])
            backs_m = grey_dilation(
                backs_m, structure=-_DRAPE_SLOPE * cell_m * np.maximum(_DRAPE_CELLS - 1, 0)
            )
            heights_m += cover * np.maximum(gaussian_filter(backs_m, 0.8) + 0.4 * folds_m - heights_m, 0)
        points_m = points_m.clip((-self._pen.width_m / 2, 0), (self._pen.width_m / 2, self._pen.depth_m))
        return np.dstack([points_m, heights_m + _CLOTH_M]).reshape(-1, 3), _FACES


def prop_mesh(kind: str, place: complex, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """One of `PROPS`, standing on the floor. A heap of bedding is the size of a curled dog."""
    if kind == "heap":
        points_m = _SQUARE * rng.uniform(0.45, 0.75, 2)
        mound = np.sqrt(np.maximum(1 - 4 * np.square(_SQUARE).sum(axis=-1), 0))
        heights_m = mound * (rng.uniform(0.08, 0.2) + 0.06 * _folds(points_m, rng.normal(0, 16, (2, 8))))
        shape = trimesh.Trimesh(np.dstack([points_m, heights_m]).reshape(-1, 3), _FACES, process=False)
    elif kind == "bucket":
        radius_m = rng.uniform(0.11, 0.17)
        shape = trimesh.creation.annulus(0.92 * radius_m, radius_m, rng.uniform(0.22, 0.36), sections=20)
    elif kind == "box":
        shape = trimesh.creation.box(rng.uniform((0.25, 0.2, 0.12), (0.5, 0.35, 0.35)))
    else:
        shape = trimesh.creation.icosphere(2, rng.uniform(0.04, 0.12))
    return shape.vertices + np.array([place.real, place.imag, -shape.bounds[0, 2]]), np.asarray(shape.faces)


def _folds(points_m: np.ndarray, waves: np.ndarray) -> np.ndarray:
    """(...) ridges of about unit height at (..., 2) points."""
    return np.abs(np.sin(points_m @ waves + waves[0]).sum(axis=-1)) / np.sqrt(waves.shape[1] / 2)


def _hem() -> np.ndarray:
    """From 0 at the blanket's edge to 1 a little way in."""
    return np.minimum(8 * (0.5 - np.abs(_SQUARE).max(axis=-1)), 1)
