"""From windows of evidence to their parameters, in stages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from mmrgbtdog.body.model import BodyModel
from mmrgbtdog.body.motion.motion_prior import load_motion_prior
from mmrgbtdog.fit.clip import parameters as slots
from mmrgbtdog.fit.clip.banded import minimise_windows
from mmrgbtdog.fit.clip.energy import USUAL_FOCAL, ClipEnergy, ClipStage, Outlines
from mmrgbtdog.fit.clip.initialisation import ClipInitialiser
from mmrgbtdog.fit.clip.window import Window

# From the side, a tail that swings left looks like one that swings right. It first follows the prior, which
# ties it to the stride.
STAGES = (
    ClipStage(steps=4, sliding_m_s=None, shared=False, tail_weight=0.01),
    ClipStage(steps=4, sliding_m_s=None, shared=True, outlines=True, tail_weight=0.1),
    ClipStage(steps=6, sliding_m_s=0.25, shared=True, outlines=True),
    ClipStage(steps=5, sliding_m_s=0.05, shared=False),
)
_RIGID_SPREADS, _CODE_SPREAD, _FOCAL_SPREAD = (1, 0.5, 0.5, 3, 3, 1, 3, 3, 1, 0.5), 0.5, 0.05
_STRIDE_S, _STRIDING_SHARES = 0.3, (0.08, 0.2, 0.8, 0.95)
_BELT_M_S, _BELT_SHARE = 0.25, 0.7


def tripod_cameras(windows: Sequence[Window], frames: Sequence[np.ndarray]) -> dict[int | None, np.ndarray]:
    """The mean (6,) camera of each tripod. Only its tilt and its height mean the same in every window."""
    cameras = defaultdict(list)
    for window, own in zip(windows, frames, strict=True):
        if window.flow.tripod is not None:
            cameras[window.flow.tripod].append(np.column_stack([own[:, slots.CAMERA], window.weights.sum(1)]))
    joined = {tripod: np.vstack(rows) for tripod, rows in cameras.items()}
    return {tripod: np.average(rows[:, :-1], 0, rows[:, -1]) for tripod, rows in joined.items()}


class ClipFitter:
    def __init__(self, model: BodyModel) -> None:
        self.energy = energy = ClipEnergy(model, load_motion_prior())
        self._initialiser = ClipInitialiser(energy.skinning, energy.prior)
        self._spreads = (
            np.r_[_RIGID_SPREADS, np.full(len(energy.prior.pose_basis), _CODE_SPREAD)],
            np.r_[_FOCAL_SPREAD, np.ones(len(model.shape_basis))],
        )

    @torch.inference_mode()
    def __call__(
        self,
        windows: Sequence[Window],
        outlines: Sequence[Outlines | None] = (),
        shared: np.ndarray | None = None,
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Each window's (T, D) parameters, and the shared ones, which are fitted unless they are given."""
        stages: Sequence[ClipStage] = STAGES
        if shared is None:
            shared = np.r_[USUAL_FOCAL, np.zeros(len(self.energy.model.shape_basis))]
        else:
            stages = tuple(replace(stage, shared=False, outlines=False) for stage in STAGES)
        frames = [self._initialiser(window, shared[slots.FOCAL]) for window in windows]
        for number, stage in enumerate(stages):
            if stage.sliding_m_s is not None:
                agreed = tripod_cameras(windows, frames)
                for window in windows:
                    if (
                        window.mounting is None
                        and sum(each.flow.tripod == window.flow.tripod for each in windows) > 1
                    ):
                        window.mounting = agreed.get(window.flow.tripod)
            for window, own in zip(windows, frames, strict=True):
                if number:
                    self._read_paws(window, own, shared)
                if stage.sliding_m_s is not None:
                    window.on_treadmill |= self._on_treadmill(window, own, shared)
            energies = [
                partial(self.energy, window=window, stage=stage, outlines=its)
                for window, its in zip(windows, outlines or [None] * len(windows), strict=True)
            ]
            frames, shared = minimise_windows(energies, frames, shared, self._spreads, stage.steps)
        return frames, shared

    def _read_paws(self, window: Window, frames: np.ndarray, shared: np.ndarray) -> None:
        prior, features = self.energy.prior, self.energy.paw_features(window.time_s, frames, shared)
        window.contacts, window.stride_poses = prior.contacts(features), prior.stride_poses(features)
        # A dog strides when three or more of its paws are often in the air.
        lifted = np.sort(1 - window.smooth(window.contacts, _STRIDE_S), 1)[:, 1]
        window.striding = np.interp(lifted, _STRIDING_SHARES, (0, 1, 1, 0))

    def _on_treadmill(self, window: Window, frames: np.ndarray, shared: np.ndarray) -> bool:
        """Whether planted paws go back while the body stays."""
        planted = window.planted > 0.5
        if not planted.any():
            return False
        ahead = np.exp(-1j * frames[1:, slots.HEADING, None]) * window.slopes[:, 1:]
        paws = (np.diff(self.energy.soles_m(frames, shared) @ (1, 1j, 0), axis=0) * ahead).real
        body = (np.diff(frames[:, None, slots.PLACE_M] @ (1, 1j, 0), axis=0) * ahead).real
        sliding, walking = -np.median(paws[planted]), np.median((body - paws)[planted])
        return bool(walking > _BELT_M_S and sliding > _BELT_SHARE * walking)
