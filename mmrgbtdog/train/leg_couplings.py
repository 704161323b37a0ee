"""Training `LegCouplings`."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import trange

from mmrgbtdog.nets.leg_couplings import LegCouplings
from mmrgbtdog.nets.onnx_export import export_onnx
from mmrgbtdog.predict.tracking.legs.body_frame import PAWS
from mmrgbtdog.predict.tracking.legs.sides import LAGS, PARTNERS
from mmrgbtdog.train.leg_motion import LegMotion
from mmrgbtdog.train.muon import Muon

_CLIPS, _FRAMES, _LEARNING_RATE = 32, 72, 6e-3


def same_order(signs: np.ndarray) -> np.ndarray:
    """What `LegCouplings` should say of (B, T, 6) signs: 1 or -1, and 0 past the clip's end."""
    later = [np.pad(signs, ((0, 0), (0, lag), (0, 0)))[:, lag:] for lag in LAGS]
    return signs[..., None] * np.stack([*later, signs[..., PARTNERS]], -1)


def _margins(network: LegCouplings, motion: LegMotion, clips: int) -> tuple[Tensor, Tensor]:
    """The log odds given to the right answers, and which of them exist."""
    legs, signs = motion.sample(clips, _FRAMES)
    truth = torch.from_numpy(same_order(signs).astype(np.float32))
    return network(torch.from_numpy(legs)) * truth, truth.abs()


def train_leg_couplings(out: Path, training: LegMotion, validation: LegMotion, steps: int) -> np.ndarray:
    """Write the network as ONNX. Gives the percentage of paws' orders that it gets right at each lag."""
    torch.manual_seed(0)
    network = LegCouplings(LAGS, PARTNERS)
    optimiser = Muon(network.parameters(), _LEARNING_RATE, weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min((n + 1) / 30, 1 - n / steps))
    weights = torch.ones(6, 1)
    weights[PAWS] = 3
    for _ in trange(steps, unit="step", disable=None):
        margins, known = _margins(network, training, _CLIPS)
        optimiser.zero_grad()
        (functional.softplus(-margins) * known * weights).mean().backward()
        optimiser.step()
        schedule.step()
    network.half().float().eval()
    export_onnx(
        network, torch.zeros(1, _FRAMES, 6, 2, 2), out, {}, ["odds"], "legs", {0: "batch", 1: "frames"}
    )
    with torch.no_grad():
        margins, known = (each[:, :, PAWS] for each in _margins(network, validation, 16 * _CLIPS))
    return (100 * (margins > 0).sum((0, 1, 2)) / known.sum((0, 1, 2))).numpy()[: len(LAGS)]
