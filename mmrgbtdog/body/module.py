"""The RGBT-Dog model for torch: batched and differentiable."""

from typing import NamedTuple

import roma
import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel, load_body_model
from mmrgbtdog.schema import JOINTS, PARENTS


class PosedDogs(NamedTuple):
    vertices: Tensor  # (B, V, 3)
    keypoints: Tensor  # (B, 48, 3): the joints by forward kinematics, then the landmarks
    rest_vertices: Tensor  # (B, V, 3)
    texels: Tensor | None  # (B, T, 3), when texture coefficients were given


class DogModel(nn.Module):
    """The paper's Q(shape, texture, pose, root rotation, translation), with `kinematics`' conventions."""

    faces: Tensor
    mean_vertices: Tensor
    shape_basis: Tensor
    mean_texels: Tensor
    texture_basis: Tensor
    keypoint_regressor: Tensor
    weights: Tensor

    def __init__(self, model: BodyModel | None = None) -> None:
        super().__init__()
        model = model or load_body_model()
        for name in DogModel.__annotations__:
            self.register_buffer(name, torch.tensor(getattr(model, name)), persistent=False)

    def forward(
        self,
        shape: Tensor,
        pose: Tensor,
        root_rotation: Tensor | None = None,
        translation: Tensor | None = None,
        texture: Tensor | None = None,
    ) -> PosedDogs:
        """`pose` is (B, 43, 3); `shape` and `texture` hold any number of leading coefficients, (B, n)."""
        rest = self.rest_vertices(shape)
        vertices, keypoints = self.pose(rest, pose, root_rotation, translation)
        return PosedDogs(vertices, keypoints, rest, None if texture is None else self.texels(texture))

    def rest_vertices(self, shape: Tensor) -> Tensor:
        return self.mean_vertices + torch.tensordot(shape, self.shape_basis[: shape.shape[1]], 1)

    def texels(self, texture: Tensor) -> Tensor:
        return (self.mean_texels + torch.tensordot(texture, self.texture_basis[: texture.shape[1]], 1)).clamp(
            0, 1
        )

    def pose(
        self,
        rest: Tensor,
        pose: Tensor,
        root_rotation: Tensor | None = None,
        translation: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """Vertices (B, V, 3) and keypoints (B, 48, 3) of any rest vertices (B, V, 3), posed."""
        rest_joints = self.keypoint_regressor[: len(JOINTS)] @ rest
        bones = (rest_joints - rest_joints[:, PARENTS])[..., None].unbind(1)
        local = roma.rotvec_to_rotmat(pose).unbind(1)
        turns, places = [local[0]], [rest_joints[:, 0, :, None]]
        if root_rotation is not None:
            root = roma.rotvec_to_rotmat(root_rotation)
            turns, places = [root @ turns[0]], [root @ places[0]]
        if translation is not None:
            places = [places[0] + translation[..., None]]
        for joint, parent in enumerate(PARENTS[1:], start=1):
            turns.append(turns[parent] @ local[joint])
            places.append(places[parent] + turns[parent] @ bones[joint])
        rotations, joints = torch.stack(turns, 1), torch.stack(places, 1)
        shifts = (joints - rotations @ rest_joints[..., None])[..., 0]
        blended = (self.weights @ rotations.flatten(2)).unflatten(2, (3, 3))
        vertices = (blended * rest[:, :, None]).sum(3) + self.weights @ shifts
        return vertices, torch.cat([joints[..., 0], self.keypoint_regressor[len(JOINTS) :] @ vertices], 1)
