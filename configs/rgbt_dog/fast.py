# The default model: a small hourglass, distilled from `accurate`, with fits, renders and people's labels.
_base_ = ["../_base_/runtime.py", "../_base_/photos.py"]

input_size = (192, 192)
model = dict(
    backbone=dict(type="MobileEncoder"),
    head=dict(
        type="DogHourglassHead",
        in_channels=(24, 40, 112, 960),
        sigma=0.023,
        part_weight=2.0,
        overlap_weight=2.0,
        doubt_weight=0.1,
    ),
    test_cfg=dict(flip_test=True),
)

augment = [
    dict(type="FlipDog"),
    dict(type="GetBBoxCenterScale"),
    dict(
        type="RandomBBoxTransform",
        shift_factor=0.08,
        shift_prob=1.0,
        scale_factor=(0.72, 1.25),
        rotate_factor=35,
        rotate_prob=0.6,
    ),
    dict(type="CropDog", input_size=input_size),
    dict(type="BlurHueNoise", prob=0.2),
]
pack_targets = [
    dict(type="GenerateTarget", encoder=dict(type="DogTargets")),
    dict(type="PackPoseInputs", meta_keys=()),
]
test_pipeline = [
    dict(type="LoadDog"),
    dict(type="GetBBoxCenterScale"),
    dict(type="CropDog", input_size=input_size),
    _base_.pack_for_scoring,
]

load = [dict(type="LoadDog")]
taught = [*load, dict(type="WeighByScore")]
render = [
    dict(type="SampleDogScene"),
    dict(type="RenderDogScene", backgrounds="data/backgrounds/images", size=224),
]
train_dataloader = dict(
    batch_size=32,
    drop_last=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(
        type="MixedDataset",
        datasets=[
            dict(_base_.taught_photos, mean_score=(0.8, 1), part="train", pipeline=taught),
            dict(_base_.taught_photos, mean_score=(0.5, 0.8), part="train", pipeline=taught),
            dict(type="SynthDataset", length=2600, pipeline=render),
            dict(_base_.fitted_unlabelled, part="train", pipeline=load),
            *(dict(photos, part="train", pipeline=load) for photos in _base_.fitted_photos),
            *(dict(photos, part="train", pipeline=load) for photos in _base_.keypoint_photos),
        ],
        sample_ratio_factor=[3, 0.7, 1, 2, 4, 6, 3, 2, 3, 1],
        pipeline=[*augment, dict(type="RoughFootage", scenery="data/backgrounds/images"), *pack_targets],
    ),
)
val_dataloader = dict(
    batch_size=8,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="CombinedDogDataset",
        datasets=[dict(photos, part="val") for photos in _base_.keypoint_photos],
        pipeline=test_pipeline,
        test_mode=True,
    ),
)
test_dataloader = dict(
    val_dataloader, dataset=dict(_base_.stanford_extra_sample, pipeline=test_pipeline, test_mode=True)
)

train_cfg = dict(by_epoch=True, max_epochs=11, val_interval=1)
optim_wrapper = dict(
    optimizer=dict(type="ConvMuon", lr=3e-3, weight_decay=0.05),
    paramwise_cfg=dict(
        custom_keys={"backbone": dict(lr_mult=0.6), ".se.conv_": dict(lr_mult=0.2, orthogonalise=False)}
    ),
)
auto_scale_lr = dict(base_batch_size=32)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=30, by_epoch=False),
    dict(type="PolyLR", power=1.0, eta_min=1e-5, convert_to_iter_based=True),
]
