# Fine-tuning `fast` on a user's own keypoints. `mmrgbtdog train` adds their names and labels, as the configs
# in configs/fine_tune do.
_base_ = ["../rgbt_dog/fast.py"]

load_from = "mmrgbtdog://fast"
# With all seven stages frozen, the parts and the schema's keypoints stay exactly as they were.
model = dict(backbone=dict(frozen_stages=7, pretrained=False), head=dict(doubt_weight=1.0))

own_labels = dict(_delete_=True, type="OwnLabelsDataset")
train_dataloader = dict(
    batch_size=8,
    sampler=dict(type="InfiniteSampler"),
    dataset=dict(
        own_labels,
        part="train",
        pipeline=[
            dict(type="LoadDogWindow"),
            *_base_.upright,
            _base_.crop,
            dict(type="RoughFootage", occlusion=0.15, infrared=0.05),
            *_base_.pack_targets,
        ],
    ),
)
val_dataloader = dict(dataset=dict(own_labels, part="val", pipeline=_base_.test_pipeline, test_mode=True))
test_dataloader = val_dataloader
val_evaluator = [dict(type="DogPCK", per_keypoint=True)]
test_evaluator = val_evaluator

train_cfg = dict(_delete_=True, by_epoch=False, max_iters=300, val_interval=100)
optim_wrapper = dict(
    _delete_=True,
    type="BFloat16OptimWrapper",
    optimizer=dict(type="ConvMuon", lr=3e-4),
    paramwise_cfg=dict(
        custom_keys=dict(own_mix=dict(orthogonalise=False), own_in_view=dict(orthogonalise=False))
    ),
)
auto_scale_lr = dict(base_batch_size=8)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.05, end=20, by_epoch=False),
    dict(type="PolyLR", power=1.0, by_epoch=False),
]
default_hooks = dict(checkpoint=dict(by_epoch=False, interval=100), logger=dict(interval=25))
log_processor = dict(by_epoch=False)
