"""Initialisations, looked up among views of dogs drawn from the model.

One photo often suits a dog seen from the front and the same dog from behind or mirrored. So each
sector of views, with the dog up or down, offers its own best match, and the energy chooses later.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.pose_sampler import PoseSampler
from mmrgbtdog.fit import articulation as slots
from mmrgbtdog.fit.energy import PAWS, Energy
from mmrgbtdog.fit.evidence import Targets
from mmrgbtdog.fit.skinning import pick

_POSTURES = (
    {"stand": 120, "walk": 65, "run": 35, "jump": 10, "squat": 10, "rear": 10},
    {"sit": 105, "lie": 105, "curl": 18, "sprawl": 22},
)
_SECTORS, _AZIMUTHS_A_SECTOR = 8, 2
_ELEVATIONS_RAD = (0.1, 0.45, 0.9)
_MATCH_SPREAD = 0.08


def match_views(known: Tensor, keypoints: Tensor, weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Scale and shift each of (V, K, 2) `known` views onto (B, K, 2) keypoints, by weighted least squares.

    Gives the (B, V) squared errors, less a constant for each dog, the (B, V) scales and (B, V, 2) shifts.
    """
    total = weights.sum(1, keepdim=True)
    centre = (weights[..., None] * keypoints).sum(1) / total
    wanted = keypoints - centre[:, None]
    centres = (weights @ known.transpose(0, 1).flatten(1)).unflatten(1, (-1, 2)) / total[..., None]
    variance = weights @ known.square().sum(2).T - total * centres.square().sum(2)
    covariance = (weights[..., None] * wanted).flatten(1) @ known.flatten(1).T
    scale = (covariance / variance.clamp(min=1e-6)).clamp(0.5, 20)
    return scale**2 * variance - 2 * scale * covariance, scale, centre[:, None] - scale[..., None] * centres


class Initialiser(nn.Module):
    dogs: Tensor  # (D, P) parameters
    angles: Tensor  # (A, 2) azimuth and elevation
    keypoints: Tensor  # (A, D, 48, 2) at a scale of 1

    def __init__(self, model: BodyModel, energy: Energy) -> None:
        super().__init__()
        self.priors = energy.priors
        rng, sampler, prior = np.random.default_rng(0), PoseSampler(), energy.body.prior
        samples = [
            sampler.sample(rng, name)
            for group in _POSTURES
            for name, count in group.items()
            for _ in range(count)
        ]
        dogs = self.priors.mean.repeat(len(samples), 1)
        dogs[:, slots.CODE] = prior.encode(
            torch.tensor(np.array([s.pose for s in samples]), dtype=torch.float32)
        )
        dogs[:, slots.SHAPE] = torch.from_numpy(rng.choice(model.exemplar_shapes, len(samples)))
        dogs[:, -3:] = (
            torch.tensor(np.array([s.root_rotation for s in samples])) - prior(dogs[:, slots.CODE])[1]
        )
        world = energy.body(dogs, skin=False).dog.world
        dogs[:, slots.FLOOR] = world[:, PAWS, 2].amin(1)

        count = _SECTORS * _AZIMUTHS_A_SECTOR
        angles = torch.cartesian_prod(
            (torch.arange(count) + 0.5) * math.tau / count, torch.tensor(_ELEVATIONS_RAD)
        )
        seen = (
            world[None]
            @ slots.view_rotation(angles[:, 0], angles[:, 1], torch.zeros(len(angles))).mT[:, None]
        )
        keypoints = seen[..., :2] / (1 + self.priors.mean[slots.LOG_NEARNESS].exp() * seen[..., 2:])
        for name, values in (("dogs", dogs), ("angles", angles), ("keypoints", keypoints)):
            self.register_buffer(name, values.contiguous())

    def forward(self, targets: Targets, count: int) -> Tensor:
        """(B, count, P) parameters, each from another sector or posture."""
        known = self.keypoints.flatten(0, 1)
        squares, scale, shifts = match_views(known, targets.keypoints, targets.keypoint_weights)
        costs = squares / _MATCH_SPREAD**2
        costs += (
            (scale.log() - self.priors.mean[slots.LOG_SCALE]) / self.priors.spread[slots.LOG_SCALE]
        ) ** 2

        index = torch.arange(len(known), device=costs.device).view(
            _SECTORS, -1, len(_POSTURES), len(self.dogs) // len(_POSTURES)
        )
        groups = index.transpose(1, 2).flatten(2).flatten(0, 1)
        least, places = costs[:, groups].min(2)
        chosen = least.topk(count, largest=False).indices
        best = groups[chosen, places.gather(1, chosen)]
        initial, scale = self.dogs[best % len(self.dogs)], scale.gather(1, best)
        initial[..., : slots.ROLL] = self.angles[best // len(self.dogs)]
        initial[..., slots.LOG_SCALE] = scale.log()
        initial[..., slots.SHIFT_X : slots.FLOOR] = pick(shifts, best)
        return initial
