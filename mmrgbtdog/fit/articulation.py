"""The fit's parameters, the dog that they give, and how its points move with them.

A row of parameters holds the view, the pose prior's code, shape coefficients, and each moving joint's
residual from the decoded pose. Points are the 48 keypoints and then the vertices.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.motion.prior_file import MOVING_JOINTS
from mmrgbtdog.body.pose_prior import LATENT_SIZE, PosePrior
from mmrgbtdog.schema import JOINTS, KEYPOINTS, PARENTS

# Scale is image units a metre; nearness is the inverse of the camera's distance; the floor is a height.
AZIMUTH, ELEVATION, ROLL, LOG_SCALE, LOG_NEARNESS, SHIFT_X, SHIFT_Y, FLOOR = range(8)
CODE = slice(8, 8 + LATENT_SIZE)
TURNED_JOINTS = [*MOVING_JOINTS, 0]  # in the order of the prior's outputs
SHAPE, POSE_RESIDUALS = slice(CODE.stop, -3 * len(TURNED_JOINTS)), slice(-3 * len(TURNED_JOINTS), None)
# The root stays here, so that the camera, which looks at the origin, looks at the dog's middle.
ROOT_M = (-0.3, 0.0, 0.05)


class Posed(NamedTuple):
    """B dogs, N points."""

    parameters: Tensor  # (B, P)
    pose: Tensor  # (B, 43, 3), with the root's rotation in row 0
    rotations: Tensor  # (B, 43, 3, 3) in the world
    blended: Tensor  # (B, N, 3, 3) each point's mix of its bones' rotations
    world: Tensor  # (B, N, 3)
    view: Tensor  # (B, 3, 3) from the world to the camera
    seen: Tensor  # (B, N, 3) in the camera's axes, from the origin
    shrink: Tensor  # (B, N) by perspective
    image: Tensor  # (B, N, 2)


def pick(values: Tensor, index: Tensor) -> Tensor:
    """`values[b, index[b]]` for each dog b."""
    trailing = values.shape[2:]
    return values.gather(1, index.view(*index.shape, *[1] * len(trailing)).expand(-1, -1, *trailing))


def _rows(table: Tensor, index: Tensor) -> Tensor:
    return table.index_select(0, index.flatten()).unflatten(0, index.shape)


def view_rotation(azimuth: Tensor, elevation: Tensor, roll: Tensor) -> Tensor:
    """(..., 3, 3) from the world to a camera that, at zero angles, faces the dog's nose."""
    facing = azimuth.new_tensor([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])
    x, _, z = torch.eye(3, dtype=azimuth.dtype, device=azimuth.device)
    turns = _rotations(torch.stack([roll[..., None] * z, elevation[..., None] * x, azimuth[..., None] * z]))
    return turns[0] @ turns[1] @ facing @ turns[2]


