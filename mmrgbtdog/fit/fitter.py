"""From evidence to fits: many initialisations, fewer at each stage."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor

from mmrgbtdog.body.model import BodyModel, load_body_model
from mmrgbtdog.body.pose_prior import PosePrior
from mmrgbtdog.camera import Camera
from mmrgbtdog.fit import articulation as slots
from mmrgbtdog.fit.energy import Energy, FitStage
from mmrgbtdog.fit.evidence import Evidence, Targets
from mmrgbtdog.fit.initialisation import Initialiser
from mmrgbtdog.fit.result import Fit
from mmrgbtdog.fit.skinning import ROOT_M, pick
from mmrgbtdog.fit.solver import minimise
from mmrgbtdog.nets.device import choose_device

BATCH_DOGS = 8  # on a CPU, more only spills out of the cache
INITIALISATIONS = 8
STAGES = (
    FitStage(steps=6, outline_spread=None, pose_residuals=False, survivors=4),
    FitStage(steps=5, outline_spread=0.05, pose_residuals=False, survivors=2),
    FitStage(steps=6, outline_spread=0.03, pose_residuals=True, survivors=1),
    FitStage(steps=14, outline_spread=0.02, pose_residuals=True, survivors=1),
)
_PAW_THICKNESS_M = 0.012  # under the toe joints


class Fitter:
    """`Fitter()(dogs)` fits them a batch at a time. No dog's fit depends on the others."""

    def __init__(self, model: BodyModel | None = None, device: str | None = None) -> None:
        self.model, self.device = model or load_body_model(), choose_device(device)
        self.energy = Energy(self.model, PosePrior.load())
        self.initialiser = Initialiser(self.model, self.energy).to(self.device)
        self.energy.to(self.device)

    def __call__(self, dogs: Sequence[Evidence], batch: int = BATCH_DOGS) -> list[Fit]:
        return [fit for start in range(0, len(dogs), batch) for fit in self._fit(dogs[start : start + batch])]

    @torch.inference_mode()
    def _fit(self, dogs: Sequence[Evidence]) -> list[Fit]:
        targets = Targets.of(dogs, self.device)
        hypotheses = self.initialiser(targets, INITIALISATIONS)
        for stage in STAGES:
            energy = partial(self.energy, targets=targets.repeated(hypotheses.shape[1]), stage=stage)
            parameters, costs = minimise(
                energy, hypotheses.flatten(0, 1), self.energy.priors.spread, stage.steps
            )
            best = costs.view(len(dogs), -1).topk(stage.survivors, largest=False).indices
            hypotheses = pick(parameters.view_as(hypotheses), best)
        return self._in_photo(hypotheses[:, 0], targets, dogs)

    def _in_photo(self, parameters: Tensor, targets: Targets, dogs: Sequence[Evidence]) -> list[Fit]:
        """Move the floor to z = 0, and the view into the project's camera and the photo's pixels."""
        posed, costs = self.energy.body(parameters, skin=False), self.energy.priors(parameters)[0]
        columns = (parameters, posed.dog.pose, posed.view, costs, targets.origin_px, targets.unit_px)
        fits = []
        for dog, row, pose, view, cost, origin_px, unit_px in zip(
            dogs, *(column.double().cpu().numpy() for column in columns), strict=True
        ):
            rest = self.model.rest_vertices(row[slots.SHAPE])
            root_rotation, pose[0] = pose[0].copy(), 0
            lift_m = np.array([0, 0, _PAW_THICKNESS_M - row[slots.FLOOR]])
            root_m = Rotation.from_rotvec(root_rotation).apply(self.model.rest_joints(rest)[0])
            distance_m = np.exp(-row[slots.LOG_NEARNESS])
            focal_px = unit_px * np.exp(row[slots.LOG_SCALE]) * distance_m
            cx, cy = origin_px + unit_px * row[slots.SHIFT_X : slots.FLOOR]
            height, width = dog.silhouette.shape
            camera = Camera(
                width, height, focal_px, focal_px, cx, cy, view, (0, 0, distance_m) - view @ lift_m
            )
            translation_m = ROOT_M + lift_m - root_m
            fits.append(
                Fit(row[slots.SHAPE], rest, pose, root_rotation, translation_m, float(cost), camera, dog)
            )
        return fits
