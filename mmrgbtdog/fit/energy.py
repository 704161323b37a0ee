"""What a fit minimises: keypoints, outline, floor and priors, as robust least squares.

Nothing is rasterised. The silhouette enters through distances between its outline and the mesh's rim,
the vertices whose normals are square to the line of sight.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.pose_prior import PosePrior
from mmrgbtdog.fit import articulation as slots
from mmrgbtdog.fit.articulation import Articulation, Posed, pick
from mmrgbtdog.fit.evidence import Targets
from mmrgbtdog.fit.priors import Priors, cauchy
from mmrgbtdog.schema import KEYPOINT_INDEX, KEYPOINTS

PAWS = [KEYPOINT_INDEX[f"{side}_{paw}"] for side in ("left", "right") for paw in ("finger", "toe")]
_ABOVE_FLOOR = [KEYPOINT_INDEX[name] for name in ("left_ankle", "right_ankle", "tail_4", "tail_end", "chin")]
_RIM_VERTICES, _SPILL_ROWS = 768, 96
# Spreads are in units of the root of the silhouette's area. Past _KNEE spreads an error counts ever less.
_KEYPOINT_SPREAD, _LABEL_KNEE, _PREDICTION_KNEE = 0.03, 3.5, 2.0
_OUTLINE_KNEE, _SPILL_KNEE = 1.5, 1.2
_OUTLINE_PIECE = 0.04  # the length of outline that counts as one measurement
_NORMAL_MISMATCH = 0.08  # the distance that equals a unit of difference between two normals
_SPILL_WEIGHT = 0.3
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


class Rows(NamedTuple):
    """R weighted residuals a dog. Each grows as one point moves in one direction."""

    points: Tensor  # (B, R)
    directions: Tensor  # (B, R, 2) in the image, or (B, R, 3) in the world
    residuals: Tensor  # (B, R)
    cost: Tensor  # (B,)


def _robust_rows(
    points: Tensor, directions: Tensor, errors: Tensor, weights: Tensor, spread: float, knee: Tensor | float
) -> Rows:
    costs, trust = cauchy((errors / spread) ** 2, knee)
    gain = (weights * trust).sqrt() / spread
    return Rows(points, directions * gain[..., None], errors * gain, (weights * costs).sum(1))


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
    points = torch.tensor(PAWS + _ABOVE_FLOOR, device=posed.world.device).expand(len(posed.world), -1)
    heights = pick(posed.world, points)[..., 2] - posed.parameters[:, slots.FLOOR, None]
    weights = (heights < 0).float()
    weights[:, : len(PAWS)] = 1
    knee = torch.where(heights > 0, _LIFTED_KNEE, _SUNK_KNEE)
    return _robust_rows(points, heights.new_tensor([0, 0, 1]), heights, weights, _FLOOR_SPREAD_M, knee)


class Energy(nn.Module):
    neighbours: Tensor  # (3, V) a triangle round each vertex, as points
    vertex_spacing_m: Tensor  # (V,)

    def __init__(self, model: BodyModel, prior: PosePrior) -> None:
        super().__init__()
        self.body = Articulation(model, prior)
        self.priors = Priors(model, prior, self.body.size)
        neighbours = _surrounding_triangles(model.faces)
        reach = np.linalg.norm(model.mean_vertices[neighbours] - model.mean_vertices, axis=2).mean(0)
        self.register_buffer("neighbours", torch.from_numpy(neighbours + len(KEYPOINTS)).long())
        self.register_buffer("vertex_spacing_m", torch.from_numpy(reach))

    def forward(self, parameters: Tensor, targets: Targets, stage: FitStage) -> tuple[Tensor, Tensor, Tensor]:
        """The cost (B,), with half its gradient (B, F) and half its Gauss-Newton Hessian (B, F, F).

        F counts the leading parameters that are free in this stage.
        """
        posed = self.body(parameters, skin=stage.outline_spread is not None)
        terms = [keypoint_rows(posed, targets)]
        if stage.outline_spread is not None:
            terms += self.silhouette_rows(posed, targets, stage.outline_spread)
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

    def silhouette_rows(self, posed: Posed, targets: Targets, spread: float) -> list[Rows]:
        """The outline draws the nearest rim to itself, and rim that spills over it is pushed back in."""
        depth = posed.shrink * posed.seen[..., 2] * posed.parameters[:, slots.LOG_SCALE, None].exp()
        # After the perspective divide every line of sight runs along Z.
        coordinates = torch.cat([posed.image.mT, depth[:, None]], 1)
        a, b, c = (coordinates.gather(2, ring.expand(len(depth), 3, -1)) for ring in self.neighbours)
        (ux, uy, uz), (vx, vy, vz) = (b - a).unbind(1), (c - a).unbind(1)
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        flat = x * x + y * y + 1e-30
        vertices = (z * z / flat).topk(_RIM_VERTICES, largest=False, sorted=False).indices
        normals = (
            torch.stack([pick(x, vertices), pick(y, vertices)], 2) * pick(flat, vertices).rsqrt()[..., None]
        )
        points = vertices + len(KEYPOINTS)
        rim = pick(posed.image, points)

        ours = torch.cat([rim, _NORMAL_MISMATCH * normals], 2)
        theirs = torch.cat([targets.outline, _NORMAL_MISMATCH * targets.outline_normals], 2)
        nearest = torch.baddbmm(ours.square().sum(2)[:, None], theirs, ours.mT, alpha=-2).min(2).indices
        gaps = pick(rim, nearest) - targets.outline
        along = (gaps * targets.outline_normals).sum(2, keepdim=True) * targets.outline_normals
        # A near match may slide along the outline; a far one is drawn straight to its point.
        lengths = gaps.norm(dim=2, keepdim=True)
        gaps = torch.lerp(along, gaps, lengths**2 / (lengths**2 + 0.1**2))
        directions = nn.functional.normalize(gaps, dim=2)
        pieces = targets.outline_spacing[:, None] / _OUTLINE_PIECE
        outline = _robust_rows(
            pick(points, nearest), directions, gaps.norm(dim=2), pieces, spread, _OUTLINE_KNEE
        )

        grid = (rim / targets.field_reach[:, None, None])[:, None]
        field = nn.functional.grid_sample(
            targets.distance_field, grid, padding_mode="border", align_corners=False
        )[:, :, 0]
        beyond = (grid[:, 0].abs() - 1).clamp(min=0).norm(dim=2) * targets.field_reach[:, None]
        in_photo = ((rim > targets.frame[:, :1]) & (rim < targets.frame[:, 1:])).all(2)
        spills = (field[:, 0] + beyond).clamp(min=0) * in_photo
        pieces = _SPILL_WEIGHT * self.vertex_spacing_m[vertices] / _OUTLINE_PIECE
        spill = _robust_rows(points, field[:, 1:].mT, spills, pieces, spread, _SPILL_KNEE)
        worst = spill.residuals.topk(_SPILL_ROWS, sorted=False).indices
        points, directions, residuals = (pick(values, worst) for values in spill[:3])
        return [outline, Rows(points, directions, residuals, spill.cost)]


def _surrounding_triangles(faces: np.ndarray) -> np.ndarray:
    """(3, V) three of each vertex's neighbours, evenly spread and anticlockwise."""
    following: list[dict[int, int]] = [{} for _ in range(faces.max() + 1)]
    for a, b, c in faces.tolist():
        following[a][b], following[b][c], following[c][a] = c, a, b
    triangles = []
    for step in following:
        ring = [next(iter(step))]
        while len(ring) < len(step):
            ring.append(step[ring[-1]])
        triangles.append([ring[third * len(ring) // 3] for third in range(3)])
    return np.array(triangles).T.copy()
