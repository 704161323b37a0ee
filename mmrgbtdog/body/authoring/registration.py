"""Fit the model to a reference mesh, and carry the reference's shape back to our topology and rest pose."""

from dataclasses import dataclass

import numpy as np
import torch
import trimesh
from scipy.spatial import KDTree
from torch import Tensor

from mmrgbtdog.body.authoring.references import Reference
from mmrgbtdog.body.authoring.rig import diffuse
from mmrgbtdog.body.authoring.spaces import template_of
from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.module import DogModel
from mmrgbtdog.body.normals import vertex_normals
from mmrgbtdog.schema import JOINT_MIRROR, JOINTS, KEYPOINT_INDEX

_SAMPLES = 5000
_FACING = 0.03  # points match by place and by normal, so a thin part is not matched to its far side
_HINT_STEPS, _SURFACE_STEPS, _DETAIL_STEPS = 80, 200, 100
_DETAIL_REACH_M = 0.03


@dataclass(frozen=True)
class Registration:
    rest_vertices: np.ndarray  # (V, 3) at the model's size
    vertices: np.ndarray  # (V, 3) posed and scaled onto the reference
    body_length: float  # in the reference's units


def register(
    model: BodyModel, reference: Reference, coefficients: int, posed: bool = True, detail: bool = False
) -> Registration:
    """Fit size, place, the first `coefficients` of the shape and, if `posed`, a symmetric pose.

    With `detail`, smooth symmetric offsets then take the rest shape beyond the shape space.
    """
    dog, target = DogModel(model), _Target(reference, model)
    # The mean's ears are half folded and would be pressed into the skull; pricked ones find their match.
    start = model.exemplar_shapes[model.exemplar_breeds == "german_shepherd", :coefficients].mean(0)
    shape, pose = torch.tensor(start[None]), torch.zeros(1, len(JOINTS), 3)
    log_scale, place, push = torch.zeros(1), torch.zeros(3), torch.zeros_like(dog.mean_vertices)
    rates = ((shape, 0.06), (pose, 0.02 * posed), (log_scale, 0.01), (place, 0.01), (push, 0.001))
    optimiser = torch.optim.Adam([{"params": [value.requires_grad_()], "lr": rate} for value, rate in rates])
    steps = _HINT_STEPS + _SURFACE_STEPS + detail * _DETAIL_STEPS
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.1, steps)
    if detail:
        blur = torch.tensor(diffuse(template_of(model), np.eye(len(push)), _DETAIL_REACH_M)).float()
    hinted = [KEYPOINT_INDEX[name] for name in reference.hints]
    hints, flip = torch.tensor(np.array([*reference.hints.values()])).float(), torch.tensor([1, -1, 1])
    for step in range(steps):
        rest = dog.rest_vertices(shape)
        if step >= _HINT_STEPS + _SURFACE_STEPS:
            rest = rest + blur @ (push + push[model.vertex_mirror] * flip)
        posed_dog = dog.pose(rest, (pose - pose[:, JOINT_MIRROR] * flip) / 2)
        vertices, keypoints = (points[0] * log_scale.exp() + place for points in posed_dog)
        loss = 3e-6 * shape.square().sum() + 1e-4 * pose.square().sum() + 0.3 * push.square().mean()
        loss += (1 if step < _HINT_STEPS else 0.06) * (keypoints[hinted] - hints).square().sum(1).mean()
        if step >= _HINT_STEPS:
            loss += target.loss(vertices, rematch=step % 10 == 0)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    rest_vertices = rest[0].detach().numpy()
    body_length = model.body_length_m(rest_vertices) * log_scale.exp().item()
    return Registration(rest_vertices, vertices.detach().numpy(), body_length)


class _Target:
    """Squared distances between the two surfaces, both ways, mostly along the reference's normals."""

    def __init__(self, reference: Reference, model: BodyModel) -> None:
        points, faces = trimesh.sample.sample_surface(reference.surface, _SAMPLES, seed=0)
        normals = reference.surface.face_normals[faces]
        self._tree, self._faces = KDTree(np.c_[points, _FACING * normals]), model.faces
        self._points, self._normals = torch.tensor(points).float(), torch.tensor(normals).float()

    def loss(self, vertices: Tensor, rematch: bool) -> Tensor:
        if rematch:
            ours = vertices.detach().numpy()
            ours = np.c_[ours, _FACING * vertex_normals(ours, self._faces)]
            self._ours = np.r_[np.arange(len(ours)), KDTree(ours).query(self._tree.data)[1]]
            self._theirs = np.r_[self._tree.query(ours)[1], np.arange(_SAMPLES)]
        gaps = vertices[self._ours] - self._points[self._theirs]
        return ((gaps * self._normals[self._theirs]).sum(1).square() + 0.15 * gaps.square().sum(1)).mean()


def surface_distances(first: trimesh.Trimesh, second: trimesh.Trimesh, count: int = 2000) -> np.ndarray:
    """Exact distances to the other surface from `count` points spread by area over each: (2, count)."""
    return np.array(
        [
            trimesh.proximity.closest_point(other, trimesh.sample.sample_surface(own, count, seed=1)[0])[1]
            for own, other in ((first, second), (second, first))
        ]
    )
