"""The silhouette's part of a fit's energy.

Nothing is rasterised. The silhouette enters through distances between its outline and the mesh's rim,
the vertices whose normals are square to the line of sight.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.fit.evidence import Targets
from mmrgbtdog.fit.priors import cauchy
from mmrgbtdog.fit.skinning import pick
from mmrgbtdog.schema import KEYPOINTS

_RIM_VERTICES, _SPILL_ROWS = 768, 96
_OUTLINE_KNEE, _SPILL_KNEE = 1.5, 1.2
_OUTLINE_PIECE = 0.04  # the length of outline that counts as one measurement
_NORMAL_MISMATCH = 0.08  # the distance that equals a unit of difference between two normals
_SPILL_WEIGHT = 0.3


class Rows(NamedTuple):
    """R weighted residuals a dog. Each grows as one point moves in one direction."""

    points: Tensor  # (B, R)
    directions: Tensor  # (B, R, 2) in the image, or (B, R, 3) in the world
    residuals: Tensor  # (B, R)
    cost: Tensor  # (B,)


def robust_rows(
    points: Tensor, directions: Tensor, errors: Tensor, weights: Tensor, spread: float, knee: Tensor | float
) -> Rows:
    costs, trust = cauchy((errors / spread) ** 2, knee)
    gain = (weights * trust).sqrt() / spread
    return Rows(points, directions * gain[..., None], errors * gain, (weights * costs).sum(1))


class OutlineTerm(nn.Module):
    neighbours: Tensor  # (3, V) a triangle round each vertex, as points
    vertex_spacing_m: Tensor  # (V,)

    def __init__(self, model: BodyModel) -> None:
        super().__init__()
        neighbours = _surrounding_triangles(model.faces)
        reach = np.linalg.norm(model.mean_vertices[neighbours] - model.mean_vertices, axis=2).mean(0)
        self.register_buffer("neighbours", torch.from_numpy(neighbours + len(KEYPOINTS)).long())
        self.register_buffer("vertex_spacing_m", torch.from_numpy(reach))

    def forward(self, image: Tensor, depth: Tensor, targets: Targets, spread: float) -> list[Rows]:
        """The outline draws the nearest rim to itself, and rim that spills over it is pushed back in.

        `image` (B, N, 2) and `depth` (B, N) are the points after the perspective divide, in targets' units.
        """
        coordinates = torch.cat([image.mT, depth[:, None]], 1)
        a, b, c = (coordinates.gather(2, ring.expand(len(depth), 3, -1)) for ring in self.neighbours)
        (ux, uy, uz), (vx, vy, vz) = (b - a).unbind(1), (c - a).unbind(1)
        x, y, z = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
        flat = x * x + y * y + 1e-30
        vertices = (z * z / flat).topk(_RIM_VERTICES, largest=False, sorted=False).indices
        normals = (
            torch.stack([pick(x, vertices), pick(y, vertices)], 2) * pick(flat, vertices).rsqrt()[..., None]
        )
        points = vertices + len(KEYPOINTS)
        rim = pick(image, points)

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
        outline = robust_rows(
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
        spill = robust_rows(points, field[:, 1:].mT, spills, pieces, spread, _SPILL_KNEE)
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
