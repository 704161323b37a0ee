"""The body model's points in a batch of poses, and their analytic Jacobians by joint angles and shape.

Points are the 48 keypoints and then the vertices.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.motion.prior_file import MOVING_JOINTS
from mmrgbtdog.schema import JOINTS, KEYPOINTS, PARENTS

TURNED_JOINTS = [*MOVING_JOINTS, 0]  # in the order of the pose prior's outputs
# The root stays here, so that the origin is the dog's middle.
ROOT_M = (-0.3, 0.0, 0.05)


class Skinned(NamedTuple):
    """B dogs, N points."""

    pose: Tensor  # (B, 43, 3), with the root's rotation in row 0
    rotations: Tensor  # (B, 43, 3, 3) in the world
    blended: Tensor  # (B, N, 3, 3) each point's mix of its bones' rotations
    world: Tensor  # (B, N, 3)


def pick(values: Tensor, index: Tensor) -> Tensor:
    """`values[b, index[b]]` for each dog b."""
    trailing = values.shape[2:]
    return values.gather(1, index.view(*index.shape, *[1] * len(trailing)).expand(-1, -1, *trailing))


def _rows(table: Tensor, index: Tensor) -> Tensor:
    return table.index_select(0, index.flatten()).unflatten(0, index.shape)


class Skinning(nn.Module):
    mean_points: Tensor  # (N, 3)
    shape_basis: Tensor  # (N, 3, S)
    weights: Tensor  # (N, 43)
    carried: Tensor  # (N, turned joints): the share of each point that turns with each joint
    lineage: Tensor  # (43, 43): whether the column is the row's joint or an ancestor of it
    parents: Tensor

    def __init__(self, model: BodyModel) -> None:
        super().__init__()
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

    def forward(self, pose: Tensor, shape: Tensor, skin: bool = True) -> Skinned:
        """`pose` is (B, 43, 3) and `shape` (B, S). Without `skin`, the keypoints alone."""
        points = slice(None if skin else len(KEYPOINTS))
        change = shape @ self.shape_basis[points].flatten(0, 1).T
        rest = self.mean_points[points] + change.unflatten(1, (-1, 3))
        turns = list(rotation_matrices(pose).unbind(1))
        for joint, parent in enumerate(PARENTS[1:], start=1):
            turns[joint] = torch.bmm(turns[parent], turns[joint])
        rotations = torch.stack(turns, 1)
        shifts = self._shifts(rotations, rest[:, : len(JOINTS), :, None])[..., 0] + rest.new_tensor(ROOT_M)
        # Coordinates first: torch is slow on rows of three.
        moves = torch.cat([rotations, shifts[..., None]], 3).flatten(2).mT @ self.weights[points].T
        moves, (x, y, z) = moves.unflatten(1, (3, 4)), rest.mT.contiguous()[:, :, None].unbind(1)
        world = moves[:, :, 0] * x + moves[:, :, 1] * y + moves[:, :, 2] * z + moves[:, :, 3]
        return Skinned(pose, rotations, moves[:, :, :3].permute(0, 3, 1, 2), world.mT)

    def _shifts(self, rotations: Tensor, rest_joints: Tensor) -> Tensor:
        """(B, 43, 3, C): bone j takes a rest point p to `rotations[j] @ p + shifts[j]`."""
        bones = rotations[:, self.parents] @ (rest_joints - rest_joints[:, self.parents])
        return (self.lineage @ bones.flatten(2)).view_as(bones) - rotations @ rest_joints

    def angle_jacobian(self, dog: Skinned, points: Tensor, directions: Tensor) -> Tensor:
        """Derivatives of (B, R) points along (B, R, 3) directions, by the angles of `TURNED_JOINTS`.

        Exact for joints. A vertex that bones share is turned about each as if it lay at its blended place.
        """
        axes = dog.rotations[:, self.parents]
        axes[:, 0] = torch.eye(3, device=axes.device)
        axes = (axes @ _left_jacobian(dog.pose))[:, TURNED_JOINTS].mT
        moments = torch.linalg.cross(dog.world[:, TURNED_JOINTS, None], axes)
        twists = torch.cat([axes, moments], 3).flatten(1, 2)
        wrenches = torch.cat([torch.linalg.cross(pick(dog.world, points), directions), directions], 2)
        return wrenches @ twists.mT * _rows(self.carried.repeat_interleave(3, 1), points)

    def shape_jacobian(self, dog: Skinned, points: Tensor, directions: Tensor) -> Tensor:
        """The same by the shape coefficients."""
        shifts = self._shifts(dog.rotations, self.shape_basis[None, : len(JOINTS)])
        by_bones = (_rows(self.weights, points) @ shifts.flatten(2)).unflatten(2, (3, -1))
        by_skin = _rows(self.shape_basis, points)
        at_rest = (directions[..., None] * pick(dog.blended, points)).sum(2)
        return (directions[..., None] * by_bones + at_rest[..., None] * by_skin).sum(2)


def _cross_matrices(vectors: Tensor) -> tuple[Tensor, Tensor]:
    """(..., 3, 3) identities, and the matrices that take the cross product with (..., 3) vectors."""
    identity = torch.eye(3, dtype=vectors.dtype, device=vectors.device).expand(*vectors.shape, 3)
    return identity, torch.linalg.cross(identity, vectors[..., None, :])


def rotation_matrices(vectors: Tensor) -> Tensor:
    """(..., 3, 3) from axis-angles. RoMa's would import torch's compiler, which takes 1.6 s."""
    turns = vectors.norm(dim=-1)[..., None, None] / torch.pi
    identity, skew = _cross_matrices(vectors)
    return identity + turns.sinc() * skew + (turns / 2).sinc() ** 2 / 2 * skew @ skew


def _left_jacobian(vectors: Tensor) -> Tensor:
    """(..., 3, 3) from a small change in (..., 3) axis-angles to the rotation that it adds."""
    angle = vectors.norm(dim=-1)[..., None, None].clamp(min=0.02)
    identity, skew = _cross_matrices(vectors)
    return identity + (1 - angle.cos()) / angle**2 * skew + (angle - angle.sin()) / angle**3 * skew @ skew
