"""Dogs of known shape, pose and camera, with the evidence that a perfect labeller would give."""

from dataclasses import replace

import numpy as np

from mmrgbtdog import schema
from mmrgbtdog.body.model import load_body_model
from mmrgbtdog.body.pose_sampler import PoseSampler
from mmrgbtdog.body.sampling import sample_shape
from mmrgbtdog.camera import Camera
from mmrgbtdog.fit.evidence import Evidence
from mmrgbtdog.fit.result import Fit
from mmrgbtdog.metrics.pck import PCK_KEYPOINTS


def true_dog(posture="stand", azimuth_deg=60, seed=0, window=(0, 0, 200, 160)):
    """The truth as a `Fit`, seen through a `window` of a 200 x 160 photo."""
    model, rng = load_body_model(), np.random.default_rng(seed)
    shape, stance = sample_shape(model, rng)[1], PoseSampler().sample(rng, posture)
    rest = model.rest_vertices(shape)
    middle = model.pose(rest, stance.pose, stance.root_rotation).vertices.mean(0)
    azimuth = np.radians(azimuth_deg)
    position = middle + 2.5 * np.array([np.cos(azimuth), np.sin(azimuth), 0.3])
    camera = Camera.centred(200, 160, 36).looking_at(middle, position).cropped(window, *window[2:])
    dog = Fit(shape, rest, stance.pose, stance.root_rotation, np.zeros(3), 0.0, camera, None)
    seen = dog.project(model)
    given = np.isin(schema.KEYPOINTS, PCK_KEYPOINTS) & camera.contains(seen.keypoints)
    keypoints = np.where(given[:, None], seen.keypoints, np.nan)
    return replace(dog, evidence=Evidence(keypoints, np.ones(48), seen.part_map > 0))
