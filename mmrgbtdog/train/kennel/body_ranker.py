"""The two SSVMs of `best`, for bodies and for tips, learnt on clouds that the hourglass never saw."""

from collections.abc import Sequence

import numpy as np

from mmrgbtdog.depth.best.clouds import Example
from mmrgbtdog.depth.best.grid import DOG
from mmrgbtdog.depth.best.hourglass import Network, predict_clouds
from mmrgbtdog.depth.best.proposals import propose_bodies, propose_parts
from mmrgbtdog.depth.ssvm.candidates import TIP, WHOLE_BODY, Choice
from mmrgbtdog.depth.ssvm.detector import Ranker
from mmrgbtdog.depth.ssvm.larank import Discriminant
from mmrgbtdog.depth.training import MIN_FRAMES, TrainingSettings, choice_pattern, train_ranker
from mmrgbtdog.errors import InputError
from mmrgbtdog.synth.kennel.truth import SEGMENT_JOINTS


def true_segments(example: Example) -> np.ndarray:
    """(7, 2, 2) pixels, NaN for hidden parts."""
    return np.where(
        example.seen[:, None, None], example.cloud.project(example.joints_m[SEGMENT_JOINTS]), np.nan
    )


def train_rankers(
    network: Network, examples: Sequence[Example], settings: TrainingSettings
) -> dict[str, Ranker]:
    dogs = [example for example in examples if example.kind == DOG and example.seen.any()]
    if len(dogs) < MIN_FRAMES:
        raise InputError(f"{len(dogs)} dogs are too few to train the SSVMs. Make more clouds for ranking.")
    clouds, truths = [dog.cloud for dog in dogs], list(map(true_segments, dogs))

    def learn(choices: Sequence[tuple[Choice, np.ndarray]]) -> Ranker:
        patterns = list(filter(None, (choice_pattern(*pair) for pair in choices)))
        if not patterns:  # no option was ever the better, so all score alike and the first is taken
            zeros = np.zeros(choices[0][0].features.shape[1], np.float32)
            return Ranker(zeros, zeros, Discriminant(zeros[None], zeros[:1]))
        return train_ranker(patterns, settings)

    unaligned = predict_clouds(network, clouds)
    bodies = propose_bodies(network, clouds, unaligned, unaligned.sizes_m)
    body = learn(
        [
            (Choice(WHOLE_BODY, range(7), cloud.project(skeletons_m), features), truth)
            for cloud, skeletons_m, features, truth in zip(
                clouds, bodies.skeletons_m, bodies.features, truths, strict=True
            )
        ]
    )
    first = bodies.chosen(body.scores(bodies.features).argmax(axis=1))
    parts = propose_parts(network, clouds, first, np.array([dog.tips_m for dog in dogs]))
    options_m = np.stack(np.broadcast_arrays(parts.skeletons_m[:, 1:, :1], parts.tips_m), axis=3)
    tip = learn(
        [
            (Choice(TIP, [part], cloud.project(options[part - 1, :, None]), features[part - 1]), truth)
            for cloud, options, features, truth in zip(clouds, options_m, parts.features, truths, strict=True)
            for part in np.flatnonzero(np.isfinite(truth[1:, 0, 0])) + 1
        ]
    )
    return {WHOLE_BODY: body, TIP: tip}
