"""Which of a pair's two legs is the left, in every frame at once.

From the side, one frame often cannot tell, and the pose model then puts the same leg in front at every
step. A network trained on motion capture gives the odds that two frames have the legs in the same order.
These are the couplings of an Ising chain, whose field is the pose model's own evidence of the sides.
"""

from functools import cache

import numpy as np
from scipy import sparse

from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.predict.tracking.legs.body_frame import PAWS
from mmrgbtdog.predict.tracking.viterbi import cheapest_paths
from mmrgbtdog.zoo import ZOO

LAGS = (1, 2, 3, 4, 6, 8, 12, 16, 24)  # frames
PARTNERS = (1, 2, 5, 4, 5, 2)  # the joint below; for a paw, the other pair's
_FASTEST_FPS = 60  # of the network's training, for a dog at life speed
# Neighbouring frames repeat one mistake, so their odds are tempered: those of a lag count as this much of
# one opinion in all, and the pose model gives a new opinion only after so many seconds.
_LAG_WEIGHT, _OPINION_S = 0.5, 0.25
_GAIT_WEIGHT = 2.5  # dogs trot, rather than pace, more often than in the network's training
_MEAN_FIELD_STEPS = 8


@cache
def _network() -> OnnxNetwork:
    return OnnxNetwork(ZOO / "leg_couplings.onnx", threads=1)


def name_sides(legs: np.ndarray, evidence: np.ndarray, step_s: float) -> np.ndarray:
    """(T, 6) whether each joint's first point is the left one.

    `legs` (T, 6, 2, 2) are in the body's frame, `evidence` (T, 6) is the pose model's log odds for the same
    question, and frames are `step_s` apart.
    """
    couplings, links = _couplings(legs, step_s)
    opinions = evidence * step_s / _OPINION_S
    # A whole leg's evidence bears on its paw.
    for joint in (0, 1, 3, 4):
        opinions[:, joint + 1] += 0.5 * np.tanh(links[:, joint] / 2) * opinions[:, joint]
    beliefs = np.zeros(evidence.shape)
    for paw in PAWS:
        beliefs[:, paw] = _consistent_order(couplings[paw])
        beliefs[:, paw] = _overrule(beliefs[:, paw], couplings[paw], opinions[:, paw])
    # Dogs use few of the possible phases between fore and hind legs. That counts the same however long the
    # clip, so that it cannot turn a pace into a trot. The less certain pair yields first.
    gait = _GAIT_WEIGHT * links[:, PAWS].mean(1) / len(links)
    for paw in sorted(PAWS, key=lambda paw: beliefs[:, paw] @ opinions[:, paw]):
        field = opinions[:, paw] + gait * beliefs[:, PARTNERS[paw]]
        beliefs[:, paw] = _settle(_overrule(beliefs[:, paw], couplings[paw], field), couplings[paw], field)
    for joint in (1, 0, 4, 3):
        field = opinions[:, joint] + links[:, joint] * beliefs[:, joint + 1]
        beliefs[:, joint] = _settle(np.tanh(field / 2), couplings[joint], field)
    return beliefs >= 0


def _couplings(legs: np.ndarray, step_s: float) -> tuple[list[sparse.csr_array], np.ndarray]:
    """For each joint, the symmetric (T, T) weighted log odds; and the (T, 6) log odds with `PARTNERS`."""
    frames, edges = len(legs), []
    # Fast video is read twice: whole, and as interleaved clips at a usual rate.
    for stride in sorted({1, int(np.ceil(0.9 / (_FASTEST_FPS * step_s)))}):
        odds = np.zeros((frames, legs.shape[1], len(LAGS) + 1))
        for start in range(min(stride, frames)):
            odds[start::stride] = _network()(legs[None, start::stride].astype(np.float32))[0][0]
        for place, lag in enumerate(np.multiply(LAGS, stride)):
            first = np.arange(max(frames - lag, 0))
            edges.append((first, first + lag, odds[first, :, place] * _LAG_WEIGHT / lag))
    earlier, later, weights = map(np.concatenate, zip(*edges, strict=True))
    ends = np.r_[earlier, later], np.r_[later, earlier]
    return [sparse.csr_array((np.tile(each, 2), ends), (frames, frames)) for each in weights.T], odds[..., -1]


def _consistent_order(couplings: sparse.csr_array) -> np.ndarray:
    """(T,) beliefs from -1 to 1 that suit the couplings, up to one sign for the whole clip."""
    beliefs = np.zeros(couplings.shape[0])
    for frame, (start, stop) in enumerate(zip(couplings.indptr, couplings.indptr[1:], strict=False)):
        beliefs[frame] = 1 if couplings.data[start:stop] @ beliefs[couplings.indices[start:stop]] >= 0 else -1
    for _ in beliefs:
        beliefs = _settle(beliefs, couplings, 0)
        costs = _exchange_costs(beliefs, couplings)
        if costs.min() > -0.1:
            break
        beliefs[costs.argmin() :] *= -1
    return beliefs


def _exchange_costs(beliefs: np.ndarray, couplings: sparse.csr_array) -> np.ndarray:
    """(T,) the cost of exchanging the legs from each frame on: all the couplings that span that point."""
    forward = sparse.triu(couplings, format="csr")
    return np.r_[0, np.cumsum(beliefs * (forward @ beliefs - forward.T @ beliefs))[:-1]]


def _overrule(beliefs: np.ndarray, couplings: sparse.csr_array, field: np.ndarray) -> np.ndarray:
    """Exchange the legs over the stretches where the field outweighs the couplings at their ends."""
    costs = np.outer(beliefs * field, (0, 1))
    step_costs = _exchange_costs(beliefs, couplings).clip(0)[:, None, None] * (1 - np.eye(2))
    return beliefs * (1 - 2 * cheapest_paths(costs[:, None], step_costs[:, None])[:, 0])


def _settle(beliefs: np.ndarray, couplings: sparse.csr_array, field: np.ndarray | float) -> np.ndarray:
    """Damped mean-field updates, which mend single frames."""
    for _ in range(_MEAN_FIELD_STEPS):
        beliefs = (beliefs + np.tanh((field + couplings @ beliefs) / 2)) / 2
    return beliefs
