"""Individual dogs drawn around the breeds, a third of them crosses."""

from dataclasses import asdict

import numpy as np

from mmrgbtdog.body.authoring.anatomy import Anatomy
from mmrgbtdog.body.looks.breeds import BREEDS

_DEFAULTS = asdict(Anatomy())
_SPREADS = {"rump": 0.025, "head": 0.05, "ear_fold": 0.022, "tail": 0.13, "ear": 0.09, "ear_width": 0.09}
_OFFSETS = {"belly": 0.25, "dome": 0.2, "flews": 0.15, "ear_spread": 0.06, "ear_turn": 0.15, "curl": 0.2}


def _traits(breed: str) -> dict[str, float]:
    return _DEFAULTS | BREEDS[breed].traits


def draw_anatomy(breed: str, rng: np.random.Generator) -> Anatomy:
    traits = _traits(breed)
    if rng.random() < 1 / 3:
        other, share = _traits(rng.choice(list(BREEDS))), rng.uniform(0.15, 0.45)
        # Ears are inherited whole: halfway between pricked and hanging is not an ear that dogs have.
        ear_share = float(rng.random() < share)
        for name in traits:
            traits[name] += (ear_share if name.startswith("ear") else share) * (other[name] - traits[name])
    for name, default in _DEFAULTS.items():
        traits[name] *= np.exp(rng.normal(0, _SPREADS.get(name, 0.06 if default else 0.15)))
        traits[name] += rng.normal(0, _OFFSETS.get(name, 0))
    if rng.random() < 0.15:  # a puppy
        for name, factor in {"head": 1.14, "paws": 1.15, "bone": 1.12, "legs": 0.88, "muzzle": 0.82}.items():
            traits[name] *= factor
    if rng.random() < 0.38:  # panting
        traits |= {"mouth": rng.uniform(0.5, 1.15), "tongue": max(rng.uniform(-0.4, 1.2), 0)}
    return Anatomy(**traits)
