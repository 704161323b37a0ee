"""The SSVM of `best`, which chooses between two headings. It is learnt on clouds new to the hourglass."""

from collections.abc import Sequence

import numpy as np

from mmrgbtdog.depth.best.grid import DOG
from mmrgbtdog.depth.best.hourglass import Network, predict_clouds
from mmrgbtdog.depth.best.proposals import propose_bodies
from mmrgbtdog.depth.ssvm.candidates import WHOLE_BODY, Choice
from mmrgbtdog.depth.ssvm.detector import Ranker
from mmrgbtdog.depth.ssvm.larank import Discriminant
from mmrgbtdog.depth.training import MIN_FRAMES, TrainingSettings, choice_pattern, train_ranker
from mmrgbtdog.errors import InputError
from mmrgbtdog.synth.kennel.truth import SEGMENT_JOINTS
from mmrgbtdog.train.kennel.examples import Example


def true_segments(example: Example) -> np.ndarray:
    """(7, 2, 2) pixels, NaN for hidden parts."""
    return np.where(
        example.seen[:, None, None], example.cloud.project(example.joints_m[SEGMENT_JOINTS]), np.nan
    )


def train_body_ranker(network: Network, examples: Sequence[Example], settings: TrainingSettings) -> Ranker:
    dogs = [example for example in examples if example.kind == DOG and example.seen.any()]
    if len(dogs) < MIN_FRAMES:
        raise InputError(f"{len(dogs)} dogs are too few to train the SSVM. Make more clouds for ranking.")
    clouds = [dog.cloud for dog in dogs]
    unaligned = predict_clouds(network, clouds)
    bodies = propose_bodies(network, clouds, unaligned, unaligned.sizes_m)
    patterns = (
        choice_pattern(
            Choice(WHOLE_BODY, range(7), dog.cloud.project(skeletons_m), features), true_segments(dog)
        )
        for dog, skeletons_m, features in zip(dogs, bodies.skeletons_m, bodies.features, strict=True)
    )
    if decisive := list(filter(None, patterns)):
        return train_ranker(decisive, settings)
    # No option was ever the better, so all score alike and the first is taken.
    zeros = np.zeros(bodies.features.shape[-1], np.float32)
    return Ranker(zeros, zeros, Discriminant(zeros[None], zeros[:1]))
