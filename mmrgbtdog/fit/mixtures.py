"""Gaussian mixtures over pose codes and shapes. A dog sits or stands, and is seldom halfway between."""

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.motion.pose_variation import vary
from mmrgbtdog.body.motion.prior_file import PRIOR_CLASSES, SHIPPED_PRIOR, read_prior
from mmrgbtdog.body.pose_prior import PosePrior
from mmrgbtdog.body.pose_sampler import PHOTO_SHARES

# Added to every component's variance: real dogs are neither the captured dog nor a pure breed.
_CODE_SLACK, _SHAPE_SLACK = 0.2, 0.6


class Mixture(nn.Module):
    means: Tensor  # (K, D)
    precisions: Tensor  # (K, D, D)
    base_costs: Tensor  # (K,)

    def __init__(self, shares: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> None:
        super().__init__()
        base_costs = np.linalg.slogdet(covariances)[1] - 2 * np.log(shares + 1e-9)
        arrays = {
            "means": means,
            "precisions": np.linalg.inv(covariances),
            "base_costs": base_costs - base_costs.min(),
        }
        for name, array in arrays.items():
            self.register_buffer(name, torch.tensor(array, dtype=torch.float32))

    def forward(self, values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The cost, -2 log density, of (B, D) values; half its gradient; a bound on half its Hessian."""
        offsets = values - self.means[:, None]
        pulls = offsets @ self.precisions
        log_densities = -((offsets * pulls).sum(2) + self.base_costs[:, None]) / 2
        shares = log_densities.softmax(0).clamp(min=1e-8)  # denormal numbers are slow
        stiffness = torch.tensordot(shares.T, self.precisions, 1)
        return -2 * log_densities.logsumexp(0), (shares[..., None] * pulls).sum(0), stiffness


def code_mixture(prior: PosePrior) -> Mixture:
    """The prior's posture clusters, widened by the head, ear and tail movements of photos."""
    arrays = read_prior(SHIPPED_PRIOR)
    shares = arrays["cluster_shares"] * np.array([PHOTO_SHARES[name] for name in PRIOR_CLASSES])[:, None]
    means, factors = np.concatenate(arrays["cluster_means"]), np.concatenate(arrays["cluster_factors"])
    centres = means.repeat(20, 0)
    poses = vary(prior.decode(torch.from_numpy(centres)).numpy(), np.random.default_rng(0))
    moves = prior.encode(torch.from_numpy(poses).float()).numpy() - centres
    covariances = factors @ factors.swapaxes(1, 2) + np.cov(moves.T) + _CODE_SLACK * np.eye(means.shape[1])
    return Mixture(shares.ravel(), means + moves.mean(0), covariances)


def shape_mixture(model: BodyModel) -> Mixture:
    """One component a breed, all with the same covariance."""
    shapes = model.exemplar_shapes.astype(float)
    breeds, which, counts = np.unique(model.exemplar_breeds, return_inverse=True, return_counts=True)
    means = np.array([shapes[which == breed].mean(0) for breed in range(len(breeds))])
    within = shapes - means[which]
    covariance = within.T @ within / len(within) + _SHAPE_SLACK * np.eye(shapes.shape[1])
    return Mixture(counts / counts.sum(), means, np.tile(covariance, (len(breeds), 1, 1)))
