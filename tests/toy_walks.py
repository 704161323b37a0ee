"""Walks that need no motion capture."""

from functools import cache

import numpy as np

from mmrgbtdog.synth.kennel.gait import scripted_performance
from mmrgbtdog.synth.walks.cycles import find_cycles


@cache
def scripted_cycles():
    return find_cycles([scripted_performance(85, np.random.default_rng(4))])
