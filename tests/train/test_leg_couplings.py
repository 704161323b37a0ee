import numpy as np
import torch

from mmrgbtdog.nets.leg_couplings import LegCouplings
from mmrgbtdog.nets.runtime import OnnxNetwork
from mmrgbtdog.predict.tracking.legs.sides import LAGS, PARTNERS
from mmrgbtdog.synth.kennel.gait import scripted_performance
from mmrgbtdog.train.leg_couplings import same_order, train_leg_couplings
from mmrgbtdog.train.leg_motion import LegMotion


def test_exchanging_two_points_negates_just_their_odds():
    torch.manual_seed(0)
    legs, network = torch.randn(2, 30, 6, 2, 2), LegCouplings(LAGS, PARTNERS).eval()
    signs = np.random.default_rng(0).choice([-1, 1], (2, 30, 6))
    exchanged = torch.where(torch.tensor(signs < 0)[..., None, None], legs.flip(3), legs)
    with torch.no_grad():
        np.testing.assert_allclose(network(exchanged), network(legs).numpy() * same_order(signs), atol=1e-4)


def test_training_writes_a_network_for_clips_of_any_length(tmp_path):
    rng = np.random.default_rng(0)
    motion = LegMotion([scripted_performance(120, rng)], rng)
    right = train_leg_couplings(tmp_path / "legs.onnx", motion, motion, steps=2)
    assert right[0] > 80  # Continuity alone gives this much.
    (odds,) = OnnxNetwork(tmp_path / "legs.onnx")(motion.sample(1, 5)[0])
    assert odds.shape == (1, 5, 6, len(LAGS) + 1)
