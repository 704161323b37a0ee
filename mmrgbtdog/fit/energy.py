"""What a fit minimises: keypoints, outline, floor and priors, as robust least squares."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.pose_prior import PosePrior
from mmrgbtdog.fit import articulation as slots
from mmrgbtdog.fit.articulation import Articulation, Posed
from mmrgbtdog.fit.evidence import Targets
from mmrgbtdog.fit.outline import OutlineTerm, Rows, robust_rows
from mmrgbtdog.fit.priors import Priors, cauchy
from mmrgbtdog.fit.skinning import pick
from mmrgbtdog.schema import KEYPOINT_INDEX, KEYPOINTS

PAWS = [KEYPOINT_INDEX[f"{side}_{paw}"] for side in ("left", "right") for paw in ("finger", "toe")]
ABOVE_FLOOR = [KEYPOINT_INDEX[name] for name in ("left_ankle", "right_ankle", "tail_4", "tail_end", "chin")]
# Spreads are in units of the root of the silhouette's area. Past _KNEE spreads an error counts ever less.
_KEYPOINT_SPREAD, _LABEL_KNEE, _PREDICTION_KNEE = 0.03, 3.5, 2.0
# A larger dog, foreshortened, matches a photo with smaller changes of pose, so the priors alone would
# stretch every dog along the line of sight. This cost on the log of the scale evens that out.
_SCALE_COST = 30.0
_FLOOR_SPREAD_M, _LIFTED_KNEE, _SUNK_KNEE = 0.015, 1.0, 3.0


@dataclass(frozen=True)
class FitStage:
    steps: int
    outline_spread: float | None  # None: keypoints alone
    pose_residuals: bool  # whether joints may leave the prior's decoded pose
    survivors: int  # initialisations a dog that go on to the next stage


def keypoint_rows(posed: Posed, targets: Targets) -> Rows:
    errors = (posed.image[:, : len(KEYPOINTS)] - targets.keypoints) / _KEYPOINT_SPREAD
    weights = targets.keypoint_weights
    costs, trust = cauchy(errors.square().sum(2), torch.where(weights < 1, _PREDICTION_KNEE, _LABEL_KNEE))
    gain = (weights * trust).sqrt()[..., None]
    points = torch.arange(len(KEYPOINTS), device=gain.device).repeat_interleave(2).expand(len(gain), -1)
    directions = gain[..., None] * torch.eye(2, device=gain.device) / _KEYPOINT_SPREAD
    return Rows(points, directions.flatten(1, 2), (errors * gain).flatten(1), (weights * costs).sum(1))


def floor_rows(posed: Posed) -> Rows:
    """Nothing is under the floor, and most paws are on it. This settles depths that the photo leaves open."""
    points = torch.tensor(PAWS + ABOVE_FLOOR, device=posed.dog.world.device).expand(len(posed.dog.world), -1)
    heights = pick(posed.dog.world, points)[..., 2] - posed.parameters[:, slots.FLOOR, None]
    weights = (heights < 0).float()
    weights[:, : len(PAWS)] = 1
    knee = torch.where(heights > 0, _LIFTED_KNEE, _SUNK_KNEE)
    return robust_rows(points, heights.new_tensor([0, 0, 1]), heights, weights, _FLOOR_SPREAD_M, knee)


class Energy(nn.Module):
    def __init__(self, model: BodyModel, prior: PosePrior) -> None:
        super().__init__()
        self.body = Articulation(model, prior)
        self.priors = Priors(model, prior, self.body.size)
        self.outline = OutlineTerm(model)

    def forward(self, parameters: Tensor, targets: Targets, stage: FitStage) -> tuple[Tensor, Tensor, Tensor]:
        """The cost (B,), with half its gradient (B, F) and half its Gauss-Newton Hessian (B, F, F).

        F counts the leading parameters that are free in this stage.
        """
        posed = self.body(parameters, skin=stage.outline_spread is not None)
        terms = [keypoint_rows(posed, targets)]
        if stage.outline_spread is not None:
            depth = posed.shrink * posed.seen[..., 2] * parameters[:, slots.LOG_SCALE, None].exp()
            terms += self.outline(posed.image, depth, targets, stage.outline_spread)
        floor = floor_rows(posed)
        points, directions = (torch.cat([term[field] for term in terms], 1) for field in range(2))
        by_view, pulls = self.body.image_jacobian(posed, points, directions)
        by_view = nn.functional.pad(by_view, (0, 0, 0, floor.points.shape[1]))
        by_view[:, points.shape[1] :, slots.FLOOR] = -floor.directions[..., 2]
        terms.append(floor)
        by_body = self.body.body_jacobians(
            posed, torch.cat([points, floor.points], 1), torch.cat([pulls, floor.directions], 1)
        )
        jacobian = torch.cat([by_view, *by_body[: None if stage.pose_residuals else -1]], 2)
        residuals = torch.cat([term.residuals for term in terms], 1)

        cost, gradient, hessian = self.priors(parameters)
        cost += _SCALE_COST * parameters[:, slots.LOG_SCALE]
        gradient[:, slots.LOG_SCALE] += _SCALE_COST / 2
        free = jacobian.shape[2]
        return (
            cost + sum(term.cost for term in terms),
            gradient[:, :free] + (residuals[:, None] @ jacobian)[:, 0],
            hessian[:, :free, :free].baddbmm(jacobian.mT, jacobian),
        )
