"""The fit's parameters, the dog that they give, and how its points move with them.

A row of parameters holds the view, the pose prior's code, shape coefficients, and each moving joint's
residual from the decoded pose.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.pose_prior import LATENT_SIZE, PosePrior
from mmrgbtdog.fit.skinning import TURNED_JOINTS, Skinned, Skinning, pick, rotation_matrices

# Scale is image units a metre; nearness is the inverse of the camera's distance; the floor is a height.
AZIMUTH, ELEVATION, ROLL, LOG_SCALE, LOG_NEARNESS, SHIFT_X, SHIFT_Y, FLOOR = range(8)
CODE = slice(8, 8 + LATENT_SIZE)
SHAPE, POSE_RESIDUALS = slice(CODE.stop, -3 * len(TURNED_JOINTS)), slice(-3 * len(TURNED_JOINTS), None)


class Posed(NamedTuple):
    """B dogs, N points."""

    parameters: Tensor  # (B, P)
    dog: Skinned
    view: Tensor  # (B, 3, 3) from the world to the camera
    seen: Tensor  # (B, N, 3) in the camera's axes, from the origin
    shrink: Tensor  # (B, N) by perspective
    image: Tensor  # (B, N, 2)


def view_rotation(azimuth: Tensor, elevation: Tensor, roll: Tensor) -> Tensor:
    """(..., 3, 3) from the world to a camera that, at zero angles, faces the dog's nose."""
    facing = azimuth.new_tensor([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])
    x, _, z = torch.eye(3, dtype=azimuth.dtype, device=azimuth.device)
    turns = rotation_matrices(
        torch.stack([roll[..., None] * z, elevation[..., None] * x, azimuth[..., None] * z])
    )
    return turns[0] @ turns[1] @ facing @ turns[2]


class Articulation(nn.Module):
    def __init__(self, model: BodyModel, prior: PosePrior) -> None:
        super().__init__()
        self.prior, self.skinning = prior, Skinning(model)
        self.size = CODE.stop + len(model.shape_basis) + 3 * len(TURNED_JOINTS)

    def forward(self, parameters: Tensor, skin: bool = True) -> Posed:
        """Without `skin`, the keypoints alone."""
        pose, tilt = self.prior(parameters[:, CODE])
        pose[:, 0] = tilt
        pose[:, TURNED_JOINTS] += parameters[:, POSE_RESIDUALS].unflatten(1, (-1, 3))
        dog = self.skinning(pose, parameters[:, SHAPE], skin)
        view = view_rotation(*parameters[:, :LOG_SCALE].unbind(1))
        seen = view @ dog.world.mT
        shrink = 1 / (1 + parameters[:, LOG_NEARNESS, None].exp() * seen[:, 2]).clamp(min=0.2)
        zoom = parameters[:, LOG_SCALE, None].exp() * shrink
        image = zoom[:, None] * seen[:, :2] + parameters[:, SHIFT_X:FLOOR, None]
        return Posed(parameters, dog, view, seen.mT, shrink, image.mT)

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
        """Derivatives of (B, R) points along (B, R, 3) world directions: by code, shape and residuals."""
        by_angle = self.skinning.angle_jacobian(posed.dog, points, directions)
        by_shape = self.skinning.shape_jacobian(posed.dog, points, directions)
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
