# An hourglass over frozen DINOv2, and how it is trained and scored. Each experiment adds its training data.
_base_ = ["runtime.py", "photos.py"]

input_size = (252, 252)
model = dict(
    backbone=dict(type="DinoEncoder", layers=(9, 12), cache_dir="work_dirs/feature_cache"),
    head=dict(
        type="DogHourglassHead",
        in_channels=768,
        channels=128,
        stacks=2,
        depth=3,
        dropout=0.15,
        sharpen=True,
        keypoint_loss="cross_entropy",
        sigma=0.02,
        part_weight=3.0,
    ),
    test_cfg=dict(flip_test=True),
)

augment = [
    dict(type="FlipDog"),
    dict(type="GetBBoxCenterScale"),
    dict(
        type="RandomBBoxTransform",
        shift_factor=0.06,
        shift_prob=1.0,
        scale_factor=(0.8, 1.2),
        rotate_factor=25,
        rotate_prob=0.7,
    ),
    dict(type="CropDog", input_size=input_size),
    dict(type="BlurHueNoise", prob=0.3),
]
pack_targets = [dict(type="GenerateTarget", encoder=dict(type="DogTargets")), dict(type="PackPoseInputs")]
test_pipeline = [
    dict(type="LoadDog"),
    dict(type="GetBBoxCenterScale"),
    dict(type="CropDog", input_size=input_size),
    _base_.pack_for_scoring,
]

many_views = [dict(type="LoadDog"), dict(type="RepeatViews", views=10, transforms=augment)]

train_dataloader = dict(
    batch_size=16,
    drop_last=True,
    sampler=dict(type="DefaultSampler", shuffle=True),
    dataset=dict(type="CombinedDogDataset", pipeline=pack_targets),
)
val_dataloader = dict(
    batch_size=4,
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

train_cfg = dict(by_epoch=True, val_interval=2)
optim_wrapper = dict(optimizer=dict(type="AdamW", lr=3e-3, weight_decay=0.05, fused=True))
auto_scale_lr = dict(base_batch_size=16)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=40, by_epoch=False),
    dict(type="CosineAnnealingLR", eta_min=2e-5, convert_to_iter_based=True),
]
