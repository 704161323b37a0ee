# The shipped `accurate`: an hourglass over DINOv2, which low-rank adapters tune.
_base_ = ["../_base_/real_and_rendered.py"]

input_size = (224, 224)
model = dict(
    backbone=dict(type="DinoEncoder", layers=(8, 12), adapted_layers=8),
    head=dict(
        type="DogHourglassHead",
        in_channels=768,
        channels=128,
        stacks=1,
        depth=3,
        dropout=0.05,
        sharpen=True,
        sigma=0.02,
        part_weight=2.0,
        overlap_weight=2.0,
        global_weight=0.5,
        refine_outline=True,
    ),
    test_cfg=dict(flip_test=True),
)

crop = dict(type="CropDog", input_size=input_size)
train_dataloader = dict(batch_size=16, dataset=dict(pipeline=[crop, *_base_.roughen, *_base_.pack_targets]))
test_pipeline = [dict(type="LoadDog"), dict(type="GetBBoxCenterScale"), crop, _base_.pack_for_scoring]
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
test_dataloader = val_dataloader

train_cfg = dict(by_epoch=True, max_epochs=8, val_interval=1)
optim_wrapper = dict(
    constructor="BFloat16Constructor",
    optimizer=dict(type="ConvMuon", lr=3e-3, weight_decay=0.05),
    paramwise_cfg=dict(custom_keys={"backbone": dict(lr_mult=0.25, decay_mult=0)}),
)
auto_scale_lr = dict(base_batch_size=16)
