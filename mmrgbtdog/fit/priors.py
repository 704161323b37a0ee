"""What is expected of each parameter before the photo is seen."""

import math
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.pose_prior import PosePrior
from mmrgbtdog.fit import articulation as slots
from mmrgbtdog.fit.mixtures import code_mixture, shape_mixture
from mmrgbtdog.fit.skinning import TURNED_JOINTS
from mmrgbtdog.schema import JOINTS

Values = TypeVar("Values", Tensor, np.ndarray)
# Mean and spread. People photograph dogs from a little above, upright, from a few body lengths away.
_VIEW = {
    slots.AZIMUTH: (0, 100),
    slots.ELEVATION: (0.3, 0.22),
    slots.ROLL: (0, 0.06),
    slots.LOG_SCALE: (0.85, 0.3),
    slots.LOG_NEARNESS: (math.log(1 / 2.5), 0.3),
    slots.SHIFT_X: (0, 10),
    slots.SHIFT_Y: (0, 10),
    slots.FLOOR: (0, 10),
}
# Radians of roll, pitch and yaw by which real dogs leave the pose prior, which knows one dog.
_RESIDUALS_BY_KIND = {
    "root": (0.04, 0.06, 0.02),
    "spine": (0.03, 0.05, 0.06),
    "shoulder": (0.05, 0.08, 0.03),
    "arm": (0.06, 0.1, 0.06),
    "forearm": (0.03, 0.1, 0.03),
    "wrist": (0.04, 0.12, 0.04),
    "hand": (0.04, 0.12, 0.08),
    "neck": (0.05, 0.08, 0.08),
    "head": (0.1, 0.12, 0.12),
    "ear": (0.24, 0.24, 0.16),
    "leg": (0.08, 0.1, 0.08),
    "lower_leg": (0.03, 0.1, 0.03),
    "ankle": (0.04, 0.12, 0.04),
    "foot": (0.04, 0.12, 0.08),
    "tail_base": (0.04, 0.3, 0.15),
    "tail": (0.04, 0.22, 0.1),
}
_KINDS = (JOINTS[joint].removeprefix("left_").removeprefix("right_") for joint in TURNED_JOINTS)
POSE_RESIDUALS_RAD = np.array([_RESIDUALS_BY_KIND[kind.rstrip("_123456")] for kind in _KINDS])
_KNEE = 4.0  # spreads: a dog on its back is unusual, not impossible


def cauchy(squares: Values, knee: Values | float) -> tuple[Values, Values]:
    """The robust cost of squared errors, and the least-squares weight that has the same slope."""
    ratio = squares / knee**2
    log1p: Any = torch.log1p if isinstance(ratio, Tensor) else np.log1p
    return knee**2 * log1p(ratio), 1 / (1 + ratio)


class Priors(nn.Module):
    mean: Tensor  # (P,)
    spread: Tensor  # (P,)
    alone: Tensor  # (P,) 1 for a parameter with a prior of its own, 0 for one in a mixture

    def __init__(self, model: BodyModel, prior: PosePrior, size: int) -> None:
        super().__init__()
        self.codes, self.shapes = code_mixture(prior), shape_mixture(model)
        mean, spread, alone = torch.zeros(size), torch.ones(size), torch.ones(size)
        for slot, moments in _VIEW.items():
            mean[slot], spread[slot] = moments
        spread[slots.POSE_RESIDUALS] = torch.from_numpy(POSE_RESIDUALS_RAD).flatten()
        alone[slots.CODE] = alone[slots.SHAPE] = 0
        for name, values in (("mean", mean), ("spread", spread), ("alone", alone)):
            self.register_buffer(name, values)

    def forward(self, parameters: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The cost (B,) of (B, P) parameters, with half its gradient (B, P) and Hessian (B, P, P)."""
        offsets = parameters - self.mean
        costs, trust = cauchy((offsets / self.spread) ** 2, _KNEE)
        stiffness = self.alone * trust / self.spread**2
        cost, gradient, hessian = costs @ self.alone, stiffness * offsets, stiffness.diag_embed()
        for span, mixture in ((slots.CODE, self.codes), (slots.SHAPE, self.shapes)):
            its_cost, gradient[:, span], hessian[:, span, span] = mixture(parameters[:, span])
            cost += its_cost
        return cost, gradient, hessian
