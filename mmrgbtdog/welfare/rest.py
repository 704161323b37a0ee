"""Rest: spells in which the dog is in view and its pixels are still, whatever its posture."""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import binary_propagation, uniform_filter1d

from mmrgbtdog.welfare.measures import Interval
from mmrgbtdog.welfare.settings import Settings
from mmrgbtdog.welfare.smoothing import SAMPLE_S

MOTION_STEP_S = 0.2  # between the two pictures that a frame's `motion` compares
_TWITCH_SHARE = 1 / 3  # of the time round it: many twitches together are fidgeting


def is_still(motion: np.ndarray, travelling: np.ndarray, settings: Settings) -> np.ndarray:
    """Whether each sample of a dog in view is still. Where `motion` is NaN, `travelling` alone decides."""
    stirs = (motion > settings.still_share) | travelling
    width = 2 * round(settings.longest_twitch_s / _TWITCH_SHARE / SAMPLE_S / 2) + 1
    lasting = uniform_filter1d(stirs.astype(float), width, mode="constant") > _TWITCH_SHARE
    return ~binary_propagation(stirs & lasting, mask=stirs)


def rest_spells(still: Iterable[Interval], settings: Settings) -> list[Interval]:
    """Those of the `still` spells that are long enough."""
    return [spell for spell in still if spell.end_s - spell.start_s >= settings.shortest_rest_s - 1e-3]
