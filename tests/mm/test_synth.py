from functools import partial

import numpy as np
import pytest
import torch
from mmengine.dataset import worker_init_fn
from mmengine.registry import init_default_scope
from torch.utils.data import DataLoader

from mmrgbtdog.mm.synth import SynthDataset
from mmrgbtdog.schema import FOLD_EYES
from mmrgbtdog.synth.photos.source import SynthPhotos

SAMPLE, RENDER = {"type": "SampleDogScene"}, {"type": "RenderDogScene", "size": 96}


@pytest.fixture(autouse=True)
def scope():
    init_default_scope("mmpose")


def test_a_fixed_seed_gives_the_commands_photo_with_its_subject_alone_labelled():
    source = SynthPhotos(size=96)
    index = next(i for i in range(999) if sum(d.silhouette.any() for d in source.photo(5, i).dogs) == 2)
    photo, sample = source.photo(5, index), SynthDataset(999, pipeline=[SAMPLE | {"seed": 5}, RENDER])[index]
    dog = photo.dogs[0]
    np.testing.assert_array_equal(sample["img"], photo.rgb[..., ::-1])
    np.testing.assert_array_equal(sample["part_map"], np.take(FOLD_EYES, photo.part_map) * dog.silhouette)
    np.testing.assert_array_equal(sample["keypoints_visible"], [dog.in_frame])
    np.testing.assert_allclose(sample["keypoints"][0, dog.in_frame], dog.keypoints[dog.in_frame], atol=1e-3)
    assert sample["bbox"].tolist() == [[*dog.box_xywh[:2], *(dog.box_xywh[:2] + dog.box_xywh[2:])]]


def test_stock_top_down_transforms_follow_it():
    codec = {"type": "MSRAHeatmap", "input_size": (64, 64), "heatmap_size": (16, 16), "sigma": 1}
    rest = [
        {"type": "GetBBoxCenterScale"},
        {"type": "RandomFlip", "prob": 1.0},
        {"type": "TopdownAffine", "input_size": (64, 64)},
        {"type": "GenerateTarget", "encoder": codec},
        {"type": "PackPoseInputs"},
    ]
    packed = SynthDataset(2, pipeline=[SAMPLE | {"seed": 0}, RENDER, *rest])[1]
    assert packed["inputs"].shape == (3, 64, 64)
    assert packed["data_samples"].gt_fields.heatmaps.amax((1, 2)).sum() >= 6


@pytest.mark.parametrize("workers", [0, 2])
def test_scenes_differ_in_every_worker_rank_and_epoch_and_repeat_with_the_run(workers):
    def run(rank):
        torch.manual_seed(0)
        np.random.seed(rank)
        loader = DataLoader(
            SynthDataset(4, pipeline=[SAMPLE]),
            num_workers=workers,
            worker_init_fn=partial(worker_init_fn, num_workers=workers, rank=rank, seed=0),
            collate_fn=lambda batch: batch[0]["scene_seed"],
        )
        return [*loader, *loader]

    first = run(0)
    assert len({*first, *run(1)}) == 16
    assert run(0) == first
