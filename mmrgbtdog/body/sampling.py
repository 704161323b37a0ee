"""Random, plausible dogs: distinct breeds and coats, where Gaussian coefficients would give a blur."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mmrgbtdog.body.looks.breeds import BREEDS
from mmrgbtdog.body.looks.coats import COATS, CoatPainter
from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.errors import InputError
from mmrgbtdog.schema import KEYPOINT_INDEX

_SHAPE_JITTER = 0.12  # standard deviations
_ANY_COAT_CHANCE = 0.15  # so that colour never gives the build away


@dataclass(frozen=True)
class SampledDog:
    breed: str
    shape: np.ndarray  # (S,)
    scale: float  # multiply the rest vertices by it for the dog's true size
    texels: np.ndarray  # (T, 3)
    fur_length_m: float  # before `scale`
    fur_curl: float  # 0 straight to 1 woolly


_painter = cache(CoatPainter)


@cache
def _withers_height(model: BodyModel) -> tuple[float, np.ndarray]:
    """The mean's, and what each shape coefficient adds."""
    withers = model.keypoint_regressor[KEYPOINT_INDEX["withers"]]
    return model.mean_vertices[:, 2] @ withers, model.shape_basis[..., 2] @ withers


def sample_shape(
    model: BodyModel, rng: np.random.Generator, breed: str | None = None
) -> tuple[str, np.ndarray]:
    """A breed and shape coefficients, near one of the dogs that the shape space was learnt from."""
    if breed is not None and breed not in BREEDS:
        raise InputError(f"Unknown breed {breed!r}. Choose from: {', '.join(BREEDS)}.")
    pick = rng.choice(
        len(model.exemplar_breeds) if breed is None else np.flatnonzero(model.exemplar_breeds == breed)
    )
    shape = model.exemplar_shapes[pick]
    return str(model.exemplar_breeds[pick]), shape + _SHAPE_JITTER * rng.standard_normal(
        len(shape), np.float32
    )


def sample_coat(model: BodyModel, rng: np.random.Generator, coat: str | None = None) -> np.ndarray:
    """(T, 3) texels of a newly painted coat; `coat` is a name in `coats.COATS`."""
    if coat is not None and coat not in COATS:
        raise InputError(f"Unknown coat {coat!r}. Choose from: {', '.join(COATS)}.")
    return _painter(model)(coat or list(COATS)[rng.integers(len(COATS))], rng)


def sample_dog(
    model: BodyModel, rng: np.random.Generator, breed: str | None = None, coat: str | None = None
) -> SampledDog:
    """A whole dog, its size, coat and fur suited to its breed."""
    breed, shape = sample_shape(model, rng, breed)
    typical = BREEDS[breed]
    if coat is None and rng.random() > _ANY_COAT_CHANCE:
        coat = typical.coats[rng.integers(len(typical.coats))]
    mean_m, slopes_m = _withers_height(model)
    return SampledDog(
        breed,
        shape,
        float(typical.withers_m * rng.uniform(0.9, 1.1) / (mean_m + slopes_m @ shape)),
        sample_coat(model, rng, coat),
        float(np.clip(typical.fur_m * rng.uniform(0.7, 1.3), 0.003, 0.08)),
        typical.fur_curl * rng.uniform(0.6, 1),
    )