class Articulation(nn.Module):
    mean_points: Tensor  # (N, 3)
    shape_basis: Tensor  # (N, 3, S)
    weights: Tensor  # (N, 43)
    carried: Tensor  # (N, turned joints): the share of each point that turns with each joint
    lineage: Tensor  # (43, 43): whether the column is the row's joint or an ancestor of it
    parents: Tensor

    def __init__(self, model: BodyModel, prior: PosePrior) -> None:
        super().__init__()
        self.prior = prior
        regressor, lineage = model.keypoint_regressor, np.eye(len(JOINTS))
        for joint, parent in enumerate(PARENTS[1:], start=1):
            lineage[joint] += lineage[parent]
        weights = np.vstack([np.eye(len(JOINTS)), regressor[len(JOINTS) :] @ model.weights, model.weights])
        basis = np.concatenate([regressor @ model.shape_basis, model.shape_basis], axis=1)
        arrays = {
            "mean_points": np.vstack([regressor @ model.mean_vertices, model.mean_vertices]),
            "shape_basis": basis.transpose(1, 2, 0),
            "weights": weights,
            "carried": (weights @ lineage)[:, TURNED_JOINTS],
            "lineage": lineage,
        }
        for name, array in arrays.items():
            self.register_buffer(name, torch.from_numpy(np.ascontiguousarray(array, np.float32)))
        self.register_buffer("parents", torch.tensor([0, *PARENTS[1:]]))
        self.size = CODE.stop + len(basis) + 3 * len(TURNED_JOINTS)

    def forward(self, parameters: Tensor, skin: bool = True) -> Posed:
        """Without `skin`, the keypoints alone."""
        points = slice(None if skin else len(KEYPOINTS))
        change = parameters[:, SHAPE] @ self.shape_basis[points].flatten(0, 1).T
        rest = self.mean_points[points] + change.unflatten(1, (-1, 3))
        pose, tilt = self.prior(parameters[:, CODE])
        pose[:, 0] = tilt
        pose[:, TURNED_JOINTS] += parameters[:, POSE_RESIDUALS].unflatten(1, (-1, 3))
        turns = list(_rotations(pose).unbind(1))
        for joint, parent in enumerate(PARENTS[1:], start=1):
            turns[joint] = torch.bmm(turns[parent], turns[joint])
        rotations = torch.stack(turns, 1)
        shifts = self._shifts(rotations, rest[:, : len(JOINTS), :, None])[..., 0] + rest.new_tensor(ROOT_M)
        # Coordinates first: torch is slow on rows of three.
        moves = torch.cat([rotations, shifts[..., None]], 3).flatten(2).mT @ self.weights[points].T
        moves, (x, y, z) = moves.unflatten(1, (3, 4)), rest.mT.contiguous()[:, :, None].unbind(1)
        world = moves[:, :, 0] * x + moves[:, :, 1] * y + moves[:, :, 2] * z + moves[:, :, 3]
        view = view_rotation(*parameters[:, :LOG_SCALE].unbind(1))
        seen = view @ world
        shrink = 1 / (1 + parameters[:, LOG_NEARNESS, None].exp() * seen[:, 2]).clamp(min=0.2)
        zoom = parameters[:, LOG_SCALE, None].exp() * shrink
        image = zoom[:, None] * seen[:, :2] + parameters[:, SHIFT_X:FLOOR, None]
        blended = moves[:, :, :3].permute(0, 3, 1, 2)
        return Posed(parameters, pose, rotations, blended, world.mT, view, seen.mT, shrink, image.mT)

    def _shifts(self, rotations: Tensor, rest_joints: Tensor) -> Tensor:
        """(B, 43, 3, C): bone j takes a rest point p to `rotations[j] @ p + shifts[j]`."""
        bones = rotations[:, self.parents] @ (rest_joints - rest_joints[:, self.parents])
        return (self.lineage @ bones.flatten(2)).view_as(bones) - rotations @ rest_joints

    def image_jacobian(self, posed: Posed, points: Tensor, directions: Tensor) -> tuple[Tensor, Tensor]:
        """Derivatives of (B, R) points along (B, R, 2) image directions: by the view, and by their places."""
        seen, shrink = pick(posed.seen, points), pick(posed.shrink, points)[..., None]
        scale, nearness = posed.parameters[:, None, LOG_SCALE:SHIFT_X].exp().split(1, dim=2)
        across = scale * shrink * directions
        reach = (across * seen[..., :2]).sum(2, keepdim=True)
        pull = torch.cat([across, -reach * nearness * shrink], 2)
        roll = posed.parameters[:, ROLL]
        zero = torch.zeros_like(roll)
        axes = [
            posed.view[..., 2],
            torch.stack([roll.cos(), roll.sin(), zero], 1),
            torch.stack([zero, zero, zero + 1], 1),
        ]
        turning = torch.linalg.cross(seen, pull) @ torch.stack(axes, 2)
        view = [turning, reach, pull[..., 2:] * seen[..., 2:], directions, torch.zeros_like(reach)]
        return torch.cat(view, 2), pull @ posed.view

    def body_jacobians(self, posed: Posed, points: Tensor, directions: Tensor) -> list[Tensor]:
        """Derivatives of (B, R) points along (B, R, 3) world directions: by code, shape and residuals.

        Exact for joints. A vertex that bones share is turned about each as if it lay at its blended place.
        """
        axes = posed.rotations[:, self.parents]
        axes[:, 0] = torch.eye(3, device=axes.device)
        axes = (axes @ _left_jacobian(posed.pose))[:, TURNED_JOINTS].mT
        moments = torch.linalg.cross(posed.world[:, TURNED_JOINTS, None], axes)
        twists = torch.cat([axes, moments], 3).flatten(1, 2)
        wrenches = torch.cat([torch.linalg.cross(pick(posed.world, points), directions), directions], 2)
        by_angle = wrenches @ twists.mT * _rows(self.carried.repeat_interleave(3, 1), points)

        shifts = self._shifts(posed.rotations, self.shape_basis[None, : len(JOINTS)])
        by_bones = (_rows(self.weights, points) @ shifts.flatten(2)).unflatten(2, (3, -1))
        by_skin = _rows(self.shape_basis, points)
        at_rest = (directions[..., None] * pick(posed.blended, points)).sum(2)
        by_shape = (directions[..., None] * by_bones + at_rest[..., None] * by_skin).sum(2)
        return [by_angle @ self._decoder_jacobian(posed.parameters[:, CODE]), by_shape, by_angle]

    def _decoder_jacobian(self, code: Tensor) -> Tensor:
        """(B, angles, code) forward-mode derivatives of the prior's decoder."""
        jacobian = torch.eye(code.shape[1], dtype=code.dtype, device=code.device)
        for layer in self.prior.decoder:
            if isinstance(layer, nn.Linear):
                jacobian = jacobian @ layer.weight.T
            else:
                gate = code.sigmoid()
                jacobian = jacobian * (gate * (1 + code * (1 - gate)))[:, None]
            code = layer(code)
        scale = nn.functional.pad(self.prior.scale, (0, 3), value=1)
        return ((jacobian + self.prior.decoder_shortcut.weight.T) * scale).mT


def _cross_matrices(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """(..., 3, 3) identities, and the matrices that take the cross product with (..., 3) vectors."""
    identity = torch.eye(3, dtype=vectors.dtype, device=vectors.device).expand(*vectors.shape, 3)
    return identity, torch.linalg.cross(identity, vectors[..., None, :])


def _rotations(vectors: Tensor) -> Tensor:
    """(..., 3, 3) from axis-angles. RoMa's would import torch's compiler, which takes 1.6 s."""
    turns = vectors.norm(dim=-1)[..., None, None] / torch.pi
    identity, skew = _cross_matrices(vectors)
    return identity + turns.sinc() * skew + (turns / 2).sinc() ** 2 / 2 * skew @ skew


def _left_jacobian(vectors: Tensor) -> Tensor:
    """(..., 3, 3) from a small change in (..., 3) axis-angles to the rotation that it adds."""
    angle = vectors.norm(dim=-1)[..., None, None].clamp(min=0.02)
    identity, skew = _cross_matrices(vectors)
    return identity + (1 - angle.cos()) / angle**2 * skew + (angle - angle.sin()) / angle**3 * skew @ skew
