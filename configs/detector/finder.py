# The shipped detector, for dogs, people and other animals. tools/label_boxes.py makes its labels.
_base_ = ["../_base_/photos.py"]

default_scope = "mmpose"
custom_imports = dict(imports=["mmrgbtdog.mm"])
custom_hooks = [dict(type="NetworkCardHook")]
default_hooks = dict(
    checkpoint=dict(type="CheckpointHook", interval=1, max_keep_ckpts=2),
    logger=dict(type="LoggerHook", interval=100),
)
log_processor = dict(window_size=100)
env_cfg = dict(dist_cfg=dict(backend="gloo"))
model_wrapper_cfg = dict(type="AnyDeviceDataParallel", broadcast_buffers=False)
randomness = dict(seed=0, diff_rank_seed=True)

model = dict(type="DogDetector", frozen_stages=2)

train_dataloader = dict(
    batch_size=24,
    drop_last=True,
    sampler=dict(type="DefaultSampler", shuffle=False),
    dataset=dict(
        _base_.detector_scenes,
        type="DetectorScenesDataset",
        length=24_000,
    ),
)
held_out = ("openimages-dogs", "voc-people-and-animals")
val_dataloader = dict(
    batch_size=8,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(
        type="BoxedPhotosDataset",
        photos=[
            *(dict(ann_file=f"data/{name}/val.json", photos=f"data/{name}/images") for name in held_out),
            dict(ann_file="data/pen-cameras/boxes.json", photos="data/pen-cameras/images"),
            dict(ann_file="data/dog-and-cat/boxes.json", photos="data/dog-and-cat/images"),
        ],
    ),
)
test_dataloader = dict(
    val_dataloader,
    dataset=dict(
        type="BoxedPhotosDataset",
        photos=[dict(ann_file=f"data/{name}/test.json", photos=f"data/{name}/images") for name in held_out],
    ),
)
val_evaluator = dict(type="SpeciesAP")
test_evaluator = val_evaluator
val_cfg = dict()
test_cfg = dict()

train_cfg = dict(by_epoch=True, max_epochs=10, val_interval=1)
optim_wrapper = dict(
    constructor="BFloat16Constructor",
    optimizer=dict(type="ConvMuon", lr=2e-3, weight_decay=0.05),
    # A slow backbone keeps what ImageNet taught it of the many things that are in none of these photos.
    paramwise_cfg=dict(
        custom_keys={
            "backbone": dict(lr_mult=0.15, decay_mult=0),
            ".se.conv_": dict(lr_mult=0.05, orthogonalise=False),
        }
    ),
)
auto_scale_lr = dict(base_batch_size=24)
param_scheduler = [
    dict(type="LinearLR", start_factor=0.02, end=100, by_epoch=False),
    dict(type="PolyLR", power=1.0, eta_min=1e-6, convert_to_iter_based=True),
]
