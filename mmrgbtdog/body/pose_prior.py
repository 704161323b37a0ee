"""The variational pose prior: an autoencoder over the joints' rotations."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.distributions import Normal, StudentT

from mmrgbtdog.body.motion.prior_file import MOVING_JOINTS, SHIPPED_PRIOR, read_prior
from mmrgbtdog.schema import JOINTS

LATENT_SIZE = 32
_ANGLES = 3 * len(MOVING_JOINTS)
_WIDTH = 192
_LEAST_SPREAD_RAD = 0.015
_TAIL_WEIGHT = 5.0  # degrees of freedom: one odd joint must not outweigh the rest of a pose


def _network(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, _WIDTH), nn.SiLU(), nn.Linear(_WIDTH, outputs)
    )


class PosePrior(nn.Module):
    """Poses are (..., 43, 3) and codes (..., LATENT_SIZE). Every method is differentiable.

    A pose's row 0 is ignored, and comes back as zero: the root's rotation is no part of a pose.
    """

    mean: Tensor
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(_ANGLES))
        self.register_buffer("scale", torch.ones(_ANGLES))
        self.encoder = _network(_ANGLES, 2 * LATENT_SIZE)
        self.decoder = _network(LATENT_SIZE, _ANGLES + 3)
        # A linear path each way lets the prior follow poses beyond those it was trained on.
        self.encoder_shortcut = nn.Linear(_ANGLES, 2 * LATENT_SIZE, bias=False)
        self.decoder_shortcut = nn.Linear(LATENT_SIZE, _ANGLES + 3, bias=False)
        self.log_spread = nn.Parameter(torch.full((_ANGLES,), -3.0))

    @classmethod
    def load(cls, path: Path = SHIPPED_PRIOR) -> "PosePrior":
        """A trained prior, with its weights frozen."""
        prior, arrays = cls(), read_prior(path)
        prior.load_state_dict({name: torch.from_numpy(arrays[name]) for name in prior.state_dict()})
        return prior.requires_grad_(False).eval()

    def posterior(self, pose: Tensor) -> Normal:
        """The distribution of a pose's code."""
        angles = (pose[..., MOVING_JOINTS, :].flatten(-2) - self.mean) / self.scale
        mean, log_spread = (self.encoder(angles) + self.encoder_shortcut(angles)).chunk(2, dim=-1)
        return Normal(mean, (log_spread - 2).clamp(-6, 1).exp(), validate_args=False)

    def encode(self, pose: Tensor) -> Tensor:
        """The most likely code. Codes of real poses are roughly standard normal."""
        return self.posterior(pose).mean

    def forward(self, code: Tensor) -> tuple[Tensor, Tensor]:
        """The pose, and the (..., 3) root rotation that stands it on the floor, heading along +X."""
        angles, tilt = (self.decoder(code) + self.decoder_shortcut(code)).split([_ANGLES, 3], dim=-1)
        pose = code.new_zeros((*code.shape[:-1], len(JOINTS), 3))
        pose[..., MOVING_JOINTS, :] = (angles * self.scale + self.mean).unflatten(-1, (-1, 3))
        return pose, tilt

    def decode(self, code: Tensor) -> Tensor:
        """The pose alone."""
        return self(code)[0]

    def sample(self, count: int, generator: torch.Generator | None = None) -> Tensor:
        """Poses from standard normal codes. `PoseSampler` gives better ones, by posture."""
        return self.decode(torch.randn(count, LATENT_SIZE, generator=generator, device=self.mean.device))

    def log_likelihood(self, pose: Tensor, decoded: Tensor) -> Tensor:
        """(...) log density of `pose` around `decoded`."""
        spread = _LEAST_SPREAD_RAD + self.log_spread.exp()
        errors = (pose - decoded)[..., MOVING_JOINTS, :].flatten(-2)
        return StudentT(_TAIL_WEIGHT, 0.0, spread, validate_args=False).log_prob(errors).sum(dim=-1)

    def score(self, pose: Tensor) -> Tensor:
        """(...) joint log density of a pose and its code, up to a constant. Higher is more dog-like."""
        code = self.encode(pose)
        return self.log_likelihood(pose, self.decode(code)) - code.square().sum(dim=-1) / 2
