"""The in-memory Python entry points, for `benchmarks.commands`: `python -m benchmarks.calls NAME ARGUMENT...`

Each imports what it needs, so that its start-up is its own.
"""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np


def pose_dogs(count: str) -> None:
    from mmrgbtdog.body.model import load_body_model
    from mmrgbtdog.body.pose_sampler import PoseSampler
    from mmrgbtdog.body.sampling import sample_dog

    model, poses, rng = load_body_model(), PoseSampler(), np.random.default_rng(0)
    for _ in range(int(count)):
        model.pose(model.rest_vertices(sample_dog(model, rng).shape), poses.sample(rng).pose)


def pose_in_torch(count: str) -> None:
    import torch

    from mmrgbtdog.body.module import DogModel
    from mmrgbtdog.body.pose_prior import PosePrior

    model, prior = DogModel(), PosePrior.load()
    for codes in torch.randn(int(count), 32).split(20):
        dogs = model(shape=torch.zeros(len(codes), 30), pose=prior.decode(codes.requires_grad_()))
        dogs.vertices.sum().backward()


def retarget_motion(frames: str) -> None:
    from mmrgbtdog.body.retarget import retarget
    from mmrgbtdog.body.skeleton import TEMPLATE_JOINTS
    from mmrgbtdog.synth.kennel.gait import scripted_performance

    retarget(scripted_performance(int(frames), np.random.default_rng(0)), TEMPLATE_JOINTS)


def render_photos(count: str) -> None:
    from mmrgbtdog.synth.photos.source import SynthPhotos

    source = SynthPhotos()
    for index in range(int(count)):
        source.photo(0, index)


def predict_dogs(photos: str) -> None:
    from mmrgbtdog.io.images import find_photos, read_photo
    from mmrgbtdog.predict.predictor import Predictor

    predictor = Predictor()
    for path in find_photos(Path(photos)):
        for dog in predictor(read_photo(path)):
            dog.silhouette.sum()


def read_dogs(folder: str) -> list:
    from mmrgbtdog.io.images import photo_size
    from mmrgbtdog.io.labels.any_format import read_labels

    dogs = read_labels(Path(folder, "annotations.json"), Path(folder))
    return [(dog.keypoints, dog.pixel_labels(*photo_size(dog.photo)[::-1]) > 0) for dog in dogs]


def fit_dogs(folder: str) -> None:
    from mmrgbtdog.fit.evidence import Evidence, UnfittableError
    from mmrgbtdog.fit.fitter import Fitter

    dogs = []
    for keypoints, silhouette in read_dogs(folder):
        with suppress(UnfittableError):
            dogs.append(Evidence(keypoints, np.ones(len(keypoints)), silhouette))
    Fitter()(dogs)


def read_depth(recording: str) -> None:
    from mmrgbtdog.io.depth import open_recording

    for _ in open_recording(Path(recording)).frames():
        pass


def write_clip(path: str, frames: str, seed: str) -> None:
    """Not timed: the video that `predict` and `report` are given."""
    from mmrgbtdog.io.video_writer import write_video
    from mmrgbtdog.synth.clips import SynthClips
    from mmrgbtdog.synth.kennel.gait import scripted_performance

    clips = SynthClips([scripted_performance(600 + int(frames), np.random.default_rng(int(seed)))])
    shots = clips.clip(int(seed), "follow", int(frames))
    write_video(Path(path), ((number / 30, shot.rgb) for number, shot in enumerate(shots)))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
